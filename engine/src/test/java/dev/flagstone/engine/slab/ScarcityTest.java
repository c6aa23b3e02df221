package dev.flagstone.engine.slab;

import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.fail;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is given up, and what is refused, when room is hard to make. */
class ScarcityTest {
    private static final int MIB = 1 << 20;

    private final Thread tester = Thread.currentThread();
    private final AtomicLong nanos = new AtomicLong();
    private final AtomicInteger readingsUntilFailure = new AtomicInteger(-1);
    private final SlabMemory memory =
            SlabMemory.builder(4 * MIB).shards(4).seed(1).clock(this::now).build();

    @AfterEach
    void close() {
        memory.close();
        assertThat(memory.used()).isZero();
    }

    @Test
    void aValueThatCannotFitBesideAnIndexCostsNoOtherItem() {
        Store pinned = open(Eviction.NONE);
        Store store = open(Eviction.LRU);
        fill(pinned, 50_000, new Item());
        fill(store, 1_000, item("v"));
        int free = (int) (memory.limit() - memory.used());
        assertThat(store.put(key("large"), Item.of(new byte[free + 300_000]))).isEqualTo(Outcome.FULL);
        assertThat(store.usage().entries()).isEqualTo(1_000);
    }

    @Test
    void aStoreThatSharesItsLastPagesWithPinnedItemsTakesEveryPut() {
        Store pinned = open(Eviction.NONE);
        Store store = open(Eviction.LRU);
        Item item = Item.of(new byte[100]);
        fill(store, 200, item);
        for (int i = 0; i < 40_000; i++) {
            pinned.put(key(i), item);
        }
        for (int i = 0; i < 100; i++) {
            pinned.delete(key(100 * i));
        }
        fill(store, 5_000, item);
        Structure.validate(memory, pinned, store);
    }

    @Test
    void oneDeadItemUnderALeaseKeepsNoOtherFromBeingReclaimed() {
        Store other = open(Eviction.LRU);
        Store store = memory.open(Eviction.NONE, 1, MIB);
        other.put(key("held"), item("v", 10));
        store.put(key("dying"), item("v".repeat(500), 20));
        try (Lease lease = other.lock(key("held"), null)) {
            assertThat(lease.found()).isTrue();
            nanos.addAndGet(10_000_000);
            memory.reclaimer.reapAll();
            nanos.addAndGet(10_000_000);
            assertThat(store.put(key("new"), item("v"))).isEqualTo(Outcome.CREATED);
        }
    }

    @Test
    void aFailureWhileRoomIsCollectedLosesNoMemory() {
        Store store = open(Eviction.LRU);
        fill(store, 5_000, item("v".repeat(1_000), 1_000));
        readingsUntilFailure.set(500);
        assertThatIllegalStateException().isThrownBy(() -> store.put(key("large"), Item.of(new byte[MIB])));
        Structure.validate(memory, store);
    }

    @Test
    void aChainMayTakeThreeChunksOfOneClass() {
        try (SlabMemory coarse = SlabMemory.builder(MIB).smallestItem(2_000).build()) {
            Store store = coarse.open(Eviction.NONE, Long.MAX_VALUE, MIB);
            fill(store, 6, new Item());
            assertThat(store.put(key("k"), Item.of(new byte[4_030]))).isEqualTo(Outcome.CREATED);
            Structure.validate(coarse, store);
        }
    }

    @Test
    void aStoreWithoutDeadlinesDoesNotWaitForTheDeadOfAnother() {
        Store dying = open(Eviction.LRU);
        Store store = memory.open(Eviction.LRU, 1, MIB);
        fill(dying, 10_000, item("v", 10));
        store.put(key("first"), item("v"));
        AtomicInteger reclaimedByWriter = new AtomicInteger();
        dying.onExpiry(new ExpiryListener() {
            @Override
            public boolean ready() {
                return true;
            }

            @Override
            public void expired(Key key, Item item) {
                reclaimedByWriter.addAndGet(Thread.currentThread() == tester ? 1 : 0);
            }
        });
        nanos.addAndGet(10_000_000);
        assertThat(store.put(key("second"), item("v"))).isEqualTo(Outcome.CREATED);
        assertThat(reclaimedByWriter).hasValue(0);
    }

    @ParameterizedTest
    @EnumSource(names = {"ADAPTIVE", "LRU"})
    void aSweepFindsAVictimThoughReadersKeepPaceWithIt(Eviction eviction) {
        Store store = memory.open(eviction, 100, MIB);
        fill(store, 10, item("v"));
        Table table = ((SlabStore) store).tables[0];
        for (int steps = 0; table.size() == 10; steps++) {
            assertThat(steps).isLessThan(1_000);
            for (int i = 0; i < 10; i++) {
                store.get(key(i), new Item());
            }
            table.shard.lock();
            table.shard.sweep.step(0);
            table.shard.unlock();
        }
        Structure.validate(memory, store);
    }

    @Test
    void aStoreThatLostAllItsItemsKeepsNoMemory() {
        Store idle = open(Eviction.ADAPTIVE);
        Store busy = open(Eviction.LRU);
        fill(idle, 1_000, item("v"));
        fill(busy, 20_000, Item.of(new byte[1_000]));
        busy.clear();
        assertThat(memory.used()).isZero();
        fill(idle, 1_000, item("v"));
        Structure.validate(memory, idle, busy);
    }

    @Test
    void aShardWithNothingToEvictDoesNotGoThroughItsTables() {
        Sweep sweep = new Sweep(() -> fail("Went through the tables"), () -> false);
        assertThat(sweep.step(0)).isFalse();
    }

    private long now() {
        if (Thread.currentThread() == tester && readingsUntilFailure.decrementAndGet() == 0) {
            throw new IllegalStateException("Stands for any failure");
        }
        return nanos.get();
    }

    private Store open(Eviction eviction) {
        return memory.open(eviction, Long.MAX_VALUE, Integer.MAX_VALUE);
    }

    private static void fill(Store store, int count, Item item) {
        for (int i = 0; i < count; i++) {
            assertThat(store.put(key(i), item).applied()).isTrue();
        }
    }
}
