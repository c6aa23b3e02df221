package dev.flagstone.engine.slab;

import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static dev.flagstone.engine.Fixtures.text;
import static dev.flagstone.engine.Store.ANY_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.slab.SlabMemory.Bookkeeping;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded random calls on three stores of one memory, each beside a map. A store that evicts may lose, and no more. */
class ModelTest {
    private record Entry(long seed, int length, int flags, Object reference, long version, long deadline) {}

    private final AtomicLong millis = new AtomicLong();
    private SplittableRandom random;
    private int keys;
    private int largestValue;

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theStoresBehaveLikeMaps(int seed) {
        random = new SplittableRandom(seed);
        keys = 10 << random.nextInt(11);
        try (SlabMemory memory = SlabMemory.builder(256L << (10 + random.nextInt(6)))
                .growthFactor(1.01 + random.nextDouble())
                .shards(1 << random.nextInt(3))
                .seed(seed)
                .clock(() -> millis.get() * 1_000_000)
                .build()) {
            List<Twin> twins = Stream.of(Eviction.values())
                    .map(eviction -> new Twin(memory, eviction))
                    .toList();
            for (int phase = 0; phase < 5; phase++) {
                largestValue = 1 << random.nextInt(3, 16);
                for (int i = 0; i < 4_000; i++) {
                    twins.get(random.nextInt(twins.size())).step();
                }
                Structure.validate(
                        memory, twins.stream().map(twin -> twin.store).toArray(Store[]::new));
                twins.forEach(Twin::compareAll);
            }
            twins.forEach(twin -> twin.store.close());
            assertThat(memory.used()).isZero();
        }
    }

    private final class Twin {
        final Store store;
        final Map<String, Entry> model = new HashMap<>();
        long evictionsSeen;
        long lost;

        Twin(SlabMemory memory, Eviction eviction) {
            store = memory.open(
                    eviction,
                    random.nextBoolean() ? Long.MAX_VALUE : random.nextInt(1, 3_000),
                    1 << 16,
                    random.nextBoolean() ? Bookkeeping.FULL : Bookkeeping.LEAN);
        }

        void step() {
            int number = random.nextInt(keys);
            String name = number + (number % 50 == 7 ? "x".repeat(3_000) : "");
            Entry old = read(name);
            int choice = random.nextInt(1_000);
            if (choice < 600) {
                put(name, old);
            } else if (choice < 700) {
                assertThat(store.delete(key(name))).isEqualTo(old == null ? Outcome.NOT_FOUND : Outcome.DELETED);
                model.remove(name);
            } else if (choice < 780) {
                long ttl = random.nextInt(200);
                assertThat(store.touch(key(name), ANY_VERSION, ttl).applied()).isEqualTo(old != null);
                model.computeIfPresent(
                        name,
                        (unused, e) ->
                                new Entry(e.seed, e.length, e.flags, e.reference, e.version, millis.get() + ttl));
            } else if (choice < 820) {
                millis.addAndGet(random.nextInt(5));
            } else if (choice == 999 && random.nextInt(5) == 0) {
                store.clear();
                model.clear();
            }
        }

        void put(String name, Entry old) {
            long seed = random.nextLong();
            Item item = Item.of(noise(seed, random.nextInt(largestValue)));
            item.flags(random.nextBoolean() ? 0 : random.nextInt());
            item.reference(random.nextInt(10) == 0 ? new Object() : null);
            long ttl = random.nextBoolean() ? Item.FOREVER : random.nextInt(500);
            item.ttl(ttl, random.nextInt(4) == 0 ? Item.KEEP_TTL : ttl);
            Mode mode = random.nextBoolean() ? Mode.SET : random.nextBoolean() ? Mode.ADD : Mode.REPLACE;
            Outcome outcome;
            if (mode == Mode.SET && random.nextInt(5) == 0) {
                try (Lease lease = store.lock(key(name), null)) {
                    outcome = lease.put(item);
                }
            } else {
                outcome = store.put(key(name), item, mode, ANY_VERSION, null);
            }
            if (old != null && (outcome == Outcome.CREATED || outcome == Outcome.NOT_FOUND)) {
                lose(name);
                old = null;
            }
            if (mode == (old == null ? Mode.REPLACE : Mode.ADD)) {
                assertThat(outcome).isEqualTo(old == null ? Outcome.NOT_FOUND : Outcome.EXISTS);
            } else if (outcome != Outcome.FULL) {
                assertThat(outcome).isEqualTo(old == null ? Outcome.CREATED : Outcome.UPDATED);
                assertThat(item.version()).isGreaterThan(old == null ? 0 : old.version);
                long deadline = old != null && item.updateTtl() == Item.KEEP_TTL
                        ? old.deadline
                        : ttl == Item.FOREVER ? ttl : millis.get() + ttl;
                model.put(
                        name, new Entry(seed, item.length(), item.flags(), item.reference(), item.version(), deadline));
            }
        }

        /** Returns the key's entry once store and model agree on it. */
        Entry read(String name) {
            model.computeIfPresent(name, (unused, entry) -> entry.deadline > millis.get() ? entry : null);
            Entry entry = model.get(name);
            Item item = new Item();
            if (!(random.nextBoolean() ? store.get(key(name), item) : store.peek(key(name), item))) {
                if (entry != null) {
                    lose(name);
                }
                return null;
            }
            long deadline = item.ttl() == Item.FOREVER ? Item.FOREVER : millis.get() + item.ttl();
            assertThat(entry).as("the model's entry").isNotNull();
            assertThat(new Entry(entry.seed, item.length(), item.flags(), item.reference(), item.version(), deadline))
                    .isEqualTo(entry);
            assertThat(item.toByteArray()).isEqualTo(noise(entry.seed, entry.length));
            return entry;
        }

        void lose(String name) {
            model.remove(name);
            if (++lost > evictionsSeen) {
                evictionsSeen = store.usage().evictions();
                assertThat(lost).as("live items gone").isLessThanOrEqualTo(evictionsSeen);
            }
        }

        void compareAll() {
            List.copyOf(model.keySet()).forEach(this::read);
            Set<String> met = new HashSet<>();
            Key key = new Key();
            for (Cursor cursor = store.scan(); cursor.next(key, new Item()); ) {
                assertThat(met.add(text(key))).isTrue();
            }
            assertThat(met).isEqualTo(model.keySet());
            if (((SlabStore) store).tables[0].policy() == null) {
                assertThat(store.usage().evictions()).isZero();
            }
        }
    }
}
