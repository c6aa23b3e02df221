package dev.flagstone.core.codec;

import static dev.flagstone.core.codec.Copies.copyEveryWay;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.chrono.JapaneseDate;
import java.time.temporal.WeekFields;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Stack;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.WeakHashMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@SuppressWarnings({
    "JavaUtilDate",
    "JdkObsolete",
    "deprecation",
    "UnnecessaryStringBuilder",
    "UnnecessaryAsync",
    "IdentityHashMapUsage"
})
class JdkTypesTest {
    private static final ZonedDateTime SECOND_HALF_PAST_TWO = ZonedDateTime.of(
                    2025, 10, 26, 2, 30, 0, 7, ZoneId.of("Europe/Paris"))
            .withLaterOffsetAtOverlap();

    record Declares(Collection<?> collection, List<Collection<String>> strings, Map<?, ?> map) {}

    record Pair(Object first, Object second, List<Object> more) {}

    @ParameterizedTest
    @MethodSource
    void aValueComesBackEqual(Object value) {
        inEveryPosition(value, copy -> assertThat(copy).isEqualTo(value).hasSameClassAs(value));
    }

    static Stream<Arguments> aValueComesBackEqual() throws Exception {
        Calendar monday = new GregorianCalendar(new SimpleTimeZone(3_600_000, "Ours"), Locale.FRANCE);
        monday.setLenient(false);
        GregorianCalendar proleptic = GregorianCalendar.from(SECOND_HALF_PAST_TWO);
        return each(
                'é',
                (short) -3,
                Long.MIN_VALUE,
                -0.0,
                Float.NaN,
                "",
                "a\ud800b",
                "\udc00",
                "é€😀",
                new BigDecimal("1.500"),
                new BigDecimal("-1E+30"),
                new BigDecimal("0E-7"),
                new BigDecimal("1E-10000"),
                new BigDecimal(BigInteger.TEN.pow(20_000), 2),
                BigInteger.TEN.pow(20_000).negate(),
                MathContext.DECIMAL64,
                new UUID(1, -2),
                URI.create("a://b/c%20d?é#f"),
                new File("a/b"),
                Currency.getInstance("JPY"),
                StandardCharsets.UTF_16LE,
                InetAddress.getByAddress(new byte[] {127, 0, 0, 1}),
                InetSocketAddress.createUnresolved("localhost", 1),
                Locale.ROOT,
                Locale.CANADA_FRENCH,
                Locale.forLanguageTag("zh-Hant-TW"),
                Locale.forLanguageTag("de-DE-u-co-phonebk"),
                new Locale("ja", "JP", "JP"),
                new Locale("no", "NO", "NY"),
                new Locale("x y", "z", "Odd one"),
                Optional.empty(),
                Optional.of(List.of(1)),
                OptionalInt.of(1),
                OptionalLong.empty(),
                OptionalDouble.of(0.5),
                Instant.MIN,
                Instant.MAX,
                Instant.ofEpochSecond(-1, 1),
                Duration.ofNanos(-1),
                Duration.ofSeconds(Long.MAX_VALUE),
                Period.of(1, -14, 40),
                LocalDate.MIN,
                LocalDate.MAX,
                LocalTime.MAX,
                LocalTime.NOON,
                LocalDateTime.MIN,
                Year.of(-5),
                YearMonth.of(2025, 2),
                MonthDay.of(2, 29),
                SECOND_HALF_PAST_TWO,
                SECOND_HALF_PAST_TWO.withEarlierOffsetAtOverlap(),
                SECOND_HALF_PAST_TWO.toOffsetDateTime(),
                OffsetTime.MAX,
                ZoneOffset.ofTotalSeconds(-3661),
                ZoneId.of("UTC"),
                ZoneId.of("GMT+2"),
                DayOfWeek.MONDAY,
                WeekFields.ISO,
                JapaneseDate.of(2020, 1, 1),
                new Date(-1),
                new java.sql.Date(1_234_567),
                new Time(1_234_567),
                Timestamp.from(Instant.ofEpochSecond(-5, 123_456_789)),
                Timestamp.valueOf("1500-02-03 04:05:06.7"),
                monday,
                proleptic,
                Calendar.getInstance(new Locale("th", "TH")),
                TimeZone.getTimeZone("Asia/Tokyo"),
                TimeZone.getTimeZone("GMT+05:30"),
                new SimpleTimeZone(60_000, "Ours"),
                String.class,
                int[].class,
                Pair.class,
                BitSet.valueOf(new long[] {5, 0, 1}),
                new StackTraceElement("l", "m", "1", "C", "m", "C.java", 3),
                new AbstractMap.SimpleEntry<>(1, null),
                new AbstractMap.SimpleImmutableEntry<>(1, "a"),
                ByteBuffer.wrap(new byte[] {1, 2, 3}),
                ByteBuffer.wrap(new byte[] {1, 2, 3}, 1, 1),
                new int[] {1, -1},
                new char[] {'\ud800'},
                new byte[0],
                new long[][] {{1}, null, {}},
                new String[] {"a", null},
                new Number[] {1, 2L, null},
                new TimeUnit[] {DAYS, null},
                new Object[] {1, "a", new double[] {-0.0}},
                new HashMap<>(Collections.singletonMap(null, null)),
                new Hashtable<>(Map.of(1, 2)),
                Map.of(1, 2, 3, 4),
                Set.of(1, 2, 3),
                new ConcurrentHashMap<>(Map.of(1, 2)),
                new HashSet<>(Arrays.asList(1, null, "a")),
                new EnumMap<>(TimeUnit.class),
                new EnumMap<>(Map.of(DAYS, 1)),
                EnumSet.noneOf(TimeUnit.class),
                EnumSet.of(DAYS, SECONDS),
                EnumSet.allOf(Character.UnicodeScript.class));
    }

