package dev.flagstone.hibernate.encoding;

import static dev.flagstone.hibernate.encoding.Ids.FACTORY;
import static dev.flagstone.hibernate.encoding.Ids.persister;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.engine.Item;
import dev.flagstone.hibernate.encoding.Ids.Code;
import dev.flagstone.hibernate.encoding.Ids.Line;
import dev.flagstone.hibernate.encoding.Ids.LineId;
import dev.flagstone.hibernate.encoding.Ids.Named;
import dev.flagstone.hibernate.encoding.Ids.Opaque;
import dev.flagstone.hibernate.encoding.Ids.Owner;
import dev.flagstone.hibernate.encoding.Ids.Part;
import dev.flagstone.hibernate.encoding.Ids.PartId;
import dev.flagstone.hibernate.encoding.Ids.Priced;
import dev.flagstone.hibernate.encoding.Ids.Size;
import dev.flagstone.hibernate.encoding.Ids.Timed;
import dev.flagstone.hibernate.encoding.Ids.TimedId;
import dev.flagstone.hibernate.encoding.Ids.Wide;
import dev.flagstone.hibernate.encoding.Ids.WideId;
import dev.flagstone.hibernate.rig.Warnings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.query.spi.Limit;
import org.hibernate.query.spi.QueryImplementor;
import org.junit.jupiter.api.Test;

/** The expected keys are stored format 1. A JVM that spelled one differently would not invalidate the others' rows. */
class KeysTest {
    private static final Encodings ENCODINGS = new Encodings(FACTORY, List.of());

    @Test
    void aNumberIsItsDigitsWhateverItsClass() {
        for (Object id : List.of(42L, 42, (short) 42, BigInteger.valueOf(42), new BigDecimal("42.0"), 42.0, "42")) {
            assertThat(key(Owner.class, id)).as(id.getClass().getName()).isEqualTo("42");
        }
        assertThat(key(Owner.class, Long.MIN_VALUE)).isEqualTo("-9223372036854775808");
        assertThat(key(Owner.class, new BigDecimal("42.5"))).isEqualTo("42.5");
    }

    @Test
    void decimalsThatDifferOnlyInScaleAreOneKey() {
        assertThat(key(Priced.class, new BigDecimal("1.00"))).isEqualTo("1");
        assertThat(key(Priced.class, new BigDecimal("0.000"))).isEqualTo("0");
        assertThat(key(Priced.class, new BigDecimal("1E+2"))).isEqualTo("100");
        assertThat(key(Priced.class, new BigDecimal("1.50"))).isEqualTo("1.5");
        assertThat(key(Priced.class, new BigDecimal("10E+999999"))).isEqualTo("1E+1000000");
    }

    @Test
    void aCompositeIdIsItsColumnsAsTheDatabaseGetsThem() {
        WideId id = new WideId(
                "a b,c",
                null,
                new Code("7"),
                new byte[] {1, -1},
                Locale.FRENCH,
                Size.LARGE,
                Size.LARGE,
                new UUID(1, 2));
        String uuid = "u00000000-0000-0001-0000-000000000002";
        assertThat(key(Wide.class, id))
                .isEqualTo("'a%20b%2cc,_,'c-7,x01ff,'fr,'large,1," + uuid + " 'a%20b%2cc,_,'c-7,x01ff,'fr,'LARGE,1,"
                        + uuid);
    }

    @Test
    void timesAreEqualAsTheDatabaseComparesThem() {
        LocalDateTime noon = LocalDateTime.parse("2020-02-29T12:00:01.000002");
        Date day = Date.valueOf("2020-02-29");
        Timestamp stamp = Timestamp.valueOf(noon);
        TimedId id = new TimedId(day, noon, OffsetDateTime.parse("2020-02-29T10:00Z"), stamp);
        TimedId equal = new TimedId(
                new Date(day.getTime() + 5000), noon, OffsetDateTime.parse("2020-02-29T12:00+02:00"), stamp);
        TimedId finer = new TimedId(day, noon.minusNanos(400), id.c(), stamp);

        assertThat(record(Timed.class, id))
                .isEqualTo("d2020-02-29,l2020-02-29T12:00:01.000002,i2020-02-29T10:00Z,l2020-02-29T12:00:01.000002")
                .isEqualTo(record(Timed.class, finer));
        assertThat(key(Timed.class, id)).isEqualTo(key(Timed.class, equal)).isNotEqualTo(key(Timed.class, finer));
    }

    @Test
    void anAssociationInAnIdIsItsForeignKeyAndIsNotLoaded() {
        try (Session session = FACTORY.openSession()) {
            // There are no tables to load it from.
            assertThat(key(Part.class, new PartId(3, session.getReference(Owner.class, 9L))))
                    .isEqualTo("3,9");
        }
        assertThat(key(Part.class, new PartId(3, new Owner(9L, "a")))).isEqualTo("3,9");
        try (Warnings warnings = new Warnings()) {
            assertThat(key(Part.class, new PartId(3, new Owner(null, "not saved"))))
                    .isNull();
            assertThat(warnings.messages()).singleElement().asString().contains("is not saved");
        }
    }

    @Test
    void columnsGoByTheirOwnNamesAndNotByThoseOfAttributes() {
        assertThat(key(Line.class, new LineId(3, 9L))).isEqualTo("9,3");
    }

