package dev.flagstone.engine.slab;

import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** More threads than cores, so that readers are also stopped in the middle of a copy. */
class StressTest {
    private static final int THREADS = 6;

    private final LongAdder hits = new LongAdder();

    @ParameterizedTest
    @CsvSource({"ADAPTIVE, 40000", "LRU, 40000", "ADAPTIVE, 16"})
    void noReadIsTornOrAnotherKeysWhileItemsAreEvictedAndMoved(Eviction eviction, int keys) {
        AtomicLong nanos = new AtomicLong();
        try (SlabMemory memory =
                SlabMemory.builder(4 << 20).shards(4).clock(nanos::get).build()) {
            Store[] stores = {
                memory.open(eviction, Long.MAX_VALUE, 1 << 20),
                memory.open(eviction, 2_500, 1 << 20, SlabMemory.Bookkeeping.LEAN)
            };
            inParallel(THREADS, thread -> {
                SplittableRandom random = new SplittableRandom(thread);
                Item item = new Item();
                for (int i = 0; i < 300_000; i++) {
                    int which = random.nextInt(stores.length);
                    int key = random.nextInt(1 + random.nextInt(keys));
                    int choice = random.nextInt(100_000);
                    if (choice < 60_000) {
                        if (stores[which].get(key(key), item)) {
                            check(item, 2 * key + which);
                        }
                    } else if (choice < 95_000) {
                        // The sizes shift, so that pages change class and the index grows and shrinks.
                        fill(item, 2 * key + which, random.nextInt(16 << (i / 15_000 % 5 * 3)) / 2, random);
                        assertThat(stores[which].put(key(key), item).applied()).isTrue();
                    } else if (choice < 99_000) {
                        stores[which].delete(key(key));
                    } else if (choice < 99_999) {
                        nanos.addAndGet(100_000);
                    } else {
                        stores[which].clear();
                    }
                }
            });
            Structure.validate(memory, stores);
            assertThat(hits.sum()).isGreaterThan(10_000);
            assertThat(stores[0].usage().evictions() > 0).isEqualTo(keys > 16);
        }
    }

    @Test
    void aKeyThatIsAlwaysThereIsNeverMissed() {
        try (SlabMemory memory = SlabMemory.builder(32 << 20).shards(1).build()) {
            Store store = memory.open(Eviction.NONE, Long.MAX_VALUE, 1 << 20);
            for (int key = 0; key < 64; key++) {
                store.put(key("steady" + key), item("0"));
            }
            AtomicLong increments = new AtomicLong();
            inParallel(THREADS, thread -> {
                SplittableRandom random = new SplittableRandom(thread);
                Item item = new Item();
                for (int i = 0; i < 200_000; i++) {
                    String steady = "steady" + random.nextInt(64);
                    assertThat(store.get(key(steady), item)).isTrue();
                    if (thread % 2 == 0) {
                        String passing = thread + "-" + i % 20_000;
                        Outcome outcome =
                                i / 20_000 % 2 == 0 ? store.put(key(passing), item) : store.delete(key(passing));
                        assertThat(outcome.applied()).isTrue();
                    } else if (i % 4 == 0) {
                        try (Lease lease = store.lock(key(steady), item)) {
                            lease.put(item(Long.parseLong(text(item).trim()) + 1 + " ".repeat(random.nextInt(40))));
                            increments.incrementAndGet();
                        }
                    }
                }
            });
            long sum = 0;
            for (int key = 0; key < 64; key++) {
                sum += Long.parseLong(get(store, "steady" + key).trim());
            }
            assertThat(sum).isEqualTo(increments.get());
            Structure.validate(memory, store);
        }
    }

    @Test
    void writersOfHalfTheMemoryEachNeverStarveEachOther() {
        try (SlabMemory memory = SlabMemory.builder(4 << 20).shards(4).build()) {
            Store store = memory.open(Eviction.LRU, Long.MAX_VALUE, Integer.MAX_VALUE);
            inParallel(4, thread -> {
                Item item = Item.of(new byte[thread % 2 == 0 ? store.maxValueSize() : 100]);
                for (int i = 0; i < (thread % 2 == 0 ? 300 : 200_000); i++) {
                    assertThat(store.put(key(thread + "-" + i % 5_000), item).applied())
                            .isTrue();
                }
            });
            Structure.validate(memory, store);
        }
    }

    /** Every byte is the same, and the flags say which, how many, and whose. */
    private static void fill(Item item, int owner, int length, SplittableRandom random) {
        byte filler = (byte) random.nextInt();
        Arrays.fill(item.resize(length + 1), 0, length + 1, filler);
        item.flags(seal(owner, length + 1, filler));
        item.ttl(random.nextBoolean() ? Item.FOREVER : random.nextInt(1, 100));
    }

    private void check(Item item, int owner) {
        byte[] bytes = item.array();
        int length = item.length();
        if (item.flags() != seal(owner, length, bytes[0]) || !Arrays.equals(bytes, 0, length - 1, bytes, 1, length)) {
            throw new AssertionError("A torn or foreign value of " + length + " bytes under key " + owner);
        }
        hits.increment();
    }

    private static int seal(int owner, int length, byte filler) {
        return (owner * 1_000_003 + length) * 257 + filler;
    }
}