    @ParameterizedTest
    @MethodSource
    void aCollectionKeepsItsClassOrderAndComparator(Object value) {
        inEveryPosition(value, copy -> {
            assertThat(copy).hasSameClassAs(value);
            assertSameContent(copy, value);
        });
    }

    static Stream<Arguments> aCollectionKeepsItsClassOrderAndComparator() {
        List<String> list = List.of("b", "C", "a");
        TreeSet<String> set = filled(new TreeSet<>(String.CASE_INSENSITIVE_ORDER));
        TreeMap<String, Integer> map = filled(new TreeMap<>(Comparator.reverseOrder()));
        return each(
                list,
                List.of(),
                List.of(1),
                Stream.of(1, null).toList(),
                Stream.of(1).toList(),
                Set.of(),
                Set.of(1),
                Map.of(),
                Map.of(1, 2),
                new ArrayList<>(list),
                new LinkedList<>(list),
                new Vector<>(list),
                filled(new Stack<>()),
                new ArrayDeque<>(list),
                Arrays.asList("a", null),
                new LinkedHashSet<>(list),
                filled(new LinkedHashMap<>()),
                set,
                map,
                filled(new PriorityQueue<>(Comparator.reverseOrder())),
                set.descendingSet(),
                set.headSet("c"),
                map.descendingMap(),
                map.tailMap("a"),
                new CopyOnWriteArrayList<>(list),
                new CopyOnWriteArraySet<>(list),
                new ConcurrentLinkedQueue<>(list),
                new ConcurrentLinkedDeque<>(list),
                filled(new ArrayBlockingQueue<>(10_000)),
                filled(new LinkedBlockingQueue<>(5)),
                new LinkedBlockingDeque<>(list),
                new LinkedTransferQueue<>(list),
                new PriorityBlockingQueue<>(set),
                new ConcurrentSkipListSet<>(set),
                new ConcurrentSkipListMap<>(map),
                filled(ConcurrentHashMap.<String>newKeySet()),
                filled(Collections.<String>newSetFromMap(new LinkedHashMap<>())),
                filled(Collections.<String>newSetFromMap(new TreeMap<>(Comparator.reverseOrder()))),
                Collections.emptyList(),
                Collections.emptySet(),
                Collections.emptyMap(),
                Collections.emptyNavigableSet(),
                Collections.emptyNavigableMap(),
                Collections.singleton(null),
                Collections.singletonList(1),
                Collections.singletonMap(1, null),
                Collections.nCopies(20_000, "a"),
                Collections.unmodifiableCollection(list),
                Collections.unmodifiableList(new LinkedList<>(list)),
                Collections.unmodifiableList(new ArrayList<>(list)),
                Collections.unmodifiableSet(set),
                Collections.unmodifiableSortedSet(set),
                Collections.unmodifiableNavigableSet(set),
                Collections.unmodifiableMap(map),
                Collections.unmodifiableSortedMap(map),
                Collections.unmodifiableNavigableMap(map),
                Collections.unmodifiableSet(map.keySet()),
                Collections.synchronizedList(new ArrayList<>(list)),
                Collections.synchronizedMap(map),
                Collections.synchronizedNavigableSet(set),
                Collections.checkedList(list, String.class),
                Collections.checkedMap(map, String.class, Integer.class),
                Collections.asLifoQueue(new ArrayDeque<>(list)));
    }

