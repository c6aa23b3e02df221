package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.AllowedClasses;
import dev.flagstone.core.codec.KeyCodec;
import dev.flagstone.core.codec.ObjectCodec;
import dev.flagstone.engine.Item;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.boot.registry.classloading.spi.ClassLoaderService;
import org.hibernate.engine.spi.SessionFactoryImplementor;

/** Copies the values that have no tag, such as those of user types, and reads only classes that are allowed. */
final class UserObjects {
    private final ClassLoader loader;
    private final AllowedClasses allowed;
    private final ObjectCodec parent;
    private final ObjectCodec codec;

    UserObjects(SessionFactoryImplementor factory, List<String> patterns, Set<Class<?>> mapped) {
        loader = loaderOf(mapped, factory);
        allowed = AllowedClasses.of(patterns, mapped.toArray(Class<?>[]::new));
        parent = new ObjectCodec(loader);
        codec = parent.restrictedTo(allowed);
    }

    /** Appends at most {@code limit} bytes. */
    void write(Object[] values, Item into, int limit) {
        codec.write(values, into, into.length(), limit);
    }

    Object[] read(byte[] array, int from, int to) {
        Item item = new Item();
        item.set(array, from, to - from);
        if (!(codec.read(item, 0) instanceof Object[] values)) {
            throw StateReader.corrupt();
        }
        return values;
    }

    Class<?> resolve(String name) {
        return allowed.resolve(name, loader);
    }

    KeyCodec keyCodec() {
        return KeyCodec.canonical(loader, allowed);
    }

    void close() {
        parent.close();
    }

    /** Prefers a plain loader to Hibernate's aggregate, under which serializers cannot be compiled. */
    private static ClassLoader loaderOf(Set<Class<?>> mapped, SessionFactoryImplementor factory) {
        return Stream.concat(Stream.of(UserObjects.class), mapped.stream())
                .map(Class::getClassLoader)
                .filter(Objects::nonNull)
                .distinct()
                .filter(loader -> mapped.stream().allMatch(type -> finds(loader, type)))
                .findFirst()
                .orElseGet(() -> factory.getServiceRegistry()
                        .requireService(ClassLoaderService.class)
                        .workWithClassLoader(aggregate -> aggregate));
    }

    private static boolean finds(ClassLoader loader, Class<?> type) {
        try {
            return type.getClassLoader() == null || Class.forName(type.getName(), false, loader) == type;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
