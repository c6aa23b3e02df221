package dev.flagstone.hibernate.encoding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.core.codec.CodecException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One key while it is being spelled.
 *
 * <pre>
 *   key  = name [' ' columns]      the columns again, exactly, if folding changed any
 *   name = columns [';' tenant]    folded, so that it is one for all that a database may take as equal
 * </pre>
 */
final class KeyText {
    private static final char SPELLING = ' ';
    private static final char COLUMN = ',';
    private static final char TENANT = ';';
    private static final HexFormat HEX = HexFormat.of();

    private static final Set<Class<?>> KNOWN = Set.of(
            Long.class,
            Integer.class,
            Short.class,
            Byte.class,
            BigInteger.class,
            BigDecimal.class,
            Double.class,
            Float.class,
            Boolean.class,
            String.class,
            Character.class,
            UUID.class,
            byte[].class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class,
            Instant.class,
            OffsetDateTime.class,
            ZonedDateTime.class);

    /** Stripping zeros takes time by the square of this. */
    private static final int MAX_DIGITS = 10_000;

    /** A number with a larger scale keeps its exponent. */
    private static final int MAX_PLAIN_SCALE = 40;

    /** Each character is a byte. */
    private final StringBuilder text = new StringBuilder(48);

    private boolean exact;
    private boolean folded;

    /** A moment that the database gets as a local time, which two moments may share. */
    record LocalMoment(LocalDateTime local, Instant moment) {}

    /** Returns the key of an id with these columns, each of which this class {@link #knows}. */
    static byte[] of(List<@Nullable Object> columns, @Nullable String tenant) {
        KeyText key = new KeyText();
        key.columns(columns);
        key.tenant(tenant);
        if (key.folded) {
            key.exact = true;
            key.text.append(SPELLING);
            key.columns(columns);
        }
        return key.toBytes();
    }

    static boolean knows(@Nullable Object column) {
        return column == null || KNOWN.contains(column.getClass());
    }

    static int nameLength(byte[] key) {
        int length = 0;
        while (length < key.length && key[length] != SPELLING) {
            length++;
        }
        return length;
    }

    void tenant(@Nullable String tenant) {
        if (tenant != null) {
            text.append(TENANT);
            appendText(tenant);
        }
    }

    /** Adds bytes that are canonical already. */
    void bytes(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            int b = bytes[i] & 0xFF;
            if (b < 0x80) {
                appendAscii((char) b);
            } else {
                text.append((char) b);
            }
        }
    }

    byte[] toBytes() {
        return text.toString().getBytes(ISO_8859_1);
    }

    private void columns(List<@Nullable Object> columns) {
        for (int i = 0; i < columns.size(); i++) {
            if (i > 0) {
                text.append(COLUMN);
            }
            append(columns.get(i));
        }
    }

    private void append(@Nullable Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            text.append(((Number) value).longValue());
        } else if (value instanceof String || value instanceof Character) {
            String string = value.toString();
            String name = exact ? string : Collation.fold(string);
            folded |= !name.equals(string);
            text.append('\'');
            appendText(name);
        } else if (value instanceof UUID) {
            text.append('u').append(value);
        } else if (value == null) {
            text.append('_');
        } else if (value instanceof Boolean truth) {
            text.append(truth ? '1' : '0');
        } else if (value instanceof BigDecimal number) {
            appendNumber(number);
        } else if (value instanceof BigInteger number) {
            appendNumber(new BigDecimal(number));
        } else if (value instanceof Double || value instanceof Float) {
            // The decimal form changed in Java 19. The sum makes one of the two zeros.
            text.append('f').append(Double.toHexString(((Number) value).doubleValue() + 0.0));
        } else if (value instanceof byte[] bytes) {
            appendBinary(bytes);
        } else {
            appendTime(value);
        }
    }

    private void appendTime(Object value) {
        if (value instanceof LocalDate date) {
            text.append('d').append(date);
        } else if (value instanceof LocalTime time) {
            text.append('t').append(time.plusNanos(rounding(time)));
        } else if (value instanceof LocalDateTime time) {
            text.append('l').append(time.plusNanos(rounding(time)));
        } else if (value instanceof Instant moment) {
            text.append('i').append(moment.plusNanos(rounding(moment)).atOffset(ZoneOffset.UTC));
        } else if (value instanceof OffsetDateTime time) {
            appendTime(time.toInstant());
        } else if (value instanceof ZonedDateTime time) {
            appendTime(time.toInstant());
        } else {
            LocalMoment time = (LocalMoment) value;
            folded = true;
            appendTime(exact ? time.moment() : time.local());
        }
    }

    /** Returns what a database adds when it keeps microseconds of a clock that has nanoseconds. */
    private int rounding(TemporalAccessor time) {
        int nanos = time.get(ChronoField.NANO_OF_SECOND);
        int change = exact ? 0 : (nanos + 500) / 1000 * 1000 - nanos;
        folded |= change != 0;
        return change;
    }

    private void appendNumber(BigDecimal number) {
        if (number.precision() > MAX_DIGITS) {
            throw new CodecException("it holds a number of more than " + MAX_DIGITS + " digits.");
        }
        BigDecimal shortest = number.stripTrailingZeros();
        boolean plain = Math.abs((long) shortest.scale()) <= MAX_PLAIN_SCALE;
        text.append(plain ? shortest.toPlainString() : shortest.toString());
    }

    /** A column of fixed width is padded with zeros. */
    private void appendBinary(byte[] bytes) {
        int length = bytes.length;
        while (!exact && length > 0 && bytes[length - 1] == 0) {
            length--;
            folded = true;
        }
        HEX.formatHex(text.append('x'), bytes, 0, length);
    }

    /** Writes UTF-8, but each surrogate by itself, so that an unpaired one is not lost. */
    private void appendText(String string) {
        for (int i = 0; i < string.length(); i++) {
            char c = string.charAt(i);
            if (c < 0x80) {
                appendAscii(c);
            } else if (c < 0x800) {
                text.append((char) (0xC0 | c >> 6)).append((char) (0x80 | (c & 0x3F)));
            } else {
                text.append((char) (0xE0 | c >> 12))
                        .append((char) (0x80 | (c >> 6 & 0x3F)))
                        .append((char) (0x80 | (c & 0x3F)));
            }
        }
    }

    /** Braces would choose the key's server. */
    private void appendAscii(char c) {
        if (c <= SPELLING || c == COLUMN || c == TENANT || c == '%' || c == '{' || c == '}' || c == 0x7F) {
            text.append('%').append(HEX.toHexDigits((byte) c));
        } else {
            text.append(c);
        }
    }
}