    @ParameterizedTest
    @MethodSource
    void aViewComesBackAsACollectionOfItsOwn(Object view) {
        inEveryPosition(view, copy -> assertSameContent(copy, view));
    }

    static Stream<Arguments> aViewComesBackAsACollectionOfItsOwn() {
        Stream<Map<String, Integer>> maps = Stream.of(
                filled(new HashMap<>()),
                filled(new LinkedHashMap<>()),
                filled(new TreeMap<>(Comparator.reverseOrder())),
                filled(new ConcurrentHashMap<>()),
                filled(new ConcurrentSkipListMap<>()),
                filled(new Hashtable<>()),
                filled(new WeakHashMap<>()),
                Map.of("a", 1),
                Map.of("a", 1, "b", 2),
                Collections.unmodifiableMap(filled(new HashMap<>())),
                Collections.synchronizedMap(filled(new HashMap<>())),
                filled(new IdentityHashMap<>()));
        Stream<List<String>> lists = Stream.of(
                filled(new ArrayList<>()),
                filled(new LinkedList<>()),
                filled(new Vector<>()),
                filled(new CopyOnWriteArrayList<>()),
                List.of("a", "b", "c"),
                Arrays.asList("a", "b", "c"));
        Map<TimeUnit, Integer> enums = new EnumMap<>(Map.of(DAYS, 1, SECONDS, 2));
        return Stream.of(
                        maps.flatMap(map -> each(map.keySet(), map.values(), map.entrySet())),
                        lists.flatMap(list -> each(list.subList(1, 2))),
                        each(enums.keySet(), enums.entrySet()))
                .flatMap(Function.identity());
    }

    @ParameterizedTest
    @MethodSource
    void aValueWithoutEqualsComesBackAlike(Object value) {
        inEveryPosition(value, copy -> assertThat(copy).hasSameClassAs(value).hasToString(value.toString()));
    }

    static Stream<Arguments> aValueWithoutEqualsComesBackAlike() throws Exception {
        LongAdder adder = new LongAdder();
        adder.add(5);
        return each(
                new StringBuilder("a\ud800é"),
                new StringBuilder("é"),
                new StringBuffer("a\ud800€"),
                new AtomicInteger(1),
                new AtomicLong(2),
                new AtomicBoolean(true),
                new AtomicReference<>("a"),
                new AtomicLongArray(new long[] {1, 2}),
                adder,
                Pattern.compile("a.b"),
                new URL("file:/a?b#c"));
    }

    static final class Declared {
        List<String> list;
        Set<String> set;
        Collection<Integer> values;
        Map<String, List<String>> nested;
        LinkedHashMap<String, Integer> recent;
        Locale locale;
        ZonedDateTime time;
        List<ZonedDateTime> times;
        Date date;
        BigDecimal decimal;
        Calendar calendar;
        Optional<String> optional;
        Map.Entry<String, Integer> entry;
        String text;
    }

