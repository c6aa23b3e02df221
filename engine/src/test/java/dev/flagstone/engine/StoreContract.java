package dev.flagstone.engine;

import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static dev.flagstone.engine.Fixtures.text;
import static dev.flagstone.engine.Fixtures.untilParked;
import static dev.flagstone.engine.Store.ANY_VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link Store} does. */
public abstract class StoreContract {
    protected Store store;

    /** Opens an empty store that has room for 32 MiB, and shares no key with any other. */
    protected abstract Store open();

    /** Moves the store's clock. */
    protected abstract void advance(long millis);

    @BeforeEach
    void openStore() {
        store = open();
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    @Test
    void aGetReturnsTheBytesFlagsAndVersionOfThePut() {
        Item written = item("value");
        written.flags(0xFFFF_FFFE);
        Item read = new Item();

        assertThat(store.get(key("k"), read)).isFalse();
        assertThat(store.put(key("k"), written)).isEqualTo(Outcome.CREATED);
        assertThat(store.get(key("k"), read)).isTrue();

        assertThat(text(read)).isEqualTo("value");
        assertThat(read.flags()).isEqualTo(0xFFFF_FFFE);
        assertThat(read.version()).isEqualTo(written.version()).isNotEqualTo(ANY_VERSION);
        assertThat(read.ttl()).isEqualTo(Item.FOREVER);
    }

    @Test
    void keysAndValuesOfEverySizeComeBackWhole() {
        Item read = new Item();
        for (int keyLength : new int[] {0, 1, 7, 8, 9, 250, 2_000, 40_000}) {
            Key key = Key.of(noise(keyLength, keyLength));
            for (int length = 0; length <= 500_000; length += 1 + length / 7) {
                store.put(key, Item.of(noise(length, length)));
                assertThat(store.get(key, read)).isTrue();
                assertThat(read.toByteArray()).isEqualTo(noise(length, length));
            }
        }
    }

    @Test
    void addNeedsAnAbsentKeyAndReplaceAPresentOne() {
        Item replaced = new Item();

        assertThat(store.put(key("k"), item("1"), Mode.REPLACE, ANY_VERSION, null))
                .isEqualTo(Outcome.NOT_FOUND);
        assertThat(store.put(key("k"), item("2"), Mode.ADD, ANY_VERSION, null)).isEqualTo(Outcome.CREATED);
        assertThat(store.put(key("k"), item("3"), Mode.ADD, ANY_VERSION, null)).isEqualTo(Outcome.EXISTS);
        assertThat(store.put(key("k"), item("4"), Mode.REPLACE, ANY_VERSION, replaced))
                .isEqualTo(Outcome.UPDATED);

        assertThat(text(replaced)).isEqualTo("2");
        assertThat(get(store, "k")).isEqualTo("4");
    }

    @Test
    void aWriteWithAnOldVersionChangesNothing() {
        Item first = item("1");
        Item second = item("2");
        store.put(key("k"), first);

        assertThat(store.put(key("k"), second, Mode.SET, first.version(), null)).isEqualTo(Outcome.UPDATED);
        assertThat(store.put(key("k"), item("3"), Mode.SET, first.version(), null))
                .isEqualTo(Outcome.EXISTS);
        assertThat(store.delete(key("k"), first.version(), null)).isEqualTo(Outcome.EXISTS);
        assertThat(store.touch(key("k"), first.version(), 0)).isEqualTo(Outcome.EXISTS);
        assertThat(get(store, "k")).isEqualTo("2");

        Item removed = new Item();
        assertThat(store.delete(key("k"), second.version(), removed)).isEqualTo(Outcome.DELETED);
        assertThat(text(removed)).isEqualTo("2");
        assertThat(store.put(key("k"), item("4"), Mode.SET, second.version(), null))
                .isEqualTo(Outcome.NOT_FOUND);
    }

    @Test
    void versionsRiseAcrossKeysAndAcrossAClear() {
        List<Long> versions = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            Item item = item("v");
            // The tag keeps the keys on one server, where a store has several.
            store.put(key("{tag}" + i % 40), item);
            versions.add(item.version());
            if (i == 50) {
                store.clear();
            }
        }
        assertThat(versions).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void noCallSeesAnItemAtItsDeadline() {
        IntStream.range(0, 7).forEach(i -> store.put(key(i), item("v", 100)));
        advance(99);
        assertThat(get(store, 0)).isEqualTo("v");
        advance(1);

        assertThat(get(store, 0)).isNull();
        assertThat(store.peek(key(1), null)).isFalse();
        assertThat(store.touch(key(2), ANY_VERSION, 100)).isEqualTo(Outcome.NOT_FOUND);
        assertThat(store.delete(key(3))).isEqualTo(Outcome.NOT_FOUND);
        assertThat(store.put(key(4), item("w"), Mode.REPLACE, ANY_VERSION, null))
                .isEqualTo(Outcome.NOT_FOUND);
        try (Lease lease = store.lock(key(5), null)) {
            assertThat(lease.found()).isFalse();
        }
        assertThat(keys()).isEmpty();
    }

    @Test
    void anUpdateMayKeepTheDeadline() {
        Item item = item("v");
        item.ttl(100, Item.KEEP_TTL);
        store.put(key("k"), item);
        advance(60);
        store.put(key("k"), item);
        advance(39);
        assertThat(get(store, "k")).isEqualTo("v");
        advance(1);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void aTouchKeepsTheVersionAndStopsAtTheLifespan() {
        Item item = item("v", 100);
        item.lifespan(150);
        store.put(key("k"), item);
        advance(90);
        assertThat(store.touch(key("k"), item.version(), 100)).isEqualTo(Outcome.UPDATED);

        Item read = new Item();
        assertThat(store.get(key("k"), read)).isTrue();
        assertThat(read.ttl()).isEqualTo(60);
        assertThat(read.version()).isEqualTo(item.version());
    }

    @Test
    void anItemThatIsDeadOnArrivalStillReplacesTheOldOne() {
        store.put(key("k"), item("old"));
        assertThat(store.put(key("k"), item("new", 0))).isEqualTo(Outcome.UPDATED);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void whatIsOverALimitIsRefused() {
        store.put(key("k"), item("old"));
        assertThat(store.put(key("k"), Item.of(new byte[store.maxValueSize() + 1])))
                .isEqualTo(Outcome.TOO_LARGE);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> store.put(Key.of(new byte[Key.MAX_LENGTH + 1]), item("")));
        assertThat(get(store, "k")).isEqualTo("old");
        assertThat(store.put(key("k"), Item.of(new byte[store.maxValueSize()]))).isEqualTo(Outcome.UPDATED);
    }

    @Test
    void getAllReportsEachKeyAtItsPosition() {
        store.put(key("b"), item("2"));
        List<Item> items = List.of(new Item(), new Item(), new Item());
        assertThat(store.getAll(List.of(key("a"), key("b"), key("c")), items)).containsExactly(false, true, false);
        assertThat(text(items.get(1))).isEqualTo("2");
    }

    @Test
    void aCursorMeetsEachSteadyKeyOnceWhileOthersComeAndGo() {
        IntStream.range(0, 2_000).forEach(i -> store.put(key("steady" + i), item("v")));
        List<String> met = new ArrayList<>();
        Cursor cursor = store.scan();
        Key key = new Key();
        for (int step = 0; cursor.next(key, new Item()); step++) {
            met.add(text(key));
            for (int i = 0; i < 10; i++) {
                if (step < 1_000) {
                    store.put(key(10 * step + i), item("v"));
                } else if (step < 2_000) {
                    store.delete(key(10 * (step - 1_000) + i));
                }
            }
        }
        assertThat(met)
                .doesNotHaveDuplicates()
                .filteredOn(name -> name.startsWith("steady"))
                .hasSize(2_000);
    }

    @Test
    void aClearLeavesOtherStoresAlone() {
        try (Store other = open()) {
            store.put(key("k"), item("mine"));
            other.put(key("k"), item("theirs"));
            store.clear();
            assertThat(get(store, "k")).isNull();
            assertThat(get(other, "k")).isEqualTo("theirs");
        }
    }

    @Test
    void noUpdateUnderALeaseIsLost() {
        store.put(key("n"), item("0"));
        inParallel(4, thread -> {
            for (int i = 0; i < 1_000; i++) {
                Item seen = new Item();
                try (Lease lease = store.lock(key("n"), seen)) {
                    lease.put(item(Integer.toString(Integer.parseInt(text(seen)) + 1)));
                }
            }
        });
        assertThat(get(store, "n")).isEqualTo("4000");
    }

    @Test
    void noIncrementIsLostAndTheNumberKeepsItsDeadline() {
        assertThat(store.increment(key("n"), 1, counter(7), Mode.REPLACE)).isEqualTo(Outcome.NOT_FOUND);
        Item first = counter(7);
        first.ttl(3_600_000);
        assertThat(store.increment(key("n"), -1, first, Mode.SET)).isEqualTo(Outcome.CREATED);
        assertThat(first.number()).isEqualTo(-1);
        inParallel(4, thread -> {
            for (int i = 0; i < 100; i++) {
                assertThat(store.increment(key("n"), 2, counter(7), Mode.SET)).isEqualTo(Outcome.UPDATED);
            }
        });
        store.put(key("text"), item("12345678"));
        assertThat(store.increment(key("text"), 1, counter(7), Mode.SET)).isEqualTo(Outcome.EXISTS);
        assertThat(get(store, "text")).isEqualTo("12345678");

        Item read = new Item();
        assertThat(store.get(key("n"), read)).isTrue();
        assertThat(read.isNumber(7)).isTrue();
        assertThat(read.number()).isEqualTo(799);
        assertThat(read.ttl()).isBetween(3_000_000L, 3_600_000L);
    }

    private static Item counter(int flags) {
        Item counter = new Item();
        counter.flags(flags);
        return counter;
    }

    @Test
    void aConditionalWriteWaitsForTheLeaseAndAReadDoesNot() {
        CompletableFuture<Outcome> add;
        try (Lease lease = store.lock(key("k"), null)) {
            add = untilParked(() -> store.put(key("k"), item("added"), Mode.ADD, ANY_VERSION, null));
            assertThat(untilParked(() -> store.peek(key("k"), null)).join()).isFalse();
            assertThat(untilParked(() -> store.tryLock(key("k"), null)).join()).isNull();
            assertThat(add).isNotDone();
            lease.put(item("loaded"));
        }
        assertThat(add.join()).isEqualTo(Outcome.EXISTS);
        assertThat(get(store, "k")).isEqualTo("loaded");
    }

    @Test
    void aBlindWriteBeatsTheHolderOfALease() {
        assertThat(afterRace(store -> store.put(key("k"), item("blind")))).isEqualTo("blind");
        assertThat(afterRace(store -> store.delete(key("k")))).isNull();
        assertThat(afterRace(store -> store.delete(key("k"))))
                .as("of an absent key")
                .isNull();
        assertThat(afterRace(Store::clear)).isNull();
        assertThat(afterRace(store -> store.delete(key("other")))).isEqualTo("slow");
    }

    private String afterRace(Consumer<Store> blindWrite) {
        try (Lease lease = store.lock(key("k"), null)) {
            inParallel(1, thread -> blindWrite.accept(store));
            assertThat(lease.put(item("slow")).applied()).isTrue();
        }
        return get(store, "k");
    }

    @Test
    void aThreadCannotWaitForItself() {
        try (Lease lease = store.lock(key("k"), null)) {
            assertThatIllegalStateException().isThrownBy(() -> store.lock(key("k"), null));
            assertThatIllegalStateException().isThrownBy(() -> store.put(key("k"), item("inner")));
            assertThat(lease.put(item("outer"))).isEqualTo(Outcome.CREATED);
        }
        assertThat(get(store, "k")).isEqualTo("outer");
        assertThat(store.put(key("k"), item("next"), Mode.REPLACE, ANY_VERSION, null))
                .isEqualTo(Outcome.UPDATED);
    }

    @Test
    void aClosedStoreRefusesCalls() {
        store.put(key("k"), item("v"));
        store.close();
        assertThatIllegalStateException().isThrownBy(() -> get(store, "k"));
        assertThatIllegalStateException().isThrownBy(() -> store.put(key("k"), item("v")));
        assertThatIllegalStateException().isThrownBy(() -> store.lock(key("k"), null));
    }

    private List<String> keys() {
        List<String> keys = new ArrayList<>();
        Key key = new Key();
        for (Cursor cursor = store.scan(); cursor.next(key, new Item()); ) {
            keys.add(text(key));
        }
        return keys;
    }
}
