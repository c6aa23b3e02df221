package dev.flagstone.core.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import dev.flagstone.core.codec.AllowedClasses;
import dev.flagstone.core.codec.Codec;
import dev.flagstone.transport.Fleet;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Reads values from their text. A bad one is an {@link IllegalArgumentException} that says what was expected. */
final class Values {
    static final long LEAST_MEMORY = 256L << 10;
    static final long MOST_MEMORY = 1L << 40;

    private static final long LARGEST_VALUE = 1L << 30;
    private static final Duration SHORTEST = Duration.ofMillis(1);
    private static final Duration LONGEST = Duration.ofDays(36_500);
    private static final String NONE = "none";

    /** HOCON would take a bare number for bytes or milliseconds, which is rarely what was meant. */
    private static final Pattern NUMBER_AND_UNIT = Pattern.compile("\\d+(\\.\\d+)?\\s*[a-zA-Z]+");

    private static final Pattern PERCENTAGE = Pattern.compile("\\d+(\\.\\d+)?\\s*%");

    private static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);

    private Values() {}

    static boolean flag(String text) {
        return asHocon(text.toLowerCase(Locale.ROOT), Config::getBoolean, "expected true or false");
    }

    static <E extends Enum<E>> E oneOf(Class<E> type, String text) {
        for (E constant : type.getEnumConstants()) {
            if (constant.name().equalsIgnoreCase(text)) {
                return constant;
            }
        }
        List<String> names = Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        throw new IllegalArgumentException("expected one of " + String.join(", ", names));
    }

    static Optional<Long> countOrNone(String text) {
        if (text.equalsIgnoreCase(NONE)) {
            return Optional.empty();
        }
        String expected = "expected a whole number from 1 up, in digits alone, or none";
        try {
            long count = Long.parseLong(text);
            require(count >= 1, expected);
            return Optional.of(count);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }

    static long memory(String text) {
        return size(text, LEAST_MEMORY, MOST_MEMORY, "256KiB to 1TiB");
    }

    static Optional<Long> memoryOrNone(String text) {
        return text.equalsIgnoreCase(NONE)
                ? Optional.empty()
                : Optional.of(size(text, LEAST_MEMORY, MOST_MEMORY, "256KiB to 1TiB, or none"));
    }

    static int valueSize(String text) {
        return (int) size(text, 1, LARGEST_VALUE, "1B to 1GiB");
    }

    static Optional<Integer> valueSizeOrNone(String text) {
        return text.equalsIgnoreCase(NONE)
                ? Optional.empty()
                : Optional.of((int) size(text, 0, LARGEST_VALUE, "0B to 1GiB, or none"));
    }

    private static long size(String text, long least, long most, String range) {
        String expected = "expected a size from " + range + ", with a unit: B, KiB, MiB, GiB, TiB, kB, MB, GB or TB";
        require(NUMBER_AND_UNIT.matcher(text).matches(), expected);
        long bytes = asHocon(text, Config::getBytes, expected);
        require(least <= bytes && bytes <= most, expected);
        return bytes;
    }

    static Optional<Duration> durationOrNone(String text) {
        if (text.equalsIgnoreCase(NONE)) {
            return Optional.empty();
        }
        return Optional.of(duration(text, SHORTEST, LONGEST, "none, or a duration from 1ms to 36500d"));
    }

    static Jitter jitter(String text) {
        if (text.equalsIgnoreCase(NONE)) {
            return Jitter.NONE;
        }
        String expected = "expected none, or a share from 0% to 100%, with the percent sign";
        require(PERCENTAGE.matcher(text).matches(), expected);
        double percent = Double.parseDouble(text.substring(0, text.length() - 1));
        require(percent <= 100, expected);
        return new Jitter(percent / 100);
    }

    static Duration upToADay(String text, int leastMillis) {
        return duration(
                text,
                Duration.ofMillis(leastMillis),
                Duration.ofDays(1),
                "a duration from " + leastMillis + "ms to 1d");
    }

    private static Duration duration(String text, Duration shortest, Duration longest, String range) {
        String expected = "expected " + range + ", with a unit: ms, s, m, h or d";
        try {
            // The second form is ISO 8601, which is how a java.time.Duration prints itself.
            Duration duration = NUMBER_AND_UNIT.matcher(text).matches()
                    ? asHocon(text, Config::getDuration, expected)
                    : Duration.parse(text);
            require(duration.compareTo(shortest) >= 0 && duration.compareTo(longest) <= 0, expected);
            return duration;
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }

    /** Splits each text at its commas. */
    static List<String> list(List<String> texts) {
        return texts.stream()
                .flatMap(text -> Arrays.stream(text.split(",", -1)))
                .map(String::strip)
                .filter(element -> !element.isEmpty())
                .toList();
    }

    static List<String> servers(List<String> servers) {
        if (servers.isEmpty() || (servers.size() == 1 && servers.get(0).equalsIgnoreCase(NONE))) {
            return List.of();
        }
        require(
                servers.stream().noneMatch(server -> server.contains("@")),
                "a server holds no login; set user, and password-file or password-env");
        var unused = Fleet.of(servers);
        return servers;
    }

    static List<String> classPatterns(List<String> patterns) {
        var unused = AllowedClasses.of(patterns);
        return patterns;
    }

    static Class<?> type(String text, ClassLoader loader) {
        Class<?> type = load(text, loader);
        require(!type.isPrimitive(), "a cache holds objects; name the wrapper class, such as java.lang.Long");
        return type;
    }

    static Class<?> codec(String text, ClassLoader loader) {
        Class<?> type = load(text, loader);
        require(Codec.class.isAssignableFrom(type), "expected a class that implements " + Codec.class.getName());
        require(
                Modifier.isPublic(type.getModifiers())
                        && !Modifier.isAbstract(type.getModifiers())
                        && Arrays.stream(type.getConstructors()).anyMatch(c -> c.getParameterCount() == 0),
                "expected a public, concrete class with a public constructor that takes no arguments");
        return type;
    }

    private static Class<?> load(String name, ClassLoader loader) {
        if (name.endsWith("[]")) {
            return load(name.substring(0, name.length() - 2), loader).arrayType();
        }
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "no such class; expected a full name, such as java.lang.String or \"com.acme.Outer$Inner\"", e);
        } catch (LinkageError e) {
            throw new IllegalArgumentException("the class does not load: " + e, e);
        }
    }

    private static <T> T asHocon(String text, BiFunction<Config, String, T> getter, String expected) {
        try {
            return getter.apply(ConfigValueFactory.fromAnyRef(text).atKey("value"), "value");
        } catch (ConfigException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }

    static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }
}