    @Test
    void aFieldsDeclaredTypeMakesNoDifference() {
        Declared value = new Declared();
        value.list = filled(new ArrayList<String>()).subList(1, 3);
        value.recent = filled(new LinkedHashMap<>(4, 1, true));
        value.set = value.recent.keySet();
        value.values = value.recent.values();
        value.nested = Map.of("a", value.list);
        value.locale = Locale.forLanguageTag("sr-Latn");
        value.time = SECOND_HALF_PAST_TWO;
        value.times = List.of(SECOND_HALF_PAST_TWO);
        value.date = Timestamp.valueOf("2025-02-03 04:05:06.123456789");
        value.decimal = new BigDecimal("1.50");
        value.calendar = GregorianCalendar.from(SECOND_HALF_PAST_TWO);
        value.optional = Optional.of("a");
        value.entry = Map.entry("a", 1);
        value.text = "\ud800";

        Declared copy = copyEveryWay(value);

        assertThat(Arrays.asList(
                        copy.list,
                        copy.set,
                        List.copyOf(copy.values),
                        copy.nested,
                        copy.recent,
                        copy.locale,
                        copy.time,
                        copy.times,
                        copy.date,
                        copy.decimal,
                        copy.calendar,
                        copy.optional,
                        copy.entry,
                        copy.text))
                .isEqualTo(Arrays.asList(
                        value.list,
                        value.set,
                        List.copyOf(value.values),
                        value.nested,
                        value.recent,
                        value.locale,
                        value.time,
                        value.times,
                        value.date,
                        value.decimal,
                        value.calendar,
                        value.optional,
                        value.entry,
                        value.text));
    }

    @Test
    void anAccessOrderedMapStaysOne() {
        Map<String, Integer> byAccess = copyEveryWay(filled(new LinkedHashMap<>(4, 1, true)));
        Map<String, Integer> byInsertion = copyEveryWay(filled(new LinkedHashMap<>()));
        assertThat(byAccess.get("b")).isEqualTo(byInsertion.get("b"));

        assertThat(byAccess.keySet()).containsExactly("C", "a", "b");
        assertThat(byInsertion.keySet()).containsExactly("b", "C", "a");
    }

