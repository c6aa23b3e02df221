package dev.flagstone.hibernate.encoding;

import static dev.flagstone.hibernate.encoding.Ids.FACTORY;
import static dev.flagstone.hibernate.encoding.Ids.persister;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.core.codec.CodecException;
import dev.flagstone.core.codec.ObjectCodec;
import dev.flagstone.engine.Item;
import dev.flagstone.hibernate.encoding.Ids.Code;
import dev.flagstone.hibernate.encoding.Ids.Named;
import dev.flagstone.hibernate.encoding.Ids.Owner;
import dev.flagstone.hibernate.encoding.Ids.Part;
import dev.flagstone.hibernate.encoding.Ids.PartId;
import dev.flagstone.hibernate.encoding.Ids.Size;
import dev.flagstone.hibernate.rig.Warnings;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.cache.spi.entry.CacheEntry;
import org.hibernate.cache.spi.entry.CollectionCacheEntry;
import org.hibernate.property.access.internal.PropertyAccessStrategyBackRefImpl;
import org.hibernate.sql.results.jdbc.internal.CachedJdbcValuesMetadata;
import org.hibernate.type.BasicType;
import org.hibernate.type.StandardBasicTypes;
import org.junit.jupiter.api.Test;

@SuppressWarnings("JavaUtilDate")
class StateTest {
    private static final Encodings ENCODINGS = new Encodings(FACTORY, List.of());
    private static final HexFormat HEX = HexFormat.of();
    private static final byte[] KEY = {'1'};

    /** Each value, and its bytes in stored format 1. */
    private static final Object[][] GOLDEN = {
        {null, "00"},
        {false, "01"},
        {true, "02"},
        {(byte) -1, "0301"},
        {(short) 64, "048001"},
        {1, "0502"},
        {Long.MIN_VALUE, "06ffffffffffffffffff01"},
        {-0.0f, "0780000000"},
        {1.0, "083ff0000000000000"},
        {'é', "09e901"},
        {"aé", "0a0261e9"},
        {"a€\uD800", "0b06006120acd800"},
        {new byte[] {1, 2}, "0c020102"},
        {BigInteger.TEN, "0d14"},
        {new BigDecimal("0.10"), "0e1404"},
        {new UUID(1, 2), "0f00000000000000010000000000000002"},
        {LazyPropertyInitializer.UNFETCHED_PROPERTY, "1000"},
        {PropertyAccessStrategyBackRefImpl.UNKNOWN, "1001"},
        {new Object[] {1, null}, "1102050200"},
        {new Serializable[] {new Object[0]}, "12011100"},
        {Instant.ofEpochSecond(-1, 2), "140102"},
        {LocalDate.of(1, 2, 3), "158609"},
        {LocalTime.of(1, 2, 3, 4), "1683a120"},
        {LocalDateTime.of(1, 2, 3, 1, 2, 3, 4), "17860983a120"},
        {OffsetTime.parse("00:00:01+01:00"), "1801a038"},
        {OffsetDateTime.parse("0001-02-03T00:00Z"), "1986090000"},
        {ZonedDateTime.parse("0001-02-03T00:00Z[UTC]"), "1a860900000a03555443"},
        {Duration.ofSeconds(1, 2), "1b0202"},
        {new Date(1), "1c02"},
        {new java.sql.Date(1), "1d02"},
        {new Time(1), "1e02"},
        {Timestamp.from(Instant.ofEpochSecond(-1, 2)), "1fcf0f02"},
    };

    private record Stranger(int number) {}

    @Test
    void valuesHaveTheBytesOfFormat1() {
        Encoding queries = ENCODINGS.queries();
        for (Object[] pair : GOLDEN) {
            String hex = "010002" + pair[1] + "0502";
            assertThat(HEX.formatHex(write(queries, result(pair[0])))).isEqualTo(hex);
            assertSame(((List<?>) read(queries, HEX.parseHex(hex))).get(0), pair[0]);
        }
    }

