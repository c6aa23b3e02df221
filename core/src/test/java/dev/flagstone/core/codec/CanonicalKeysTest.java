package dev.flagstone.core.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.flagstone.engine.Key;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Path;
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
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.interceptor.SimpleKey;

@SuppressWarnings({"JavaUtilDate", "JdkObsolete", "NonApiType", "ArrayRecordComponent"})
class CanonicalKeysTest {
    private static final ClassLoader LOADER = CanonicalKeysTest.class.getClassLoader();
    private static final String HERE = "dev.flagstone.core.codec.CanonicalKeysTest$";
    private static final ZonedDateTime REPEATED_HOUR = ZonedDateTime.parse("2025-10-26T02:30+02:00[Europe/Paris]");

    private final KeyCodec writer = KeyCodec.canonical(LOADER, AllowedClasses.of(List.of()));
    private final KeyCodec reader =
            KeyCodec.canonical(LOADER, AllowedClasses.of(List.of("dev.flagstone.*"), SimpleKey.class));

    enum Size {
        SMALL,
        LARGE {}
    }

    record Pair(Object second, Object first) {}

    record Declared(
            EnumSet<Size> sizes,
            EnumMap<Size, Long> counts,
            List<? extends SortedSet<String>> sorted,
            SortedMap<String, LinkedList<Integer>> lists,
            java.sql.Date day,
            AbstractMap.SimpleEntry<Integer, Integer> entry) {}

    record Tags(String[] names, List<String>[] groups) {}

    @ParameterizedTest
    @MethodSource
    void theFormatDoesNotChange(Object key, String form) {
        assertThat(form(key)).isEqualTo("\u00ff1" + form);
        assertThat(reader.decode(Key.of(("\u00ff1" + form).getBytes(ISO_8859_1))))
                .isEqualTo(key);
    }

    static Stream<Arguments> theFormatDoesNotChange() {
        return Stream.of(
                arguments("a\ud800", "w8:0061d800"),
                arguments(true, "z4:true"),
                arguments((byte) -1, "b2:-1"),
                arguments((short) 1, "h1:1"),
                arguments(1, "i1:1"),
                arguments(42L, "j2:42"),
                arguments('a', "c2:97"),
                arguments(1.5f, "f7:0x1.8p0"),
                arguments(0x1.52d02c7e14af6p77, "d20:0x1.52d02c7e14af6p77"),
                arguments(BigInteger.TEN, "n2:10"),
                arguments(new BigDecimal("1.50"), "m4:1.50"),
                arguments(new UUID(1, 2), "u36:00000000-0000-0001-0000-000000000002"),
                arguments(Instant.ofEpochSecond(1, 2), "t30:1970-01-01T00:00:01.000000002Z"),
                arguments(LocalDate.of(2025, 1, 2), "a10:2025-01-02"),
                arguments(LocalTime.NOON, "k5:12:00"),
                arguments(REPEATED_HOUR.toLocalDateTime(), "l16:2025-10-26T02:30"),
                arguments(REPEATED_HOUR.toOffsetDateTime(), "o22:2025-10-26T02:30+02:00"),
                arguments(OffsetTime.of(LocalTime.NOON, ZoneOffset.UTC), "q6:12:00Z"),
                arguments(REPEATED_HOUR, "x36:2025-10-26T02:30+02:00[Europe/Paris]"),
                arguments(Duration.ofMillis(-1), "r12:-1+999000000"),
                arguments(Period.of(1, 2, 3), "p7:P1Y2M3D"),
                arguments(Year.of(2025), "y4:2025"),
                arguments(YearMonth.of(2025, 2), "v10:2025-02-01"),
                arguments(MonthDay.of(2, 29), "e7:--02-29"),
                arguments(ZoneId.of("Asia/Tokyo"), "Z10:Asia/Tokyo"),
                arguments(new Date(5), "D1:5"),
                arguments(new Timestamp(5), "T24:1970-01-01T00:00:00.005Z"),
                arguments(Locale.CANADA_FRENCH, "g5:fr-CA"),
                arguments(Currency.getInstance("JPY"), "Y3:JPY"),
                arguments(URI.create("A://B:01/c%2f?d#e"), "U16:a://b:1/c%2F?d#e"),
                arguments(String.class, "C16:java.lang.String"),
                arguments(DAYS, "E29:java.util.concurrent.TimeUnit4:DAYS"),
                arguments(new byte[] {'a', 0}, "B2:a\0"),
                arguments(new int[] {1, 2}, "PI2:i1:1i1:2"),
                arguments(new Object[] {null, "é"}, "A2:Ns2:\u00c3\u00a9"),
                arguments(List.of(42L, "ab"), "L2:j2:42s2:ab"),
                arguments(Set.of("b", "a", 1), "S3:i1:1s1:as1:b"),
                arguments(Map.of(2, "a", 1, "b"), "M2:i1:1s1:bi1:2s1:a"),
                arguments(Map.entry(1, 2), "Ki1:1i1:2"),
                arguments(Optional.empty(), "QN"),
                arguments(new Pair(1, 2), "O47:" + HERE + "Pair2:5:firsti1:26:secondi1:1"),
                arguments(
                        new SimpleKey(1, "a"),
                        "O47:org.springframework.cache.interceptor.SimpleKey1:6:paramsA2:i1:1s1:a"));
    }

