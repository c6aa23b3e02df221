package dev.flagstone.engine.slab;

import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each test repeats one narrow meeting of two threads, which a broad stress seldom brings about. */
class RaceTest {
    private static final int MIB = 1 << 20;

    private final SlabMemory memory = SlabMemory.builder(4 * MIB).shards(2).build();

    @AfterEach
    void close() {
        memory.close();
    }

    @Test
    void anItemKeepsItsObjectsWhileCompactionMovesIt() {
        Store store = memory.open(Eviction.NONE, 100, MIB);
        Key steady = key("hash");
        steady.asObject(null);
        steady.reference("key");
        Item small = new Item();
        Item eighthOfAPage = Item.of(new byte[2_000]);
        for (int i = 0; i < 8; i++) {
            store.put(key(i), eighthOfAPage);
        }
        store.put(steady, small);
        race(
                100_000,
                round -> {
                    store.put(steady, eighthOfAPage);
                    store.delete(key(0));
                    store.put(steady, small);
                    store.put(key(0), eighthOfAPage);
                },
                () -> {
                    if (!store.peek(steady, null)) {
                        throw new AssertionError("Missed a key that was never removed");
                    }
                });
        Structure.validate(memory, store);
    }

    @Test
    void anIndexGrowsSafelyWhileMemoryTurnsScarceAndPlentiful() {
        Store ballast = memory.open(Eviction.NONE, Long.MAX_VALUE, MIB);
        ballast.put(key("ballast"), Item.of(new byte[MIB]));
        Store store = memory.open(Eviction.ADAPTIVE, 1_000, MIB);
        Item item = new Item();
        race(
                5_000,
                round -> {
                    store.clear();
                    for (int i = 0; i < 64; i++) {
                        store.put(key(i), item);
                    }
                    assertThat(store.usage().entries()).isEqualTo(64);
                    assertThat(store.peek(key(0), null)).isTrue();
                },
                () -> memory.resize(memory.limit() == 3 * MIB ? 64 * MIB : 3 * MIB));
        Structure.validate(memory, ballast, store);
    }

    private static void race(int rounds, IntConsumer round, Runnable meanwhile) {
        AtomicBoolean over = new AtomicBoolean();
        inParallel(2, thread -> {
            try {
                for (int i = 0; !over.get() && (thread == 1 || i < rounds); i++) {
                    if (thread == 0) {
                        round.accept(i);
                    } else {
                        meanwhile.run();
                    }
                }
            } finally {
                over.set(true);
            }
        });
    }
}