    @Test
    void valuesWithoutATagFollowTheStateAsOneArray() {
        Object[] row = {Year.of(2020), 1, new Code("a")};
        String state = "010002" + "1103" + "1300000005" + "0502" + "13" + "0502";
        byte[] bytes = write(ENCODINGS.queries(), result(row));
        assertThat(HEX.formatHex(bytes)).startsWith(state);
        ObjectCodec objects = new ObjectCodec(getClass().getClassLoader());
        assertThat((Object[]) objects.read(Item.of(bytes), state.length() / 2)).containsExactly(row[0], row[2]);
    }

    @Test
    void entriesHaveTheBytesOfFormat1() {
        Encoding named = ENCODINGS.entity(persister(Named.class));
        Serializable[] state = {9L, Size.LARGE};
        byte[] bytes = write(named, Internals.entityEntry(state, Named.class.getName(), 1));
        assertThat(HEX.formatHex(bytes)).isEqualTo("01" + "00" + "0502" + "0612" + "1006");
        CacheEntry entry = (CacheEntry) read(named, bytes);
        assertThat(entry.getDisassembledState()).isEqualTo(state);
        assertThat(entry.getSubclass()).isEqualTo(Named.class.getName());
        assertThat(entry.getVersion()).isEqualTo(1);

        Encoding tags = ENCODINGS.collection(
                FACTORY.getMappingMetamodel().getCollectionDescriptor(Owner.class.getName() + ".tags"));
        bytes = write(tags, Internals.collectionEntry(new Serializable[] {"a"}));
        assertThat(HEX.formatHex(bytes)).isEqualTo("01" + "12010a0161");
        assertThat(((CollectionCacheEntry) read(tags, bytes)).getState()).containsExactly("a");

        Encoding email = ENCODINGS.naturalId(persister(Owner.class));
        Item item = new Item();
        email.write(email.key("A", null, null), 9L, item);
        assertThat(HEX.formatHex(item.toByteArray())).isEqualTo("03202741" + "01" + "0612");
    }

    @Test
    void theColumnsOfANativeQueryComeBackWithTheSameJavaTypes() {
        var registry = FACTORY.getTypeConfiguration().getBasicTypeRegistry();
        BasicType<?>[] types = {
            registry.resolve(StandardBasicTypes.DOUBLE),
            null,
            registry.resolve(StandardBasicTypes.TIME),
            registry.resolve(StandardBasicTypes.STRING)
        };
        String[] names = {"A", null, "C", "D"};
        Encoding queries = ENCODINGS.queries();
        byte[] bytes = write(queries, List.of(Internals.metadata(new Internals.Metadata(names, types, null)), 0));
        assertThat(HEX.formatHex(bytes))
                .startsWith("010104" + "0a0141" + "0a106a6176612e6c616e672e446f75626c65" + "10" + "0000")
                .endsWith("00" + "010500");

        Internals.Metadata back = Internals.open((CachedJdbcValuesMetadata) ((List<?>) read(queries, bytes)).get(0));
        assertThat(back.names()).isEqualTo(names);
        assertThat(back.types()[1]).isNull();
        for (int i : new int[] {0, 2, 3}) {
            assertThat(back.types()[i].getJavaTypeDescriptor()).isSameAs(types[i].getJavaTypeDescriptor());
        }
    }

    @Test
    void valuesComeBackWithTheirClassInASecondFactory() {
        Object deep = 1;
        for (int i = 0; i < 40; i++) {
            deep = new Object[] {deep};
        }
        Object[] values = {
            Long.MAX_VALUE,
            Integer.MIN_VALUE,
            Double.NaN,
            Character.MAX_VALUE,
            "",
            "x".repeat(70_000),
            new BigDecimal("-1E+30"),
            new BigDecimal("12345678901234567890123456.7890"),
            BigInteger.ONE.shiftLeft(63),
            BigInteger.ONE.shiftLeft(63).negate(),
            Instant.MIN,
            LocalDateTime.MIN,
            LocalDateTime.MAX,
            Duration.ofNanos(-1),
            ZonedDateTime.parse("2020-10-25T02:30+02:00[Europe/Paris]"),
            ZonedDateTime.parse("2020-10-25T02:30+02:00[Europe/Paris]").withLaterOffsetAtOverlap(),
            new GregorianCalendar(2020, 1, 29),
            Year.of(2020),
            Locale.CANADA_FRENCH,
            new String[] {"a"},
            new int[] {1},
            new char[] {'a'},
            Size.SMALL,
            new Code("mapped"),
            deep
        };
        byte[] bytes = write(ENCODINGS.queries(), result(values));
        Object[] back = (Object[]) ((List<?>) read(new Encodings(FACTORY, List.of()).queries(), bytes)).get(0);
        for (int i = 0; i < values.length; i++) {
            assertSame(back[i], values[i]);
        }
    }