    @Test
    void aStringIsItsUtf8() {
        for (String text : List.of("", "a b\r\n", "{tag}é€😀\ufffd", "\u00ff1i1:1", "x".repeat(5000))) {
            assertThat(encode(text).toByteArray()).isEqualTo(text.getBytes(UTF_8));
            assertThat(reader.decode(encode(text))).isEqualTo(text);
        }
    }

    @Test
    void aKeyIsPlainWhateverItHeldBefore() {
        Key key = new Key();
        KeyCodec.byReference().encode(List.of(1), key);
        writer.encode(1, key);
        assertThat(key.hasFormOf(encode(1))).isTrue();
    }

    @Test
    void differentKeysNeverCollideAndEachComesBack() {
        List<Object> keys = differentKeys();
        assertThat(keys.stream().map(this::form)).doesNotHaveDuplicates();
        keys.forEach(key -> assertThat(reader.decode(encode(key))).isEqualTo(key));
    }

    static List<Object> differentKeys() {
        return List.of(
                1,
                1L,
                "1",
                '1',
                (short) 1,
                (byte) 1,
                1f,
                1d,
                0.0,
                -0.0,
                Double.NaN,
                Double.MIN_VALUE,
                Float.NEGATIVE_INFINITY,
                BigInteger.ONE,
                BigDecimal.ONE,
                new BigDecimal("1.0"),
                new BigDecimal("1E+3"),
                "\ud800",
                "\udc00",
                "?",
                '\ud800',
                List.of(),
                Set.of(),
                Map.of(),
                new Object[0],
                new int[0],
                new long[0],
                new byte[0],
                new boolean[] {true},
                new char[] {'a'},
                new double[][] {{1}, null},
                List.of("a", "b"),
                List.of("ab"),
                List.of("s1:as1:b"),
                List.of(List.of("a"), "b"),
                List.of(List.of("a", "b")),
                Collections.singletonList(null),
                Map.of("a", "b"),
                Map.of("b", "a"),
                Set.of(Map.entry("a", "b")),
                Optional.of(1),
                Size.SMALL,
                Size.LARGE,
                "SMALL",
                int.class,
                int[].class,
                Pair.class,
                REPEATED_HOUR,
                REPEATED_HOUR.withLaterOffsetAtOverlap(),
                Instant.MIN,
                Instant.MAX,
                LocalDateTime.MIN,
                OffsetDateTime.MAX,
                Duration.ofSeconds(Long.MIN_VALUE),
                Year.of(-5),
                YearMonth.of(12_345, 6),
                ZoneOffset.UTC,
                ZoneId.of("UTC"),
                new Date(0),
                Timestamp.from(Instant.ofEpochSecond(-5, 123_456_789)),
                Locale.ROOT,
                URI.create("a"),
                URI.create("/a"),
                URI.create("/A"),
                URI.create("//a"),
                URI.create("a:B"),
                URI.create("a://u@[::1]/"),
                URI.create("a://not_a_host/"),
                new Pair(1, 2),
                new Pair(2, 1),
                new Lazy("a"),
                new Lazy("b"),
                SimpleKey.EMPTY,
                new SimpleKey(1, 2),
                new SimpleKey(1L, 2),
                new SimpleKey(null, new int[] {1}, new Pair(Size.LARGE, Set.of(DAYS))),
                new Declared(
                        EnumSet.noneOf(Size.class),
                        new EnumMap<>(Map.of(Size.LARGE, 1L)),
                        List.of(new TreeSet<>(Set.of("a"))),
                        new TreeMap<>(Map.of("a", new LinkedList<>(List.of(1)))),
                        new java.sql.Date(7),
                        new AbstractMap.SimpleEntry<>(1, 2)));
    }

