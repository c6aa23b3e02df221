package dev.flagstone.core.codec;

import dev.flagstone.engine.Item;
import java.util.Date;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the values of one cache into the bytes, flags and reference of an {@link Item}, and back. Thread-safe. */
public final class ValueCodec {
    private static final ValueCodec BY_REFERENCE = new ValueCodec(null, null, null, 0);

    // One class rather than four, so that the call stays direct in an application that has caches of each kind.
    private final @Nullable ObjectCodec objects;
    private final @Nullable Codec<Object> custom;
    private final @Nullable RemoteValues remote;
    private final int maxValueSize;

    private ValueCodec(
            @Nullable ObjectCodec objects,
            @Nullable Codec<Object> custom,
            @Nullable RemoteValues remote,
            int maxValueSize) {
        this.objects = objects;
        this.custom = custom;
        this.remote = remote;
        this.maxValueSize = maxValueSize;
    }

    /** Returns a codec that copies values, and refuses one of more than {@code maxValueSize} bytes. */
    public static ValueCodec byValue(ObjectCodec objects, int maxValueSize) {
        return new ValueCodec(Objects.requireNonNull(objects), null, null, maxValueSize);
    }

    /** Returns a codec that leaves the bytes to {@code codec}. Its flags are 0, which every memcached client reads. */
    @SuppressWarnings("unchecked") // A value of another type fails in the codec, and is reported from there.
    public static ValueCodec custom(Codec<?> codec) {
        return new ValueCodec(null, (Codec<Object>) Objects.requireNonNull(codec), null, 0);
    }

    /**
     * Returns a codec for values on a server, whose bytes it does not trust. It stops working when {@code objects} is
     * closed.
     *
     * @param maxValueSize the most bytes that a value may take before compression, whoever wrote it
     * @param compressAbove a value of more bytes than this is gzipped, if that makes it smaller
     */
    public static ValueCodec remote(ObjectCodec objects, int maxValueSize, int compressAbove, AllowedClasses allowed) {
        return remote(byValue(objects.restrictedTo(allowed), maxValueSize), maxValueSize, compressAbove);
    }

    /** Returns a codec for values on a server that leaves the bytes to {@code codec}, and limits and compresses them. */
    public static ValueCodec remote(Codec<?> codec, int maxValueSize, int compressAbove) {
        return remote(custom(codec), maxValueSize, compressAbove);
    }

    private static ValueCodec remote(ValueCodec plain, int maxValueSize, int compressAbove) {
        return new ValueCodec(
                null, null, new RemoteValues(plain, plain.custom != null, maxValueSize, compressAbove), 0);
    }

    /** Returns a codec that writes no bytes, and keeps the value as the item's reference. */
    public static ValueCodec byReference() {
        return BY_REFERENCE;
    }

    /**
     * Sets the item's bytes, flags and reference.
     *
     * @throws CodecException if the value is too large or cannot be copied
     */
    public void encode(Object value, Item into) {
        if (objects != null) {
            into.reference(null);
            into.flags(
                    value instanceof String string
                            ? Strings.encode(string, into, maxValueSize)
                            : encodeOther(value, into, objects));
        } else if (custom != null) {
            into.reference(null);
            into.flags(0);
            encodeWith(custom, value, into);
        } else if (remote != null) {
            remote.encode(value, into);
        } else {
            into.reference(value);
            into.flags(0);
            into.resize(0);
        }
    }

    /**
     * Returns the item's value, which does not depend on the item afterwards.
     *
     * @throws CodecException if the item does not hold a value of this codec
     */
    public Object decode(Item from) {
        if (objects != null) {
            return from.flags() == Flags.STRING ? Strings.decodeUtf8(from) : decodeOther(from, objects);
        }
        if (remote != null) {
            return remote.decode(from);
        }
        return custom != null ? decodeWith(custom, from) : Objects.requireNonNull(from.reference());
    }

    static void checkSize(Object value, long size, int limit) {
        if (size > limit) {
            throw CodecException.tooLarge(value, size, limit);
        }
    }

