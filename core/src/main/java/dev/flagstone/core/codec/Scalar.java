package dev.flagstone.core.codec;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A JDK type whose values a canonical key holds as text: one text for equal values, in every version of Java.
 *
 * @param tag part of the stored format
 */
@SuppressWarnings("JavaUtilDate")
record Scalar<T>(char tag, Class<T> type, Function<T, String> format, Function<String, T> parse) {
    static final Scalar<String> STRING = plain('s', String.class, text -> text);

    /** For a string that UTF-8 cannot hold. */
    private static final Scalar<String> CODE_UNITS =
            new Scalar<>('w', String.class, Scalar::formatCodeUnits, Scalar::parseCodeUnits);

    /** Also for the {@code Date} and {@code Time} of {@code java.sql}, which equal one of these. */
    private static final Scalar<Date> DATE = new Scalar<>(
            'D', Date.class, date -> Long.toString(date.getTime()), text -> new Date(Long.parseLong(text)));

    private static final Scalar<ZoneId> ZONE = plain('Z', ZoneId.class, ZoneId::of);
    private static final char TIMESTAMP = 'T';

    /** Parsing takes time by the square of this. */
    private static final int MAX_DIGITS = 10_000;

    private static final Pattern ESCAPE = Pattern.compile("%\\p{XDigit}{2}");
    private static final HexFormat HEX = HexFormat.of();

    private static final Map<Class<?>, Scalar<?>> BY_TYPE = new HashMap<>();
    private static final Map<Character, Scalar<?>> BY_TAG = new HashMap<>();

    static {
        for (Scalar<?> scalar : List.of(
                CODE_UNITS,
                STRING,
                DATE,
                ZONE,
                plain('z', Boolean.class, Boolean::valueOf),
                plain('b', Byte.class, Byte::valueOf),
                plain('h', Short.class, Short::valueOf),
                plain('i', Integer.class, Integer::valueOf),
                plain('j', Long.class, Long::valueOf),
                new Scalar<>('c', Character.class, c -> Integer.toString(c), text -> (char) Integer.parseInt(text)),
                // Their decimal forms changed in Java 19.
                new Scalar<>('f', Float.class, Float::toHexString, Float::valueOf),
                new Scalar<>('d', Double.class, Double::toHexString, Double::valueOf),
                new Scalar<>('n', BigInteger.class, n -> digits(n.toString()), text -> new BigInteger(digits(text))),
                new Scalar<>('m', BigDecimal.class, n -> digits(n.toString()), text -> new BigDecimal(digits(text))),
                plain('u', UUID.class, UUID::fromString),
                plain('t', Instant.class, Instant::parse),
                plain('a', LocalDate.class, LocalDate::parse),
                plain('k', LocalTime.class, LocalTime::parse),
                plain('l', LocalDateTime.class, LocalDateTime::parse),
                plain('o', OffsetDateTime.class, OffsetDateTime::parse),
                plain('q', OffsetTime.class, OffsetTime::parse),
                plain('x', ZonedDateTime.class, ZonedDateTime::parse),
                new Scalar<>('r', Duration.class, Scalar::formatDuration, Scalar::parseDuration),
                plain('p', Period.class, Period::parse),
                plain('y', Year.class, text -> Year.of(Integer.parseInt(text))),
                new Scalar<>('v', YearMonth.class, month -> month.atDay(1).toString(), Scalar::parseYearMonth),
                plain('e', MonthDay.class, MonthDay::parse),
                new Scalar<>('g', Locale.class, Scalar::formatLocale, Locale::forLanguageTag),
                plain('Y', Currency.class, Currency::getInstance),
                new Scalar<>('U', URI.class, Scalar::formatUri, URI::create))) {
            BY_TYPE.put(scalar.type, scalar);
            BY_TAG.put(scalar.tag, scalar);
        }
    }

    static @Nullable Scalar<?> of(Object value) {
        if (value instanceof String text) {
            return Strings.hasUnpairedSurrogate(text) ? CODE_UNITS : STRING;
        }
        if (value instanceof Date && Storable.isOfJdk(value.getClass())) {
            return value.getClass().getName().equals("java.sql.Timestamp") ? Sql.TIMESTAMPS : DATE;
        }
        return value instanceof ZoneId ? ZONE : BY_TYPE.get(value.getClass());
    }

    static @Nullable Scalar<?> ofTag(char tag) {
        return tag == TIMESTAMP ? Sql.TIMESTAMPS : BY_TAG.get(tag);
    }

    String text(Object value) {
        return format.apply(type.cast(value));
    }

    private static <T> Scalar<T> plain(char tag, Class<T> type, Function<String, T> parse) {
        return new Scalar<>(tag, type, Object::toString, parse);
    }

    private static String digits(String number) {
        if (number.length() > MAX_DIGITS) {
            throw new CodecException("it holds a number of more than " + MAX_DIGITS + " digits.");
        }
        return number;
    }

    private static String formatCodeUnits(String text) {
        return text.chars().mapToObj(unit -> HEX.toHexDigits((char) unit)).collect(Collectors.joining());
    }

    private static String parseCodeUnits(String hex) {
        return ByteBuffer.wrap(HEX.parseHex(hex)).asCharBuffer().toString();
    }

    private static String formatDuration(Duration duration) {
        return duration.getSeconds() + "+" + duration.getNano();
    }

    private static Duration parseDuration(String text) {
        int plus = text.indexOf('+');
        return Duration.ofSeconds(Long.parseLong(text, 0, plus, 10), Long.parseLong(text.substring(plus)));
    }

    private static YearMonth parseYearMonth(String firstDay) {
        return YearMonth.from(LocalDate.parse(firstDay));
    }

    private static String formatLocale(Locale locale) {
        String tag = locale.toLanguageTag();
        if (!Locale.forLanguageTag(tag).equals(locale)) {
            throw new CodecException("no language tag stands for the locale \"" + locale + "\".");
        }
        return tag;
    }

    /** Equal URIs may differ in the case of the scheme, the host and escapes, and in how they spell the port. */
    private static String formatUri(URI uri) {
        StringBuilder text = new StringBuilder();
        if (uri.getScheme() != null) {
            text.append(uri.getScheme().toLowerCase(Locale.ROOT)).append(':');
        }
        if (uri.isOpaque()) {
            text.append(uri.getRawSchemeSpecificPart());
        } else {
            text.append(uri.getRawAuthority() != null || uri.getRawPath().startsWith("/") ? "//" : "");
            if (uri.getHost() != null) {
                text.append(uri.getRawUserInfo() == null ? "" : uri.getRawUserInfo() + '@');
                text.append(uri.getHost().toLowerCase(Locale.ROOT));
                text.append(uri.getPort() < 0 ? "" : ":" + uri.getPort());
            } else if (uri.getRawAuthority() != null) {
                text.append(uri.getRawAuthority());
            }
            text.append(uri.getRawPath()).append(uri.getRawQuery() == null ? "" : '?' + uri.getRawQuery());
        }
        text.append(uri.getRawFragment() == null ? "" : '#' + uri.getRawFragment());
        return ESCAPE.matcher(text).replaceAll(escape -> escape.group().toUpperCase(Locale.ROOT));
    }

    /** Apart, since a runtime may lack the module. */
    private static final class Sql {
        static final Scalar<?> TIMESTAMPS = new Scalar<>(
                TIMESTAMP,
                Timestamp.class,
                time -> time.toInstant().toString(),
                text -> Timestamp.from(Instant.parse(text)));
    }
}