    @Test
    @SuppressWarnings("unchecked")
    void partsComeBackAsTheirFieldsDeclareThem() {
        List<Object> keys = differentKeys();
        Declared declared = (Declared) reader.decode(encode(keys.get(keys.size() - 1)));
        assertThat(declared.sorted().get(0).first()).isEqualTo("a");
        assertThat(declared.lists().get("a").getFirst()).isEqualTo(1);

        Tags tags = new Tags(new String[] {"a"}, (List<String>[]) new List<?>[] {List.of("b")});
        assertThat(reader.decode(encode(tags))).usingRecursiveComparison().isEqualTo(tags);
    }

    @Test
    void aKeyComesBackAsTheKeyTypeOrNotAtAll() {
        KeyCodec typed = KeyCodec.canonical(LOADER, AllowedClasses.of(List.of()), String[].class);
        assertThat(typed.decode(encode(new String[] {"a"}))).isInstanceOf(String[].class);
        for (Object other : List.of("a", 1, DAYS, new byte[0], new Object[] {1})) {
            assertThatExceptionOfType(CodecException.class).isThrownBy(() -> typed.decode(encode(other)));
        }
    }

    @ParameterizedTest
    @MethodSource
    void equalKeysAreOneKey(Object one, Object other) {
        assertThat(one).isEqualTo(other);
        assertThat(form(one)).isEqualTo(form(other));
    }

    static Stream<Arguments> equalKeysAreOneKey() {
        String shared = "a";
        Lazy hashed = new Lazy("a");
        assertThat(hashed.hashCode()).isNotZero();
        return Stream.of(
                arguments(List.of(1), new LinkedList<>(List.of(1))),
                arguments(new Pair(shared, shared), new Pair(shared, new String(shared.toCharArray()))),
                arguments(new LinkedHashSet<>(List.of(SECONDS, DAYS)), new LinkedHashSet<>(List.of(DAYS, SECONDS))),
                arguments(EnumSet.noneOf(TimeUnit.class), Set.of()),
                arguments(new TreeMap<>(Map.of(1, 2, 3, 4)).descendingMap(), new HashMap<>(Map.of(1, 2, 3, 4))),
                arguments(new SimpleKey((Object[]) new String[] {"a", "b"}), new SimpleKey("a", "b")),
                arguments(new Date(5), new java.sql.Date(5)),
                arguments(Double.NaN, Double.longBitsToDouble(0x7ff8000000000001L)),
                arguments(URI.create("FILE:///a%2f"), URI.create("file:/a%2F")),
                arguments(hashed, new Lazy("a")));
    }

    @Test
    void randomKeysHaveOneFormExactlyIfTheyAreEqual() {
        Random shapes = new Random(1);
        Random spelling = new Random(2);
        Map<Object, String> forms = new HashMap<>();
        Map<String, Object> keys = new HashMap<>();
        for (int i = 0; i < 5000; i++) {
            long seed = shapes.nextLong();
            for (int twin = 0; twin < 2; twin++) {
                Object key = randomKey(new Random(seed), spelling, 3);
                String form = form(key);
                assertThat(forms.computeIfAbsent(key, unused -> form)).isEqualTo(form);
                assertThat(keys.computeIfAbsent(form, unused -> key)).isEqualTo(key);
                assertThat(reader.decode(encode(key))).isEqualTo(key).hasSameHashCodeAs(key);
            }
        }
        assertThat(keys).hasSizeGreaterThan(1000);
    }

    private static Object randomKey(Random shape, Random spelling, int depth) {
        if (depth == 0 || shape.nextInt(4) == 0) {
            return List.of(1, 1L, "1", "", ":", "N", "i1:1", "\ud800", Size.LARGE)
                    .get(shape.nextInt(9));
        }
        List<Object> parts = new ArrayList<>();
        for (int i = shape.nextInt(4); i > 0; i--) {
            parts.add(randomKey(shape, spelling, depth - 1));
        }
        int kind = shape.nextInt(5);
        if (kind < 2) {
            Collections.shuffle(parts, spelling);
        }
        Map<Object, Object> map = new LinkedHashMap<>();
        parts.forEach(part -> map.put(part, part));
        return switch (kind) {
            case 0 -> spelling.nextBoolean() ? new LinkedHashSet<>(parts) : new HashSet<>(parts);
            case 1 -> map;
            case 2 -> spelling.nextBoolean() ? parts : List.copyOf(parts);
            case 3 -> new SimpleKey(parts.toArray());
            default -> new Pair(parts, null);
        };
    }