    @Test
    void aClassThatTheMappingDoesNotNameIsAMissUnlessItIsAllowed() {
        byte[] bytes = write(ENCODINGS.queries(), result(new Stranger(1)));
        Encoding strict = new Encodings(FACTORY, List.of()).queries();
        try (Warnings warnings = new Warnings()) {
            assertThat(read(strict, bytes)).isNull();
            assertThat(read(strict, bytes)).isNull();
            assertThat(warnings.messages()).singleElement().asString().contains("Stranger", "allowed-classes");
        }
        assertThat(read(new Encodings(FACTORY, List.of(Stranger.class.getName())).queries(), bytes))
                .isEqualTo(result(new Stranger(1)));
    }

    @Test
    void whatCannotBeCopiedIsRefusedWithTheCause() {
        assertThatThrownBy(() -> write(ENCODINGS.queries(), result(Thread.currentThread())))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("Thread");
        assertThatThrownBy(() -> write(ENCODINGS.naturalId(persister(Part.class)), new PartId(1, new Owner(9L, "a"))))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("@MapsId");
    }

    @Test
    void damagedBytesAreAMissOrAValueAndFillNoLog() {
        Encoding queries = ENCODINGS.queries();
        byte[] whole =
                write(queries, result(Arrays.stream(GOLDEN).map(pair -> pair[0]).toArray()));
        try (Warnings warnings = new Warnings()) {
            for (int length = 0; length < whole.length; length++) {
                assertThat(read(queries, Arrays.copyOf(whole, length))).isNull();
            }
            assertThat(read(queries, Arrays.copyOf(whole, whole.length + 1))).isNull();
            for (String hex : List.of(
                    "020000", // Another version.
                    "0100ffffffff07", // More rows than bytes.
                    "010002" + "11ffffffff07" + "0502",
                    "010002" + "1101".repeat(10_000) + "00" + "0502",
                    "010002" + "0e02feffffff07" + "0502", // A huge scale.
                    "010002" + "137fffffff" + "0502",
                    "010002" + "00" + "05feffffff07")) { // More results than rows.
                assertThat(read(queries, HEX.parseHex(hex))).isNull();
            }
            Random random = new Random(1);
            int misses = 0;
            for (int i = 0; i < 5000; i++) {
                byte[] damaged = whole.clone();
                damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
                misses += read(queries, damaged) == null ? 1 : 0;
            }
            assertThat(misses).isBetween(1000, 4999);
            assertThat(warnings.messages()).hasSizeBetween(2, 20).doesNotHaveDuplicates();
        }
    }

    private static List<Object> result(Object row) {
        List<Object> result = new ArrayList<>();
        Collections.addAll(result, new Object[] {row, 1});
        return result;
    }

    private static void assertSame(Object actual, Object expected) {
        assertThat(Arrays.deepEquals(new Object[] {actual}, new Object[] {expected}))
                .as("%s equals %s", actual, expected)
                .isTrue();
        if (expected != null) {
            assertThat(actual).hasSameClassAs(expected);
        }
    }

    /** Writes after other bytes, which must stay. Leaves out the key's spelling, which is empty. */
    private static byte[] write(Encoding encoding, Object state) {
        Item item = Item.of(new byte[] {7, 7, 7});
        encoding.write(KEY, state, item);
        assertThat(item.toByteArray()).startsWith(7, 7, 7, 0);
        return Arrays.copyOfRange(item.array(), 4, item.length());
    }

    private static Object read(Encoding encoding, byte[] bytes) {
        byte[] padded = new byte[bytes.length + 20];
        System.arraycopy(bytes, 0, padded, 10, bytes.length);
        return encoding.read(KEY, padded, 9, 10 + bytes.length);
    }
}
