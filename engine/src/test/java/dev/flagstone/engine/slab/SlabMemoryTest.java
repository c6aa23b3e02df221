package dev.flagstone.engine.slab;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SlabMemoryTest {
    private static final int MIB = 1 << 20;

    private final AtomicLong nanos = new AtomicLong();
    private final SlabMemory memory =
            SlabMemory.builder(16 * MIB).shards(2).seed(1).clock(nanos::get).build();

    @AfterEach
    void close() {
        memory.close();
        assertThat(memory.used()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"ADAPTIVE", "LRU"})
    void theBoundHoldsAndNearlyAllOfItIsUsedAsSizesShift(Eviction eviction) {
        Store store = open(eviction);
        for (int length : new int[] {100, 1_000, 8, 100_000, 300}) {
            for (int i = 0; i < 3 * 16 * MIB / (length + 60); i++) {
                store.put(key(length + "-" + i), Item.of(new byte[length]));
                if (memory.used() > memory.limit()) {
                    throw new AssertionError("Over the limit");
                }
            }
            Structure.validate(memory, store);
            assertThat(store.usage().bytes()).isGreaterThan(16L * MIB * 7 / 10);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ADAPTIVE", "LRU"})
    void aBusyStoreTakesMemoryFromAnIdleOneAndLeavesWhatIsRead(Eviction eviction) {
        Store idle = open(eviction);
        Store read = open(eviction);
        Store busy = open(eviction);
        fill(idle, 12_000, 1_000);
        fill(read, 1_000, 1_000);
        for (int i = 0; i < 400_000; i++) {
            busy.put(key(i), Item.of(new byte[100]));
            read.get(key(i % 1_000), new Item());
        }
        assertThat(idle.usage().entries()).isZero();
        assertThat(read.usage().entries()).isEqualTo(1_000);
        Structure.validate(memory, idle, read, busy);
    }

    @Test
    void withoutEvictionAFullStoreRefusesAndLosesNothing() {
        Store store = open(Eviction.NONE);
        int count = 0;
        while (store.put(key(count), Item.of(noise(count, 500))) == Outcome.CREATED) {
            count++;
        }
        assertThat(count).isGreaterThan(16 * MIB / 600);
        assertThat(store.put(key(0), Item.of(new byte[100_000]))).isEqualTo(Outcome.FULL);
        Item item = new Item();
        for (int i = 0; i < count; i++) {
            assertThat(store.get(key(i), item)).isTrue();
            assertThat(item.toByteArray()).isEqualTo(noise(i, 500));
        }
        IntStream.range(0, count / 10).forEach(i -> store.delete(key(10 * i)));
        assertThat(store.put(key(0), Item.of(new byte[100_000]))).isEqualTo(Outcome.CREATED);
    }

    @Test
    void aValueThatCannotFitCostsNoOtherItem() {
        Store pinned = open(Eviction.NONE);
        Store store = open(Eviction.LRU);
        fill(pinned, 12_000, 1_000);
        fill(store, 1_000, 1_000);
        assertThat(store.put(key("large"), Item.of(new byte[6 * MIB]))).isEqualTo(Outcome.FULL);
        assertThat(store.usage().entries()).isEqualTo(1_000);
    }

    @Test
    void aMemoryFullOfSmallItemsTakesALargeOneAtAFairPrice() {
        Store store = open(Eviction.LRU);
        fill(store, 400_000, 8);
        long before = store.usage().bytes();
        long entries = store.usage().entries();
        assertThat(store.put(key("large"), Item.of(new byte[900_000]))).isEqualTo(Outcome.CREATED);
        assertThat((entries - store.usage().entries()) * (before / entries)).isBetween(800_000L, 1_000_000L);
    }

    @ParameterizedTest
    @EnumSource
    void noLiveItemGoesWhileDeadOnesHoldTheMemory(Eviction eviction) {
        Store store = open(eviction);
        Store dying = open(eviction);
        fill(store, 2_000, 1_000);
        Item brief = Item.of(new byte[100]);
        brief.ttl(10);
        IntStream.range(0, 70_000).forEach(i -> dying.put(key(i), brief));
        nanos.addAndGet(10_000_000);
        fill(store, 13_000, 1_000);
        assertThat(store.usage().entries()).isEqualTo(13_000);
    }

    @ParameterizedTest
    @EnumSource(names = {"ADAPTIVE", "LRU"})
    void maxEntriesIsExactAndThePutIsAlwaysStored(Eviction eviction) {
        for (int maxEntries : new int[] {1, 2, 100, 5_000}) {
            Store store = memory.open(eviction, maxEntries, MIB);
            for (int i = 0; i < 20_000; i++) {
                store.put(key(i), Item.of(new byte[8]));
                assertThat(store.peek(key(i), null)).isTrue();
            }
            assertThat(store.usage().entries()).isEqualTo(maxEntries);
        }
    }

    @Test
    void aScanDoesNotFlushWhatAnAdaptiveStoreUsesOften() {
        Store store = memory.open(Eviction.ADAPTIVE, 1_000, MIB);
        Item item = new Item();
        int hits = 0;
        for (int round = 0; round < 30; round++) {
            hits = 0;
            for (int i = 0; i < 3_500; i++) {
                Key key = key(i < 500 ? "hot" + i : round + "-" + i);
                if (store.get(key, item)) {
                    hits++;
                } else {
                    store.put(key, Item.of(new byte[8]));
                }
            }
        }
        assertThat(hits).isGreaterThan(450);
    }

    @Test
    void aLowerLimitIsMetAtOnceAndAHigherOneIsUsed() {
        Store store = open(Eviction.LRU);
        fill(store, 20_000, 1_000);
        memory.resize(4 * MIB);
        assertThat(memory.used()).isBetween(3L * MIB, 4L * MIB);
        memory.resize(32 * MIB);
        fill(store, 25_000, 1_000);
        assertThat(store.usage().entries()).isEqualTo(25_000);
        assertThat(memory.sizeClasses().stream()
                        .mapToLong(SlabMemory.ClassUsage::items)
                        .sum())
                .isEqualTo(25_000);
    }

    @Test
    void aStoreThatIsEmptiedThroughItsCursorGivesItsIndexBack() {
        Store store = open(Eviction.ADAPTIVE);
        fill(store, 200_000, 8);
        Key key = new Key();
        for (Cursor cursor = store.scan(); cursor.next(key, new Item()); ) {
            store.delete(key);
        }
        assertThat(memory.used()).isLessThan(2_000);
    }

    @ParameterizedTest
    @EnumSource
    void aStoreThatHasItsPagesToItselfIsClearedWhole(Eviction eviction) {
        Store store = open(eviction);
        for (int i = 0; i < 3_000; i++) {
            Item item = Item.of(new byte[2 * i]);
            item.ttl(1_000 + i);
            store.put(key(i), item);
        }
        IntStream.range(0, 1_000).forEach(i -> store.delete(key(3 * i)));
        store.clear();
        assertThat(memory.used()).isZero();
        assertThat(memory.sizeClasses())
                .allMatch(each -> each.pages() == 0 && each.usedChunks() == 0 && each.items() == 0);
        assertThat(memory.shards)
                .allMatch(shard -> shard.deadlines.earliest() == Clock.NEVER && shard.pinnedBytes == 0);
        fill(store, 3_000, 3_000);
        Structure.validate(memory, store);
    }

    @Test
    void anIndexStaysAsItIsWhileItsSizeDoes() {
        try (SlabMemory roomy = SlabMemory.builder(1L << 30).shards(1).build()) {
            Store store = roomy.open(Eviction.LRU, Long.MAX_VALUE, MIB);
            Index index = ((SlabStore) store).tables[0].index;
            for (int i = 0; i < 20_000; i++) {
                store.put(key(i), new Item());
                int homes = index.homes();
                store.delete(key(i));
                assertThat(index.homes()).isEqualTo(homes);
                store.put(key(i), new Item());
                assertThat(index.homes()).isEqualTo(homes);
            }
        }
    }

    @Test
    void anObjectIsLetGoWithItsItem() {
        Store store = open(Eviction.LRU);
        Item item = new Item();
        item.reference(new Object());
        WeakReference<Object> reference = new WeakReference<>(item.reference());
        store.put(key("kept"), new Item());
        store.put(key("gone"), item);
        item.reference(null);
        store.delete(key("gone"));
        await(() -> {
            System.gc();
            return reference.get() == null;
        });
    }

    @Test
    void closingFreesThePagesForTheNextMemoryAndEndsTheThread() {
        fill(open(Eviction.LRU), 20_000, 1_000);
        memory.close();
        long footprint = OffHeap.footprint();
        for (int i = 0; i < 40; i++) {
            try (SlabMemory next = SlabMemory.builder(15 * MIB).build()) {
                fill(next.open(Eviction.LRU, Long.MAX_VALUE, MIB), 200, 100_000);
            }
        }
        assertThat(OffHeap.footprint()).isEqualTo(footprint);
        await(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("flagstone")));
    }

    @Test
    void aStorePastFourGibibytesWorksBesideASmallHeap() {
        int count = 4_300;
        try (SlabMemory large = SlabMemory.builder(4_400L * MIB).build()) {
            Store store = large.open(Eviction.NONE, Long.MAX_VALUE, MIB);
            Item item = Item.of(noise(0, MIB));
            for (int i = 0; i < count; i++) {
                assertThat(store.put(key(i), numbered(item, i))).isEqualTo(Outcome.CREATED);
            }
            assertThat(large.used()).isGreaterThan(4L << 30);
            Item read = new Item();
            for (int i = 0; i < count; i++) {
                assertThat(store.get(key(i), read)).isTrue();
                assertThat(ByteBuffer.wrap(read.array(), 0, read.length()))
                        .isEqualTo(ByteBuffer.wrap(numbered(item, i).array(), 0, MIB));
            }
        }
    }

    /** Puts the number in each page's worth of the value. */
    private static Item numbered(Item item, int number) {
        for (int at = 0; at < item.length(); at += Page.SIZE / 2) {
            ByteBuffer.wrap(item.array()).putInt(at, number);
        }
        return item;
    }

    private Store open(Eviction eviction) {
        return memory.open(eviction, Long.MAX_VALUE, Integer.MAX_VALUE);
    }

    private static void fill(Store store, int count, int length) {
        Item item = Item.of(new byte[length]);
        for (int i = 0; i < count; i++) {
            assertThat(store.put(key(i), item).applied()).isTrue();
        }
    }
}