    @ParameterizedTest
    @MethodSource
    void aKeyWithoutASoundFormIsRefusedWithItsCause(Object key, String cause) {
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> encode(new Pair(1, key)))
                .withMessageStartingWith("Cannot use a " + HERE + "Pair as a key")
                .withMessageContaining(cause);
    }

    static Stream<Arguments> aKeyWithoutASoundFormIsRefusedWithItsCause() {
        Object[] cycle = new Object[1];
        cycle[0] = cycle;
        Object doubling = 1;
        for (int i = 0; i < 60; i++) {
            doubling = List.of(doubling, doubling);
        }
        return Stream.of(
                        arguments(new ArrayDeque<>(), "java.util.ArrayDeque has no form"),
                        arguments(new Object(), "java.lang.Object has no form"),
                        arguments(new CanonicalKeysTest(), "has no equals method"),
                        arguments(new Hidden("a"), "lacks its transient fields"),
                        arguments(new Lazy(Size.SMALL), "Make the field transient"),
                        arguments(new Page(), "more than its elements"),
                        arguments(cycle, "more than 100 levels"),
                        arguments(doubling, "under 1 MiB"),
                        arguments(BigInteger.TEN.pow(10_000), "10000 digits"))
                .map(row -> Arguments.argumentSet((String) row.get()[1], row.get()));
    }

    @Test
    void aKeyMayNestAHundredLevels() {
        Object key = 1;
        for (int i = 0; i < 100; i++) {
            key = List.of(key);
        }
        assertThat(reader.decode(encode(key))).isEqualTo(key);
    }

    @Test
    void aClassIsReadOnceThisCodecHasWrittenIt() {
        Key stored = new Key();
        reader.encode(new SimpleKey(1), stored);
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> writer.decode(stored))
                .withMessageContainingAll("SimpleKey is not allowed", "allowed-classes");

        encode(new SimpleKey(2));
        assertThat(writer.decode(stored)).isEqualTo(new SimpleKey(1));
    }

    @Test
    void twoApplicationsAgreeOnAKeyUntilItsFieldsChange(@TempDir Path folder) throws Exception {
        String value = "new Id(Set.of(Kind.A, Kind.B, Kind.C), 1)";
        try (Application one = Application.load(Application.compile(
                        folder, value, "enum Kind { A, B, C } record Id(Set<Kind> kinds, int shop) {}"));
                Application two = Application.load(Application.compile(
                        folder, value, "enum Kind { NEW, C, B, A } record Id(Set<Kind> kinds, int shop) {}"));
                Application three = Application.load(Application.compile(
                        folder, value, "enum Kind { A, B, C } record Id(Set<Kind> kinds, int user) {}"))) {
            assertThat(keyOf(one).hasFormOf(keyOf(two))).isTrue();
            assertThat(codecOf(two).decode(keyOf(one))).isEqualTo(two.value());

            assertThat(keyOf(one).hasFormOf(keyOf(three))).isFalse();
            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(() -> codecOf(three).decode(keyOf(one)))
                    .withMessageContaining("had other fields");
        }
    }

    @Test
    void bytesThatNoKeyWouldWriteAreRefused() {
        for (String form : List.of(
                "\u00c3",
                "\u00ff",
                "\u00ff2i1:1",
                "\u00ff1N",
                "\u00ff1s1:a",
                "\u00ff1i2:01",
                "\u00ff1i1:1i",
                "\u00ff1S2:i1:2i1:1",
                "\u00ff1B2147483647:",
                "\u00ff1" + "L1:".repeat(100_000) + "N")) {
            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(() -> reader.decode(Key.of(form.getBytes(ISO_8859_1))))
                    .withMessageStartingWith("Cannot read a key: ");
        }
    }

    private static KeyCodec codecOf(Application application) {
        return KeyCodec.canonical(application.loader(), AllowedClasses.of(List.of("shop.*")));
    }

    private static Key keyOf(Application application) throws ReflectiveOperationException {
        Key key = new Key();
        codecOf(application).encode(application.value(), key);
        return key;
    }

    private Key encode(Object key) {
        Key bytes = new Key();
        writer.encode(key, bytes);
        return bytes;
    }

    private String form(Object key) {
        return new String(encode(key).toByteArray(), ISO_8859_1);
    }

    /** Keeps its hash code on first use, in a field that is not transient. */
    static final class Lazy {
        private final Object id;
        private int hash;

        Lazy(Object id) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Lazy lazy && id.equals(lazy.id);
        }

        @Override
        public int hashCode() {
            if (hash == 0) {
                hash = id.hashCode();
            }
            return hash;
        }
    }

    /** All that tells it apart is transient. */
    static final class Hidden {
        private final transient String id;

        Hidden(String id) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Hidden hidden && Objects.equals(id, hidden.id);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(id);
        }
    }

    @SuppressWarnings("serial")
    static final class Page extends ArrayList<String> {
        private int number;

        @Override
        public boolean equals(Object other) {
            return other instanceof Page page && number == page.number && super.equals(page);
        }

        @Override
        public int hashCode() {
            return number;
        }
    }
}