    @Test
    void sortedCollectionsMayShareAComparator() {
        Comparator<String> order = Comparator.<String>naturalOrder()
                .thenComparing(String.CASE_INSENSITIVE_ORDER)
                .reversed();
        for (Comparator<String> shared : List.of(
                order,
                Comparator.<String>naturalOrder().thenComparing(order),
                String.CASE_INSENSITIVE_ORDER,
                Comparator.<String>naturalOrder())) {
            Set<String> set = filled(new TreeSet<>(shared));
            Map<String, Integer> map = filled(new TreeMap<>(shared));

            List<Object> copy = copyEveryWay(List.of(set, map, set, map));

            assertThat(copy).hasToString(List.of(set, map, set, map).toString());
            assertThat(copy.get(0)).isSameAs(copy.get(2));
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void theViewsOfSequencedMapsAreCopiedToo() throws ReflectiveOperationException {
        for (String name : List.of("firstEntry", "reversed", "sequencedKeySet")) {
            Object view = LinkedHashMap.class.getMethod(name).invoke(filled(new LinkedHashMap<>()));
            inEveryPosition(view, copy -> assertSameContent(copy, view));
        }
    }

    @Test
    void aSubListDoesNotBringTheWholeList() {
        List<Integer> all = IntStream.range(0, 100_000).boxed().collect(Collectors.toCollection(ArrayList::new));
        assertThat(Copies.write(all.subList(5, 8)).length()).isLessThan(100);
    }

    @Test
    void aKeySetDoesNotBringTheValues() {
        Map<String, Object> map = new ConcurrentHashMap<>(Map.of("a", Thread.currentThread()));
        assertThat(copyEveryWay(map.keySet())).containsExactly("a");
    }

    @Test
    void whatEqualsIgnoresIsKeptToo() {
        Properties defaults = new Properties();
        defaults.setProperty("a", "b");
        assertThat(copyEveryWay(new Properties(defaults)).getProperty("a")).isEqualTo("b");
        assertThat(copyEveryWay(Pattern.compile("a", Pattern.CASE_INSENSITIVE))
                        .matcher("A")
                        .matches())
                .isTrue();
        assertThat(copyEveryWay(Pattern.compile("a(?i)b")).matcher("Ab").matches())
                .isFalse();
        assertThat(copyEveryWay(new ArrayBlockingQueue<>(70_000)).remainingCapacity())
                .isEqualTo(70_000);
        assertThat(copyEveryWay(Stream.of(1, 2, 3).toList()).contains(null)).isFalse();

        ByteBuffer buffer = copyEveryWay(
                ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putInt(7).limit(6));
        assertThat(List.of(buffer.position(), buffer.limit(), buffer.capacity(), buffer.getInt(0)))
                .containsExactly(4, 6, 8, 7);
        assertThat(copyEveryWay(ByteBuffer.allocateDirect(2).put(1, (byte) 3)))
                .isEqualTo(ByteBuffer.wrap(new byte[] {0, 3}));
        assertThat(copyEveryWay(buffer.asReadOnlyBuffer()).isReadOnly()).isTrue();
    }

    @Test
    void anIdentityMapKeepsEqualKeysApart() {
        Map<Object, Integer> map = new IdentityHashMap<>();
        List<Object> key = new ArrayList<>();
        map.put(key, 1);
        map.put(new ArrayList<>(), 2);

        List<Object> copy = copyEveryWay(List.of(map, key));

        assertThat((Map<?, ?>) copy.get(0)).hasSize(2);
        assertThat(((Map<?, ?>) copy.get(0)).get(copy.get(1))).isEqualTo(1);
    }

    record Nothing() {}

    @Test
    void veryLargeCollectionsComeBack() {
        for (IntFunction<Object> element : List.<IntFunction<Object>>of(
                i -> i,
                i -> null,
                i -> new Nothing(),
                i -> Collections.emptyList(),
                i -> Optional.empty(),
                i -> DAYS)) {
            List<Object> list =
                    IntStream.range(0, 200_000).mapToObj(element).collect(Collectors.toCollection(ArrayList::new));
            assertThat(copyEveryWay(list).equals(list)).isTrue();
        }
        Map<Integer, Boolean> map =
                IntStream.range(0, 300_000).boxed().collect(Collectors.toMap(i -> i, i -> i % 3 == 0));
        assertThat(copyEveryWay(map).equals(map)).isTrue();
    }

    /** Fory takes a different path for each of these. */
    @SuppressWarnings("unchecked")
    private static void inEveryPosition(Object value, Consumer<Object> check) {
        check.accept(copyEveryWay(value));
        Pair pair = copyEveryWay(new Pair(value, value, new ArrayList<>(List.of(value, value))));
        check.accept(pair.first());
        check.accept(pair.second());
        pair.more().forEach(check);
        check.accept(copyEveryWay(new HashMap<>(Map.of("key", value))).get("key"));
        if (value instanceof Collection<?> collection) {
            Declares copy = copyEveryWay(new Declares(collection, null, null));
            check.accept(copy.collection());
            if (collection.stream().allMatch(String.class::isInstance)) {
                check.accept(copyEveryWay(new Declares(null, List.of((Collection<String>) collection), null))
                        .strings()
                        .get(0));
            }
        } else if (value instanceof Map<?, ?> map) {
            check.accept(copyEveryWay(new Declares(null, null, map)).map());
        }
    }

    private static void assertSameContent(Object copy, Object original) {
        assertThat(copy).hasToString(original.toString());
        for (Class<?> type : List.of(List.class, Set.class, SortedSet.class, Queue.class, Map.class, SortedMap.class)) {
            assertThat(type.isInstance(copy) || !type.isInstance(original))
                    .as("is a %s", type)
                    .isTrue();
        }
        if (original instanceof SortedSet<?> set) {
            assertThat((Object) ((SortedSet<?>) copy).comparator()).isEqualTo(set.comparator());
        } else if (original instanceof SortedMap<?, ?> map) {
            assertThat((Object) ((SortedMap<?, ?>) copy).comparator()).isEqualTo(map.comparator());
        }
    }

    private static <C extends Collection<String>> C filled(C collection) {
        collection.addAll(List.of("b", "C", "a"));
        return collection;
    }

    private static <M extends Map<String, Integer>> M filled(M map) {
        List.of("b", "C", "a").forEach(key -> map.put(key, map.size()));
        return map;
    }

    static List<Object> samples() throws Exception {
        return Stream.of(
                        aValueComesBackEqual(),
                        aCollectionKeepsItsClassOrderAndComparator(),
                        aViewComesBackAsACollectionOfItsOwn(),
                        aValueWithoutEqualsComesBackAlike())
                .flatMap(rows -> rows)
                .map(row -> row.get()[0])
                .toList();
    }

    private static Stream<Arguments> each(Object... values) {
        return Arrays.stream(values)
                .map(value -> Arguments.argumentSet(value.getClass().getTypeName(), new Object[] {value}));
    }
}
