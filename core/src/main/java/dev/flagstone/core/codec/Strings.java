package dev.flagstone.core.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.Item;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Strings as UTF-8, or as big-endian UTF-16 code units where UTF-8 would turn an unpaired surrogate into '?'. */
final class Strings {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final char REPLACEMENT = 0xFFFD;

    private Strings() {}

    /** Writes the string, and returns its flags. */
    static int encode(String value, Item into, int limit) {
        ValueCodec.checkSize(value, value.length(), limit);
        into.annotated(copyIfAscii(value, into));
        return into.annotated() ? Flags.STRING : encodeWide(value, into, limit);
    }

    /** An item that was annotated as ASCII is not scanned again. A store may drop that hint. */
    @SuppressWarnings("deprecation") // The constructor that only copies.
    static String decodeUtf8(Item from) {
        return from.annotated()
                ? new String(from.array(), 0, 0, from.length())
                : new String(from.array(), 0, from.length(), UTF_8);
    }

    /** Reads UTF-8 that another program may have written. Returns null if it is malformed. */
    static @Nullable String decodeStrictly(byte[] array, int offset, int length) {
        String text = new String(array, offset, length, UTF_8);
        boolean sound = text.indexOf(REPLACEMENT) < 0
                || ByteBuffer.wrap(text.getBytes(UTF_8)).equals(ByteBuffer.wrap(array, offset, length));
        return sound ? text : null;
    }

    static String decodeUtf16(Item from) {
        return ByteBuffer.wrap(from.array(), 0, from.length()).asCharBuffer().toString();
    }

    @SuppressWarnings("deprecation") // The only way to copy a string's bytes into an existing array.
    private static boolean copyIfAscii(String value, Item into) {
        int length = value.length();
        // The JIT compiler drops this loop for a string that the JVM holds as one byte a character.
        for (int i = 0; i < length; i++) {
            if (value.charAt(i) > 0xFF) {
                return false;
            }
        }
        byte[] array = into.resize(length);
        value.getBytes(0, length, array, 0);
        return isAscii(array, length);
    }

    private static boolean isAscii(byte[] array, int length) {
        long bits = 0;
        if (length < Long.BYTES) {
            for (int i = 0; i < length; i++) {
                bits |= array[i];
            }
        } else {
            int last = length - Long.BYTES;
            bits = (long) LONGS.get(array, last);
            for (int i = 0; i < last; i += Long.BYTES) {
                bits |= (long) LONGS.get(array, i);
            }
        }
        return (bits & HIGH_BITS) == 0;
    }

    private static int encodeWide(String value, Item into, int limit) {
        if (hasUnpairedSurrogate(value)) {
            ValueCodec.checkSize(value, (long) Character.BYTES * value.length(), limit);
            ByteBuffer.wrap(into.resize(Character.BYTES * value.length()))
                    .asCharBuffer()
                    .put(value);
            return Flags.UTF16_STRING;
        }
        byte[] utf8 = value.getBytes(UTF_8);
        ValueCodec.checkSize(value, utf8.length, limit);
        into.set(utf8, 0, utf8.length);
        return Flags.STRING;
    }

    static boolean hasUnpairedSurrogate(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (Character.isSurrogate(c) && !(++i < value.length() && Character.isSurrogatePair(c, value.charAt(i)))) {
                return true;
            }
        }
        return false;
    }
}
