package dev.flagstone.core.codec;

import java.io.Serializable;
import java.lang.ref.Reference;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Decides which classes a stored graph may hold. */
final class Storable {
    static final String ADVICE = "Leave it out, or make the field that holds it transient.";

    private static final List<Class<?>> LIVE = List.of(
            AutoCloseable.class,
            Thread.class,
            ThreadLocal.class,
            ExecutorService.class,
            ClassLoader.class,
            Process.class,
            Reference.class);
    private static final List<Class<?>> JDK_VALUES = List.of(
            Optional.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class,
            Charset.class,
            ByteBuffer.class);
    private static final List<Class<?>> CONTAINERS = List.of(Collection.class, Map.class, Map.Entry.class);

    private Storable() {}

    /** Throws unless a copy of an instance would be worth having, and {@code loader} could make it. */
    static void check(Class<?> type, ClassLoader loader) {
        String objection = objection(type);
        if (objection != null) {
            throw new CodecException(objection);
        }
        if (!type.isHidden() && !Proxy.isProxyClass(type) && find(type.getName(), loader) != type) {
            throw new CodecException(type.getTypeName() + " comes from " + type.getClassLoader()
                    + ", and the cache manager's class loader, " + loader + ", does not find that class.");
        }
    }

    /** Returns why instances cannot be copied, or null if they can. */
    static @Nullable String objection(Class<?> type) {
        String what;
        if (Serializable.class.isAssignableFrom(type)) {
            return null;
        } else if (isAnyOf(LIVE, type)) {
            what = "a live resource";
        } else if (type.isHidden()) {
            what = "a lambda that is not Serializable";
        } else if (isOfJdk(type) && type != Object.class && !isAnyOf(JDK_VALUES, type) && !isView(type)) {
            what = "a JDK class that is not Serializable";
        } else {
            return null;
        }
        return type.getTypeName() + " is " + what + ", and cannot be copied. " + ADVICE;
    }

    /** Says whether this is a key set, a map entry or the like. No field has such a class, so another can stand in. */
    static boolean isView(Class<?> type) {
        return isOfJdk(type)
                && !(Modifier.isPublic(type.getModifiers()) && type.getModule().isExported(type.getPackageName()))
                && !Serializable.class.isAssignableFrom(type)
                && isAnyOf(CONTAINERS, type);
    }

    static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    static @Nullable Class<?> find(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }

    static CodecException notFound(String name, ClassLoader loader) {
        return new CodecException(
                "the cache manager's class loader, " + loader + ", does not find " + CodecException.quote(name) + ".");
    }

    static boolean isAnyOf(List<Class<?>> supertypes, Class<?> type) {
        return supertypes.stream().anyMatch(supertype -> supertype.isAssignableFrom(type));
    }
}
