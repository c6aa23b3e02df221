package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import dev.flagstone.engine.Item;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Blob;
import java.sql.Clob;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Appends the values of one state to an item. Those without a tag of their own are gathered and written last, as one
 * array, so that a hundred rows of a user's type name its class once.
 */
final class StateWriter {
    private static final int MAX_BYTES = 1 << 30;

    private final Item item;
    private final Vocabulary vocabulary;
    private @Nullable List<Object> others;

    /** Where to put the distance to the others. */
    private int link;

    StateWriter(Item item, Vocabulary vocabulary) {
        this.item = item;
        this.vocabulary = vocabulary;
    }

    void write(@Nullable Object value) {
        write(value, 0);
    }

    boolean isConstant(Object value) {
        return vocabulary.numberOf(value) >= 0;
    }

    void finish() {
        if (others != null) {
            int end = item.length();
            ByteBuffer.wrap(item.array()).putInt(link, end - link - Integer.BYTES);
            vocabulary.objects.write(others.toArray(), item, MAX_BYTES - end);
        }
    }

    void writeByte(int value) {
        int at = grow(1);
        item.array()[at] = (byte) value;
    }

    /** Writes seven bits a byte, lowest first. */
    void writeCount(long value) {
        int size = (63 - Long.numberOfLeadingZeros(value | 1)) / 7 + 1;
        int at = grow(size);
        byte[] array = item.array();
        for (; size > 1; size--, value >>>= 7) {
            array[at++] = (byte) (value | 0x80);
        }
        array[at] = (byte) value;
    }

    /** Writes the sign as the lowest bit, so that small negative numbers are short too. */
    void writeNumber(long value) {
        writeCount((value << 1) ^ (value >> 63));
    }

    /** Writes the bytes from {@code from} on, after their number. */
    void writeBytes(byte[] bytes, int from) {
        int length = bytes.length - from;
        writeCount(length);
        int at = grow(length);
        System.arraycopy(bytes, from, item.array(), at, length);
    }

    StateWriter tag(int tag) {
        writeByte(tag);
        return this;
    }

    private void write(@Nullable Object value, int depth) {
        if (value == null) {
            tag(Tags.NULL);
        } else if (value instanceof String string) {
            writeString(string);
        } else if (value instanceof Number number && writeIfPlain(number)) {
            return;
        } else if (value instanceof Boolean truth) {
            tag(truth ? Tags.TRUE : Tags.FALSE);
        } else if (value instanceof Character character) {
            tag(Tags.CHARACTER).writeCount(character);
        } else if (value instanceof byte[] bytes) {
            tag(Tags.BYTES).writeBytes(bytes, 0);
        } else if (value instanceof UUID id) {
            tag(Tags.UUID).writeFixed(id.getMostSignificantBits(), Long.BYTES);
            writeFixed(id.getLeastSignificantBits(), Long.BYTES);
        } else if (depth < Tags.MAX_DEPTH
                && (value.getClass() == Object[].class || value.getClass() == Serializable[].class)) {
            Object[] array = (Object[]) value;
            tag(value instanceof Serializable[] ? Tags.SERIALIZABLES : Tags.OBJECTS)
                    .writeCount(array.length);
            for (Object element : array) {
                write(element, depth + 1);
            }
        } else if (!Times.write(value, this)) {
            writeOther(value);
        }
    }

    private boolean writeIfPlain(Number value) {
        if (value instanceof Long) {
            tag(Tags.LONG).writeNumber(value.longValue());
        } else if (value instanceof Integer) {
            tag(Tags.INTEGER).writeNumber(value.longValue());
        } else if (value instanceof Double number) {
            tag(Tags.DOUBLE).writeFixed(Double.doubleToRawLongBits(number), Long.BYTES);
        } else if (value instanceof Float number) {
            tag(Tags.FLOAT).writeFixed(Float.floatToRawIntBits(number), Integer.BYTES);
        } else if (value instanceof Short) {
            tag(Tags.SHORT).writeNumber(value.longValue());
        } else if (value instanceof Byte) {
            tag(Tags.BYTE).writeNumber(value.longValue());
        } else if (value.getClass() == BigInteger.class && ((BigInteger) value).bitLength() < Long.SIZE) {
            tag(Tags.BIG_INTEGER).writeNumber(value.longValue());
        } else if (value.getClass() == BigDecimal.class) {
            BigDecimal number = (BigDecimal) value;
            BigInteger unscaled = number.unscaledValue();
            if (unscaled.bitLength() >= Long.SIZE || Math.abs((long) number.scale()) > Tags.MAX_SCALE) {
                return false;
            }
            tag(Tags.BIG_DECIMAL).writeNumber(unscaled.longValue());
            writeNumber(number.scale());
        } else {
            return false;
        }
        return true;
    }

    @SuppressWarnings("deprecation") // The only way to copy a string's bytes into an existing array.
    private void writeString(String value) {
        int length = value.length();
        // The JIT compiler drops this loop for a string that the JVM holds as one byte a character.
        for (int i = 0; i < length; i++) {
            if (value.charAt(i) > 0xFF) {
                tag(Tags.UTF16).writeCount(2L * length);
                int at = grow(2L * length);
                ByteBuffer.wrap(item.array(), at, 2 * length).asCharBuffer().put(value);
                return;
            }
        }
        tag(Tags.LATIN1).writeCount(length);
        int at = grow(length);
        value.getBytes(0, length, item.array(), at);
    }

    private void writeOther(Object value) {
        int constant = vocabulary.numberOf(value);
        if (constant >= 0) {
            tag(Tags.CONSTANT).writeCount(constant);
            return;
        }
        if (value instanceof Blob || value instanceof Clob) {
            throw new CodecException("Cannot store a Blob or Clob, which belongs to its connection.");
        }
        tag(Tags.OTHER);
        if (others == null) {
            others = new ArrayList<>();
            link = grow(Integer.BYTES);
        }
        others.add(value);
    }

    private void writeFixed(long bits, int size) {
        int at = grow(size);
        for (int i = size - 1; i >= 0; i--, bits >>>= Byte.SIZE) {
            item.array()[at + i] = (byte) bits;
        }
    }

    /** Makes room, which may replace the item's array, and returns where it starts. */
    private int grow(long size) {
        int at = item.length();
        if (size > MAX_BYTES - at) {
            throw new CodecException("Cannot store state of more than " + MAX_BYTES + " bytes.");
        }
        item.resize(at + (int) size);
        return at;
    }
}
