package dev.flagstone.hibernate.encoding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import jakarta.persistence.Entity;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;

/**
 * Loads one version of an application. {@link Release1} and {@link Release2} both come out as {@code Release0}, so their
 * classes have the same names, as in a rolling deployment.
 */
public final class Versions extends ClassLoader {
    private static final String NAME = "Release0";
    private static final String PREFIX = Versions.class.getPackageName() + "." + NAME;

    private final String source;

    private Versions(int version) {
        super(Versions.class.getClassLoader());
        source = "Release" + version;
    }

    public static App start(int version, Database database, Map<String, ?> settings) {
        Versions loader = new Versions(version);
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return new App(
                    database,
                    settings,
                    Arrays.stream(loader.loadClass(PREFIX).getDeclaredClasses())
                            .filter(type -> type.isAnnotationPresent(Entity.class))
                            .toArray(Class<?>[]::new));
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** Returns Hibernate's name for an entity of either version. */
    public static String entityName(String simpleName) {
        return PREFIX + "$" + simpleName;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String file = name.replace(NAME, source).replace('.', '/') + ".class";
        try (InputStream in = name.startsWith(PREFIX) ? getResourceAsStream(file) : null) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            // The names are equally long, so the class file stays sound.
            byte[] bytes = new String(in.readAllBytes(), ISO_8859_1)
                    .replace(source, NAME)
                    .getBytes(ISO_8859_1);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