    @SuppressWarnings("JavaUtilDate")
    private int encodeOther(Object value, Item into, ObjectCodec objects) {
        if (value instanceof byte[] bytes) {
            checkSize(value, bytes.length, maxValueSize);
            into.set(bytes, 0, bytes.length);
            return Flags.BYTE_ARRAY;
        }
        int flags;
        if (value instanceof Long number) {
            flags = Flags.LONG;
            writeNumber(number, into);
        } else if (value instanceof Integer number) {
            flags = Flags.INTEGER;
            writeNumber(Integer.toUnsignedLong(number), into);
        } else if (value instanceof Double number) {
            flags = Flags.DOUBLE;
            writeNumber(Double.doubleToRawLongBits(number), into);
        } else if (value instanceof Float number) {
            flags = Flags.FLOAT;
            writeNumber(Integer.toUnsignedLong(Float.floatToRawIntBits(number)), into);
        } else if (value instanceof Boolean truth) {
            flags = Flags.BOOLEAN;
            writeNumber(truth ? '1' : '0', into);
        } else if (value instanceof Byte number) {
            flags = Flags.BYTE;
            into.resize(1)[0] = number;
        } else if (value.getClass() == Date.class) {
            flags = Flags.DATE;
            writeNumber(((Date) value).getTime(), into);
        } else {
            flags = Flags.OBJECT;
            objects.write(value, into, 0, maxValueSize);
        }
        checkSize(value, into.length(), maxValueSize);
        return flags;
    }

    @SuppressWarnings("JavaUtilDate")
    private static Object decodeOther(Item from, ObjectCodec objects) {
        if (from.flags() == Flags.OBJECT) {
            return objects.read(from, 0);
        }
        return switch (from.flags()) {
            case Flags.BYTE_ARRAY -> from.toByteArray();
            case Flags.LONG -> readNumber(from, Long.BYTES);
            case Flags.INTEGER -> (int) readNumber(from, Integer.BYTES);
            case Flags.DOUBLE -> Double.longBitsToDouble(readNumber(from, Double.BYTES));
            case Flags.FLOAT -> Float.intBitsToFloat((int) readNumber(from, Float.BYTES));
            case Flags.BOOLEAN -> {
                long digit = readNumber(from, 1);
                if (digit != '0' && digit != '1') {
                    throw unreadable(from);
                }
                yield digit == '1';
            }
            case Flags.BYTE -> (byte) readNumber(from, Byte.BYTES);
            case Flags.DATE -> new Date(readNumber(from, Long.BYTES));
            case Flags.UTF16_STRING -> {
                if (from.length() % Character.BYTES != 0) {
                    throw unreadable(from);
                }
                yield Strings.decodeUtf16(from);
            }
            default -> throw unreadable(from);
        };
    }

    /** Writes the bits big-endian, without leading zero bytes. */
    private static void writeNumber(long bits, Item into) {
        int length = Long.BYTES - Long.numberOfLeadingZeros(bits) / Byte.SIZE;
        byte[] array = into.resize(length);
        for (int i = length - 1; i >= 0; i--, bits >>>= Byte.SIZE) {
            array[i] = (byte) bits;
        }
    }

    private static long readNumber(Item from, int maxLength) {
        if (from.length() > maxLength) {
            throw unreadable(from);
        }
        long bits = 0;
        for (int i = 0; i < from.length(); i++) {
            bits = bits << Byte.SIZE | Byte.toUnsignedLong(from.array()[i]);
        }
        return bits;
    }

    private static CodecException unreadable(Item item) {
        return new CodecException("Cannot read a value: no known type has the flags "
                + Integer.toUnsignedString(item.flags()) + " and " + item.length() + " bytes.");
    }

    private static void encodeWith(Codec<Object> codec, Object value, Item into) {
        byte[] bytes;
        try {
            bytes = Objects.requireNonNull(codec.encode(value), "encode returned null");
        } catch (RuntimeException e) {
            throw CodecException.cannotStore(value, codec.getClass().getName() + " failed with " + e, e);
        }
        into.set(bytes, 0, bytes.length);
    }

    private static Object decodeWith(Codec<Object> codec, Item from) {
        try {
            // A copy, since the item's array is reused and the result may well be, or wrap, the array that it is given.
            return Objects.requireNonNull(codec.decode(from.toByteArray(), from.length()), "decode returned null");
        } catch (Exception | LinkageError | StackOverflowError e) {
            throw new CodecException("Cannot read a value: " + codec.getClass().getName() + " failed with " + e, e);
        }
    }
}
