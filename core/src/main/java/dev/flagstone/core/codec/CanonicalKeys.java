package dev.flagstone.core.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.Key;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keys as every JVM writes them. They hold only what {@code equals} looks at: not the class of a list, a set, a map or
 * an array of objects, nor the order of a set, nor which parts are shared. They are mostly text, which a server takes
 * as it is and a person can read.
 *
 * <pre>
 *   key    = the UTF-8 of a string | 0xFF version value
 *   value  = tag length ':' bytes            a {@link Scalar}, a byte array, or the name of a class
 *          | tag count ':' value...          a list, set, map or array; sets and maps are sorted by their bytes
 *          | PRIMITIVE_ARRAY type count ':' value...       the type is the JVM's letter for it
 *          | NULL | OPTIONAL value | ENTRY value value
 *          | ENUM name name                  of its class and its constant
 *          | OBJECT name count ':' (name value)...         of its class, and of each field of its {@link KeyClass}
 *   name   = length ':' bytes
 * </pre>
 *
 * The list {@code [42L, "ab"]} is 0xFF and {@code 1L2:j2:42s2:ab}.
 */
final class CanonicalKeys implements RemoteKeys {
    static final int MAX_DEPTH = 100;

    static final byte NOT_TEXT = (byte) 0xFF;
    static final char VERSION = '1';
    static final char END_OF_NUMBER = ':';

    // Scalars have the other tags.
    static final char NULL = 'N';
    static final char BYTES = 'B';
    static final char CLASS = 'C';
    static final char LIST = 'L';
    static final char SET = 'S';
    static final char MAP = 'M';
    static final char ENTRY = 'K';
    static final char OPTIONAL = 'Q';
    static final char ARRAY = 'A';
    static final char PRIMITIVE_ARRAY = 'P';
    static final char ENUM = 'E';
    static final char OBJECT = 'O';

    /** No class loader finds these. */
    private static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class,
            byte.class,
            short.class,
            char.class,
            int.class,
            long.class,
            float.class,
            double.class,
            void.class);

    private final ClassLoader loader;
    private final AllowedClasses allowed;
    private final Slot keyType;
    private final Map<Class<?>, String> names = new ConcurrentHashMap<>();
    private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();
    private final Map<Class<?>, KeyClass> layouts = new ConcurrentHashMap<>();

    CanonicalKeys(ClassLoader loader, AllowedClasses allowed, Class<?> keyType) {
        this.loader = loader;
        this.allowed = allowed;
        this.keyType = new Slot(keyType);
        for (Class<?> type : PRIMITIVES) {
            names.put(type, type.getName());
            classes.put(type.getName(), type);
        }
    }

    @Override
    public void encode(Object key, Key into) {
        into.asPlain();
        into.resize(0);
        try {
            if (key instanceof String text && !Strings.hasUnpairedSurrogate(text)) {
                new KeyWriter(this, into).append(text.getBytes(UTF_8));
            } else {
                new KeyWriter(this, into).writeKey(key);
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError | StackOverflowError e) {
            throw new CodecException(
                    "Cannot use a " + key.getClass().getTypeName() + " as a key on a server: " + Failures.explain(e),
                    e);
        }
    }

    @Override
    public Object decode(Key from) {
        try {
            Object key = new KeyReader(this, from).readKey(keyType);
            Key again = new Key();
            encode(key, again);
            if (!again.hasFormOf(from)) {
                throw new CodecException("it is not in the form that Flagstone writes, or its class has changed.");
            }
            return key;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError | StackOverflowError e) {
            throw new CodecException("Cannot read a key: " + Failures.explain(e), e);
        }
    }

    /** Returns the name to write for a class, which is allowed from now on. */
    String nameOf(Class<?> type) {
        return names.computeIfAbsent(type, unused -> {
            if (Storable.find(type.getName(), loader) != type) {
                throw Storable.notFound(type.getName(), loader);
            }
            allowed.admit(type);
            return type.getName();
        });
    }

    Class<?> classOf(String name) {
        return classes.computeIfAbsent(name, unused -> allowed.resolve(name, loader));
    }

    KeyClass layoutOf(Class<?> type) {
        return layouts.computeIfAbsent(type, KeyClass::new);
    }

    static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw new CodecException("it nests more than " + MAX_DEPTH + " levels deep, or contains itself.");
        }
    }
}
