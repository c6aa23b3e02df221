package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads what {@link StateWriter} wrote. It does not trust the bytes, and allocates only in proportion to them. */
final class StateReader {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private final byte[] array;
    private final Vocabulary vocabulary;
    private int at;
    private int end;

    /** Each element takes a byte, so all arrays together cannot have more than this. */
    private int elementsLeft;

    private Object @Nullable [] others;
    private int othersRead;

    StateReader(byte[] array, int from, int to, Vocabulary vocabulary) {
        this.array = array;
        this.vocabulary = vocabulary;
        this.at = from;
        this.end = to;
        this.elementsLeft = to - from;
    }

    static CodecException corrupt() {
        return new CodecException("it is corrupt.");
    }

    @Nullable
    Object read() {
        return read(0);
    }

    void readAll(@Nullable Object[] into) {
        fill(into, 0);
    }

    /** Reads bytes, and returns whether they are those of {@code expected} from {@code from} on. */
    boolean readsAs(byte[] expected, int from) {
        int length = readCount();
        int start = take(length);
        return length == expected.length - from
                && (length == 0 || Arrays.equals(array, start, at, expected, from, expected.length));
    }

    void finish() {
        if (at != end || (others != null && othersRead != others.length)) {
            throw corrupt();
        }
    }

    int readByte() {
        return array[take(1)];
    }

    /** Reads the number of things that follow, each of which takes at least a byte. */
    int readCount() {
        return readIndex(end - at);
    }

    int readIndex(int limit) {
        long index = readUnsigned();
        if (index < 0 || index >= limit) {
            throw corrupt();
        }
        return (int) index;
    }

    long readNumber() {
        long bits = readUnsigned();
        return (bits >>> 1) ^ -(bits & 1);
    }

    int readInt() {
        return Math.toIntExact(readNumber());
    }

    long readUnsigned() {
        long bits = 0;
        for (int i = at, shift = 0; i < end && shift < Long.SIZE; shift += 7) {
            byte next = array[i++];
            bits |= (next & 0x7FL) << shift;
            if (next >= 0) {
                at = i;
                return bits;
            }
        }
        throw corrupt();
    }

    @SuppressWarnings("deprecation") // The constructor that only copies.
    String readLatin1() {
        int length = readCount();
        return new String(array, 0, take(length), length);
    }

    private @Nullable Object read(int depth) {
        int tag = readByte();
        return switch (tag) {
            case Tags.NULL -> null;
            case Tags.FALSE -> false;
            case Tags.TRUE -> true;
            case Tags.BYTE -> Byte.valueOf((byte) readNumber());
            case Tags.SHORT -> Short.valueOf((short) readNumber());
            case Tags.INTEGER -> Integer.valueOf((int) readNumber());
            case Tags.LONG -> Long.valueOf(readNumber());
            case Tags.FLOAT -> Float.valueOf(Float.intBitsToFloat(readFixedInt()));
            case Tags.DOUBLE -> Double.valueOf(Double.longBitsToDouble(readFixedLong()));
            case Tags.CHARACTER -> Character.valueOf((char) readUnsigned());
            case Tags.LATIN1 -> readLatin1();
            case Tags.UTF16 -> readUtf16();
            case Tags.BYTES -> readBytes();
            case Tags.BIG_INTEGER -> BigInteger.valueOf(readNumber());
            case Tags.BIG_DECIMAL -> readDecimal();
            case Tags.UUID -> new UUID(readFixedLong(), readFixedLong());
            case Tags.CONSTANT -> vocabulary.constant(readIndex(vocabulary.size()));
            case Tags.OBJECTS -> fill(new Object[readLength(depth)], depth + 1);
            case Tags.SERIALIZABLES -> fill(new Serializable[readLength(depth)], depth + 1);
            case Tags.OTHER -> readOther();
            default -> Times.read(tag, this);
        };
    }

    private Object fill(@Nullable Object[] elements, int depth) {
        for (int i = 0; i < elements.length; i++) {
            elements[i] = read(depth);
        }
        return elements;
    }

    private int readLength(int depth) {
        int length = readCount();
        elementsLeft -= length;
        if (depth >= Tags.MAX_DEPTH || elementsLeft < 0) {
            throw corrupt();
        }
        return length;
    }

    private String readUtf16() {
        int length = readCount();
        return ByteBuffer.wrap(array, take(length), length).asCharBuffer().toString();
    }

    private byte[] readBytes() {
        int start = take(readCount());
        return Arrays.copyOfRange(array, start, at);
    }

    private BigDecimal readDecimal() {
        long unscaled = readNumber();
        long scale = readNumber();
        if (scale < -Tags.MAX_SCALE || scale > Tags.MAX_SCALE) {
            throw corrupt();
        }
        return BigDecimal.valueOf(unscaled, (int) scale);
    }

    private Object readOther() {
        Object[] all = others;
        if (all == null) {
            int distance = readFixedInt();
            if (distance < 0 || distance >= end - at) {
                throw corrupt();
            }
            others = all = vocabulary.objects.read(array, at + distance, end);
            end = at + distance;
        }
        if (othersRead == all.length) {
            throw corrupt();
        }
        return all[othersRead++];
    }

    private int readFixedInt() {
        return (int) INTS.get(array, take(Integer.BYTES));
    }

    private long readFixedLong() {
        return (long) LONGS.get(array, take(Long.BYTES));
    }

    /** Moves past some bytes, and returns where they start. */
    private int take(int size) {
        int start = at;
        if (size > end - start) {
            throw corrupt();
        }
        at = start + size;
        return start;
    }
}