    @Test
    void aNaturalIdIsOneKeyInEachFormThatHibernatePasses() {
        Encoding simple = ENCODINGS.naturalId(persister(Owner.class));
        for (Object form : List.of("a@b.c", new Object[] {"a@b.c"}, Map.of("email", "a@b.c"))) {
            assertThat(text(simple.key(form, null, null))).isEqualTo("'a@b.c");
        }
        assertThat(text(simple.key(null, null, null))).isEqualTo("_");

        Encoding compound = ENCODINGS.naturalId(persister(Named.class));
        Owner owner = new Owner(9L, "a");
        for (Object form : List.of(
                new Object[] {owner, Size.LARGE},
                new Object[] {9L, Size.LARGE},
                Map.of("size", Size.LARGE, "owner", owner))) {
            assertThat(text(compound.key(form, null, null))).isEqualTo("9,1");
        }
        try (Warnings warnings = new Warnings()) {
            assertThat(compound.key(new Object[] {owner}, null, null)).isNull();
            assertThat(compound.key(new Object[] {owner}, null, null)).isNull();
            assertThat(warnings.messages()).singleElement().asString().contains("[owner, size]");
        }
    }

    @Test
    void aCollectionThatRefersToAnotherColumnHasThatColumnAsItsKey() {
        Encoding tags = ENCODINGS.collection(
                FACTORY.getMappingMetamodel().getCollectionDescriptor(Owner.class.getName() + ".tags"));
        assertThat(text(tags.key("a@b.c", "acme", null))).isEqualTo("'a@b.c;acme");
    }

    @Test
    void stringsThatACollationMayTakeAsEqualShareARecordAndNotAValue() {
        List<String> spellings = List.of("strasse", "STRASSE", "strasse  ", "Straße", "stra\u0301sse", "ŠTRÄSSE");
        Encoding encoding = ENCODINGS.naturalId(persister(Owner.class));
        for (String written : spellings) {
            byte[] key = encoding.key(written, null, null);
            assertThat(text(encoding.recordName(key))).isEqualTo("'strasse");
            Item item = new Item();
            encoding.write(key, 7L, item);
            for (String asked : spellings) {
                assertThat(encoding.read(encoding.key(asked, null, null), item.array(), 0, item.length()))
                        .isEqualTo(asked.equals(written) ? 7L : null);
            }
        }
        assertThat(record(Named.class, "ΟΔΌΣ Ёж 東京")).isEqualTo("'οδοσ%20еж%20東京");
    }

    @Test
    void everyVersionOfJavaFoldsEveryCharacterAlike() {
        StringBuilder all = new StringBuilder();
        IntStream.rangeClosed(0, Character.MAX_VALUE).forEach(c -> all.append((char) c));
        assertThat(Collation.fold(all.toString()).hashCode()).isEqualTo(-1133613889);
    }

    @Test
    void differentIdsAndTenantsNeverShareAKey() {
        Encoding encoding = ENCODINGS.entity(persister(Wide.class));
        String[] pieces = {"", "a", "A", " ", ",", ";", "'", "_", "%", "%2c", "é", "\uD800", "?", "\0"};
        Random random = new Random(1);
        Map<ByteBuffer, List<String>> seen = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            String[] texts = new String[3];
            Arrays.setAll(
                    texts,
                    unused -> random.nextInt(4) == 0
                            ? null
                            : pieces[random.nextInt(pieces.length)] + pieces[random.nextInt(pieces.length)]);
            WideId id = new WideId(texts[0], texts[1], null, null, null, null, null, null);
            List<String> earlier = seen.put(ByteBuffer.wrap(encoding.key(id, texts[2], null)), Arrays.asList(texts));
            if (earlier != null) {
                assertThat(earlier).containsExactly(texts);
            }
        }
        assertThat(seen.size()).isBetween(10_000, 19_999);
    }

    @Test
    void anIdThatIsStoredByJavaSerializationIsRefused() {
        assertThatThrownBy(() -> ENCODINGS.entity(persister(Opaque.class)))
                .isInstanceOf(CacheException.class)
                .hasMessageContainingAll(Opaque.class.getName(), Code.class.getName(), "no canonical form");
    }

    @Test
    void aQueryIsADigestOfItsSqlThenItsLimitsAndParameters() {
        assertThat(queryKey("select 1", 5, "a b", null))
                .isEqualTo("YwVUnFjRTHIUfURrhx6XDReGUmQ0RJer" + "1A5:Ni1:5A0:Ns3:a%20b");
        assertThat(queryKey("select " + "1, ".repeat(2000), 5, "a b", null)).hasSizeLessThan(80);
        assertThat(List.of(
                        queryKey("select 1", 5, "a", null),
                        queryKey("select 2", 5, "a", null),
                        queryKey("select 1", 6, "a", null),
                        queryKey("select 1", null, "a", null),
                        queryKey("select 1", 5, "A", null),
                        queryKey("select 1", 5, null, null),
                        queryKey("select 1", 5, "a", "acme")))
                .doesNotHaveDuplicates();
    }

    private static String queryKey(String sql, Integer maxRows, String parameter, String tenant) {
        try (Session session = FACTORY.openSession()) {
            var query = (QueryImplementor<?>) session.createQuery("from Owner where email = :email", Owner.class)
                    .setParameter("email", parameter);
            var implementor = (SharedSessionContractImplementor) session;
            QueryKey key = QueryKey.from(sql, new Limit(null, maxRows), query.getParameterBindings(), implementor);
            return text(ENCODINGS.queries().key(key, tenant, implementor));
        }
    }

    private static String key(Class<?> entity, Object id) {
        return text(ENCODINGS.entity(persister(entity)).key(id, null, null));
    }

    private static String record(Class<?> entity, Object id) {
        Encoding encoding = ENCODINGS.entity(persister(entity));
        return text(encoding.recordName(encoding.key(id, null, null)));
    }

    private static String text(byte[] key) {
        return key == null ? null : new String(key, UTF_8);
    }
}
