package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static dev.flagstone.engine.Fixtures.text;
import static dev.flagstone.engine.Store.ANY_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.StoreContract;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The contract of every store, and what a remote one adds to it on any server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RemoteContract extends StoreContract {
    final ManualClock clock = new ManualClock();

    private final List<Backend> backends = new ArrayList<>();
    private final List<Fleet> fleets = new ArrayList<>();
    private int caches;

    abstract List<Backend> start();

    String keyPrefix(String cache) {
        return null;
    }

    @BeforeAll
    void connect() {
        backends.addAll(start());
        for (int i = 0; i < 2; i++) {
            fleets.add(Backend.fleetOf(backends.toArray(Backend[]::new))
                    .namespace("test")
                    .timeout(Duration.ofSeconds(20))
                    .wallClock(clock)
                    .connect());
        }
    }

    @AfterAll
    void disconnect() {
        fleets.forEach(Fleet::close);
        backends.forEach(Backend::close);
    }

    @Override
    protected Store open() {
        caches++;
        return open(fleets.get(0));
    }

    private Store open(Fleet fleet) {
        return open(fleet, "cache" + caches);
    }

    Store open(Fleet fleet, String cache) {
        return fleet.open(cache, keyPrefix(cache));
    }

    /** Opens the same cache as another JVM would. */
    Store elsewhere() {
        return open(fleets.get(1));
    }

    @Override
    protected void advance(long millis) {
        clock.advance(millis);
    }

    @Test
    void anotherClientFindsListsAndRemovesKeysOfEveryKind() {
        List<Key> keys = new ArrayList<>();
        Stream.of("", "a", "a b", "a%20b", "~a%20b", "~", "~#", "~~x", "😀", "\r\nflush_all\r\n", "{", "{}", "{t} 1")
                .forEach(text -> keys.add(key(text)));
        IntStream.range(225, 255).forEach(length -> keys.add(key("k".repeat(length))));
        IntStream.range(1, 200).forEach(length -> keys.add(Key.of(noise(length, length))));
        keys.add(key("five kilobytes ".repeat(350)));
        keys.add(Key.of(new byte[] {Fleet.NOT_TEXT, '{', 1, '}'}));
        keys.forEach(key -> assertThat(store.put(key, item(hex(key)))).isEqualTo(Outcome.CREATED));

        Store other = elsewhere();
        List<String> met = new ArrayList<>();
        Key key = new Key();
        Item item = new Item();
        for (Cursor cursor = other.scan(); cursor.next(key, item); ) {
            assertThat(text(item)).isEqualTo(hex(key));
            assertThat(other.delete(key)).isEqualTo(Outcome.DELETED);
            met.add(hex(key));
        }

        assertThat(met)
                .containsExactlyInAnyOrderElementsOf(
                        keys.stream().map(RemoteContract::hex).toList());
        assertThat(keys).noneMatch(gone -> store.peek(gone, null));
    }

    private static String hex(Key key) {
        return HexFormat.of().formatHex(key.toByteArray());
    }

    @Test
    void anItemKeepsFlagsThatLookLikeAnEnvelopeAndItsAnnotation() {
        Item read = new Item();
        for (int flags : new int[] {0x7F10, 0x217F10, 0}) {
            Item item = item("v".repeat(100));
            item.flags(flags);
            item.annotated(flags == 0);
            store.put(key("k"), item);
            assertThat(store.get(key("k"), read)).isTrue();
            assertThat(read.flags()).isEqualTo(flags);
            assertThat(read.annotated()).isEqualTo(flags == 0);
            assertThat(text(read)).isEqualTo("v".repeat(100));
        }
    }

    @Test
    void nothingBringsAClearedEntryBack() {
        IntStream.range(0, 7).forEach(i -> store.put(key(i), item("old")));
        try (Lease reading = store.lock(key(6), null)) {
            assertThat(reading.found()).isTrue();
            elsewhere().clear();
        }
        store.lock(key(0), null).close();

        assertThat(store.touch(key(1), ANY_VERSION, 100)).isEqualTo(Outcome.NOT_FOUND);
        assertThat(store.put(key(2), item("new"), Mode.REPLACE, ANY_VERSION, null))
                .isEqualTo(Outcome.NOT_FOUND);
        assertThat(store.delete(key(3))).isEqualTo(Outcome.NOT_FOUND);
        assertThat(store.scan().next(new Key(), new Item())).isFalse();
        assertThat(IntStream.range(0, 7)).noneMatch(i -> store.peek(key(i), null));
        assertThat(store.put(key(4), item("new"), Mode.ADD, ANY_VERSION, null)).isEqualTo(Outcome.CREATED);
        assertThat(store.put(key(5), item("new"))).isEqualTo(Outcome.CREATED);
        assertThat(get(store, 4)).isEqualTo("new");
    }

    @Test
    void aLockHidesNeitherTheValueNorItsDeadlineAndSurvivesATouch() {
        store.put(key("k"), item("old", 100));
        Store other = elsewhere();
        try (Lease lease = store.lock(key("k"), null)) {
            assertThat(other.tryLock(key("k"), null)).isNull();
            assertThat(other.touch(key("k"), ANY_VERSION, 200)).isEqualTo(Outcome.UPDATED);
            advance(199);
            assertThat(get(other, "k")).isEqualTo("old");
            advance(1);
            assertThat(get(other, "k")).isNull();
            assertThat(other.tryLock(key("k"), null)).isNull();
            assertThat(lease.put(item("new"))).isEqualTo(Outcome.UPDATED);
        }
        assertThat(get(other, "k")).isEqualTo("new");
    }

    @Test
    void aKeptDeadlineDoesNotCreep() {
        Item item = item("v");
        item.ttl(3_600_000, Item.KEEP_TTL);
        for (int i = 0; i < 100; i++) {
            store.put(key("k"), item);
            store.lock(key("k"), null).close();
        }
        Item read = new Item();
        assertThat(store.get(key("k"), read)).isTrue();
        assertThat(read.ttl()).isBetween(3_590_000L, 3_600_000L);
    }

    @Test
    void anEternalPutThatKeepsDeadlinesKeepsOneThatAnotherSet() {
        Item item = item("new");
        item.ttl(Item.FOREVER, Item.KEEP_TTL);
        store.put(key("k"), item("old", 60_000));
        Item read = new Item();

        assertThat(store.put(key("k"), item)).isEqualTo(Outcome.UPDATED);
        assertThat(store.get(key("k"), read)).isTrue();
        assertThat(text(read)).isEqualTo("new");
        assertThat(read.ttl()).isBetween(50_000L, 60_000L);
    }

    @Test
    void aTimeToLiveOfMoreThanThirtyDaysIsNotTakenForADate() {
        long ttl = Duration.ofDays(90).toMillis();
        store.put(key("long"), item("v", ttl));
        store.put(key("longest"), item("v", Item.FOREVER - 1));
        Item read = new Item();
        assertThat(store.get(key("long"), read)).isTrue();
        assertThat(read.ttl()).isBetween(ttl - 10_000, ttl + 1_000);
        assertThat(get(store, "longest")).isEqualTo("v");
    }

    @Test
    void bulkCallsLargerThanAnySocketBufferGoThrough() {
        List<Key> keys = IntStream.range(0, 3_000)
                .mapToObj(i -> key("k".repeat(i % 300) + i))
                .toList();
        List<Item> items = IntStream.range(0, 3_000)
                .mapToObj(i -> Item.of(noise(i, i % 100 == 0 ? 300_000 : i)))
                .toList();
        List<Item> read = Stream.generate(Item::new).limit(3_000).toList();

        assertThat(store.putAll(keys, items)).containsOnly(Outcome.CREATED);
        assertThat(store.getAll(keys, read)).containsOnly(true);
        assertThat(IntStream.range(0, 3_000))
                .allMatch(i ->
                        Arrays.equals(read.get(i).toByteArray(), items.get(i).toByteArray()));
        assertThat(store.deleteAll(keys)).containsOnly(Outcome.DELETED);
        assertThat(store.getAll(keys, read)).containsOnly(false);
    }

    @Test
    void getAllTellsSimilarAndRepeatedKeysApartAndHidesWhatIsDead() {
        store.put(key("cleared"), item("dead"));
        store.clear();
        store.put(key("expired"), item("dead", 100));
        Stream.of("a", "abc").forEach(name -> store.put(key(name), item("of " + name)));
        advance(100);
        List<String> names = List.of("ab", "abc", "cleared", "a", "expired", "a", "abcd");
        List<Item> read = Stream.generate(Item::new).limit(7).toList();

        assertThat(store.getAll(names.stream().map(name -> key(name)).toList(), read))
                .containsExactly(false, true, false, true, false, true, false);
        assertThat(IntStream.of(1, 3, 5).mapToObj(i -> text(read.get(i)))).containsExactly("of abc", "of a", "of a");
    }

    @Test
    void oneOfManyClientsWinsEachConditionalWrite() {
        Store other = elsewhere();
        AtomicInteger added = new AtomicInteger();
        AtomicInteger removed = new AtomicInteger();
        inParallel(
                6,
                thread -> IntStream.range(0, 200)
                        .mapToObj(i ->
                                (thread % 2 == 0 ? store : other).put(key(i), item("v"), Mode.ADD, ANY_VERSION, null))
                        .forEach(outcome -> added.addAndGet(outcome.applied() ? 1 : 0)));
        inParallel(
                6,
                thread -> IntStream.range(0, 200)
                        .mapToObj(i -> (thread % 2 == 0 ? store : other).delete(key(i)))
                        .forEach(outcome -> removed.addAndGet(outcome.applied() ? 1 : 0)));
        assertThat(added).hasValue(200);
        assertThat(removed).hasValue(200);
    }
}
