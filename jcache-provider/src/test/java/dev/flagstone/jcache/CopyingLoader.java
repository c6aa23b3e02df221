package dev.flagstone.jcache;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Defines its own copies of some classes, as a container's loader does, and leaves the others to its parent. */
final class CopyingLoader extends ClassLoader {
    private final Predicate<String> copies;
    private final UnaryOperator<byte[]> rewrite;

    CopyingLoader(Predicate<String> copies, UnaryOperator<byte[]> rewrite) {
        super(CopyingLoader.class.getClassLoader());
        this.copies = copies;
        this.rewrite = rewrite;
    }

    <T> T newInstance(Class<? extends T> original, Class<T> as) throws ReflectiveOperationException {
        return as.cast(loadClass(original.getName()).getConstructor().newInstance());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!copies.test(name)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream file = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = rewrite.apply(file.readAllBytes());
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
