package dev.flagstone.core.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.engine.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns the keys of a cache into a {@link Key}, and back, so that equal keys are one key. Thread-safe.
 *
 * <p>Keys for a server are {@link #canonical} or {@link #custom}. The forms of the other two kinds never leave the process:
 *
 * <pre>
 *   most strings                  | characters |               a plain key: equal exactly if the bytes are
 *   String, Long, Integer, UUID   | type | content |           also plain; a type is a control character
 *   any other, by value           | hash code | object |       an object key: its equals decides
 *   any other, by reference       | hash code |, reference
 * </pre>
 *
 * Arrays are compared by content, since a copy of one could never be found otherwise.
 */
public final class KeyCodec {
    private static final byte NARROW_STRING = 1;
    private static final byte WIDE_STRING = 2;
    private static final byte LONG = 3;
    private static final byte INTEGER = 4;
    private static final byte UUID_BITS = 5;
    private static final byte LAST_TYPE = UUID_BITS;
    private static final int CONTENT = 1;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    private final @Nullable ObjectCodec objects;
    private final @Nullable RemoteKeys remote;

    private KeyCodec(@Nullable ObjectCodec objects, @Nullable RemoteKeys remote) {
        this.objects = objects;
        this.remote = remote;
    }

    public static KeyCodec byValue(ObjectCodec objects) {
        return new KeyCodec(objects, null);
    }

    public static KeyCodec byReference() {
        return new KeyCodec(null, null);
    }

    /**
     * Returns a codec whose keys are plain, the same in every JVM for equal keys, and never the same for others. A
     * string is its UTF-8, and any other key begins with 0xFF.
     */
    public static KeyCodec canonical(ClassLoader loader, AllowedClasses allowed) {
        return canonical(loader, allowed, Object.class);
    }

    /**
     * Returns a canonical codec that decodes only to a {@code keyType}. The bytes alone do not tell a {@code String[]}
     * from an {@code Object[]}, or a {@code TreeSet} from another set.
     */
    public static KeyCodec canonical(ClassLoader loader, AllowedClasses allowed, Class<?> keyType) {
        return new KeyCodec(null, new CanonicalKeys(loader, allowed, keyType));
    }

    /** Returns a codec for keys on a server that leaves the bytes to {@code codec}. */
    @SuppressWarnings("unchecked") // A key of another type fails in the codec, and is reported from there.
    public static KeyCodec custom(Codec<?> codec) {
        return new KeyCodec(null, new CustomKeys((Codec<Object>) Objects.requireNonNull(codec)));
    }

    /**
     * Sets {@code into}, which must be new or released.
     *
     * @throws CodecException if the key is too large or cannot be copied
     */
    public void encode(Object key, Key into) {
        if (remote != null) {
            remote.encode(key, into);
        } else if (key instanceof String string) {
            encodeString(string, into);
        } else if (key instanceof Long number) {
            LONGS.set(begin(into, LONG, Long.BYTES), CONTENT, (long) number);
        } else if (key instanceof Integer number) {
            INTS.set(begin(into, INTEGER, Integer.BYTES), CONTENT, (int) number);
        } else if (key instanceof UUID id) {
            byte[] array = begin(into, UUID_BITS, 2 * Long.BYTES);
            LONGS.set(array, CONTENT, id.getMostSignificantBits());
            LONGS.set(array, CONTENT + Long.BYTES, id.getLeastSignificantBits());
        } else {
            encodeObject(key, into);
        }
    }

    /**
     * Returns a key that equals the one that was encoded.
     *
     * @throws CodecException if the bytes are not a key, or name a class that is missing, changed or not allowed
     */
    public Object decode(Key from) {
        if (remote != null) {
            return remote.decode(from);
        }
        if (from.isObject()) {
            return objects != null ? objects.read(from, Key.HASH_BYTES) : Objects.requireNonNull(from.reference());
        }
        byte[] array = from.array();
        int length = from.length() - CONTENT;
        return switch (array[0]) {
            case NARROW_STRING -> new String(array, CONTENT, length, ISO_8859_1);
            case WIDE_STRING ->
                ByteBuffer.wrap(array, CONTENT, length).asCharBuffer().toString();
            case LONG -> Long.valueOf((long) LONGS.get(array, CONTENT));
            case INTEGER -> Integer.valueOf((int) INTS.get(array, CONTENT));
            case UUID_BITS -> new UUID((long) LONGS.get(array, CONTENT), (long) LONGS.get(array, CONTENT + Long.BYTES));
            default -> new String(array, 0, from.length(), ISO_8859_1);
        };
    }

    @SuppressWarnings("deprecation") // The only way to copy a string's bytes into an existing array.
    private static void encodeString(String key, Key into) {
        int length = key.length();
        // The JIT compiler drops this loop for a string that the JVM holds as one byte a character.
        for (int i = 0; i < length; i++) {
            if (key.charAt(i) > 0xFF) {
                encodeWide(key, into);
                return;
            }
        }
        if (length > 0 && length < Key.MAX_LENGTH && key.charAt(0) > LAST_TYPE) {
            key.getBytes(0, length, into.resize(length), 0);
        } else {
            key.getBytes(0, length, begin(into, NARROW_STRING, length), CONTENT);
        }
    }

    /** Code units as they are: a charset would make one key of strings that differ in an unpaired surrogate. */
    private static void encodeWide(String key, Key into) {
        byte[] array = begin(into, WIDE_STRING, (long) Character.BYTES * key.length());
        for (int i = 0; i < key.length(); i++) {
            array[CONTENT + 2 * i] = (byte) (key.charAt(i) >> Byte.SIZE);
            array[CONTENT + 2 * i + 1] = (byte) key.charAt(i);
        }
    }

    static void checkLength(long length) {
        if (length >= Key.MAX_LENGTH) {
            throw new CodecException("A key of " + length + " bytes is too long: it must be under 1 MiB.");
        }
    }

    private static byte[] begin(Key into, byte type, long length) {
        checkLength(length);
        byte[] array = into.resize(CONTENT + (int) length);
        array[0] = type;
        return array;
    }

    private void encodeObject(Object key, Key into) {
        int hashCode = key.getClass().isArray() ? Arrays.deepHashCode(new Object[] {key}) : key.hashCode();
        INTS.set(into.resize(Key.HASH_BYTES), 0, hashCode);
        if (objects != null) {
            objects.write(key, into, Key.HASH_BYTES, Key.MAX_LENGTH - Key.HASH_BYTES);
        } else {
            into.reference(key);
        }
        into.asObject(stored -> Objects.deepEquals(key, decode(stored)));
    }
}
