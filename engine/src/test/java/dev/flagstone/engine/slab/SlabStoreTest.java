package dev.flagstone.engine.slab;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.text;
import static dev.flagstone.engine.Fixtures.untilParked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.StoreContract;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SlabStoreTest extends StoreContract {
    private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 50_000_000);
    private final SlabMemory memory =
            SlabMemory.builder(64 << 20).clock(nanos::get).build();
    private final List<String> expired = new CopyOnWriteArrayList<>();
    private final AtomicBoolean ready = new AtomicBoolean(true);

    @Override
    protected Store open() {
        return memory.open(Eviction.ADAPTIVE, Long.MAX_VALUE, 1 << 20);
    }

    @Override
    protected void advance(long millis) {
        nanos.addAndGet(millis * 1_000_000);
    }

    @AfterEach
    void validate() {
        Structure.validate(memory, store);
        memory.close();
    }

    @Test
    void anIdleStoreTellsOfEachExpiryOnce() {
        listen();
        store.put(key("short"), item("1", 10));
        store.put(key("long"), item("2", 20));
        advance(10);
        await(() -> !expired.isEmpty());
        assertThat(get(store, "short")).isNull();
        assertThat(expired).containsExactly("short=1");
        assertThat(store.usage().entries()).isEqualTo(1);
    }

    @Test
    void deadItemsStayWhileTheListenerIsBehind() {
        listen();
        ready.set(false);
        store.put(key("k"), item("v", 10));
        advance(10);
        memory.reclaimer.reapAll();
        assertThat(get(store, "k")).isNull();
        assertThat(expired).isEmpty();

        ready.set(true);
        advance(Shard.POSTPONE_MILLIS);
        await(() -> expired.contains("k=v"));
    }

    @Test
    void anItemDoesNotExpireUnderItsLease() {
        listen();
        store.put(key("k"), item("old", 10));
        try (Lease lease = store.lock(key("k"), null)) {
            advance(10);
            memory.reclaimer.reapAll();
            assertThat(get(store, "k")).isNull();
            assertThat(lease.put(item("new", 10))).isEqualTo(Outcome.UPDATED);
        }
        assertThat(expired).isEmpty();
        assertThat(get(store, "k")).isEqualTo("new");
    }

    @Test
    void ofTwoThreadsThatWaitForEachOtherOneIsTold() {
        CompletableFuture<Outcome> other;
        try (Lease mine = store.lock(key("a"), null)) {
            other = untilParked(() -> {
                try (Lease first = store.lock(key("b"), null);
                        Lease second = store.lock(key("a"), null)) {
                    return second.found() ? first.put(item("after")) : Outcome.NOT_FOUND;
                }
            });
            assertThatIllegalStateException()
                    .isThrownBy(() -> store.lock(key("b"), null))
                    .withMessageContaining("Deadlock");
            mine.put(item("v"));
        }
        assertThat(other.join()).isEqualTo(Outcome.CREATED);
    }

    @Test
    void leasesThatNestUntilTheStackOverflowsLeaveNothingLocked() {
        for (int i = 0; i < 24; i++) {
            int frames = i;
            CompletableFuture<Outcome> run = new CompletableFuture<>();
            Runnable overflow = () -> {
                assertThatExceptionOfType(StackOverflowError.class).isThrownBy(() -> nest(-frames));
                IntStream.range(0, 5_000).forEach(name -> store.delete(key(name)));
                run.complete(store.put(key("k"), item("v")));
            };
            Thread thread = new Thread(null, overflow, "overflow", 256 << 10);
            thread.setUncaughtExceptionHandler((failed, e) -> run.completeExceptionally(e));
            thread.setDaemon(true);
            thread.start();
            await(run::isDone);
            assertThat(run.join().applied()).isTrue();
        }
    }

    /** Below zero it only uses up stack, so that the overflow falls in another place each time. */
    @SuppressWarnings("InfiniteRecursion")
    private void nest(int level) {
        try (Lease lease = level < 0 ? null : store.lock(key(level), null)) {
            if (lease != null) {
                lease.put(item("v"));
            }
            nest(level + 1);
        }
    }

    @Test
    void aPeekTellsWhetherTheItemWasReadSinceItWasWritten() {
        Item written = item("v");
        written.annotated(true);
        Item read = new Item();
        store.put(key("k"), written);
        store.peek(key("k"), read);
        assertThat(List.of(read.wasRead(), read.annotated())).containsExactly(false, true);
        get(store, "k");
        store.peek(key("k"), read);
        assertThat(read.wasRead()).isTrue();
        store.put(key("k"), item("w"));
        store.peek(key("k"), read);
        assertThat(List.of(read.wasRead(), read.annotated())).containsExactly(false, false);
    }

    @Test
    void objectKeysThatMatchAreOneKey() {
        store.put(caseless("Alpha"), item("1"));
        store.put(caseless("Beta"), item("2"));
        assertThat(store.put(caseless("ALPHA"), item("3"))).isEqualTo(Outcome.UPDATED);

        Item read = new Item();
        assertThat(store.get(caseless("alpha"), read)).isTrue();
        assertThat(text(read)).isEqualTo("3");
        assertThat(store.delete(caseless("bETA"))).isEqualTo(Outcome.DELETED);
        assertThat(store.peek(caseless("Gamma"), null)).isFalse();
        assertThat(store.usage().entries()).isEqualTo(1);
    }

    @Test
    void matchingKeysShareOneLockEvenWhileAbsent() {
        List<String> spellings = List.of("count", "Count", "COUNT", "cOUNT");
        AtomicLong removed = new AtomicLong();
        inParallel(4, thread -> {
            for (int i = 0; i < 5_000; i++) {
                Item seen = new Item();
                try (Lease lease = store.lock(caseless(spellings.get(thread)), seen)) {
                    if (!lease.found()) {
                        lease.put(item("odd"));
                    } else if (lease.delete().applied()) {
                        removed.incrementAndGet();
                    }
                }
            }
        });
        assertThat(removed).hasValue(10_000);
        assertThat(store.usage().entries()).isZero();
    }

    @Test
    void keysWithOneHashCodeAreUnlockedInAnyOrder() {
        List<String> names = List.of("a", "b", "c", "d");
        List<Lease> leases =
                names.stream().map(name -> store.lock(caseless(name), null)).toList();
        for (int i : new int[] {1, 3, 0, 2}) {
            assertThat(store.tryLock(caseless(names.get(i)), null)).isNull();
            leases.get(i).close();
            assertThat(store.put(caseless(names.get(i)), item("v"))).isEqualTo(Outcome.CREATED);
        }
    }

    @Test
    void aMatcherMayUseTheStore() {
        store.put(caseless("Alpha"), item("1"));
        Key key = caseless("ALPHA");
        key.asObject(stored -> store.put(caseless("Beta"), item("2")).applied());
        assertThat(store.delete(key)).isEqualTo(Outcome.DELETED);
    }

    /** All of these have one hash code. */
    private static Key caseless(String name) {
        Key key = key("hash" + name);
        String lowerCase = text(key).toLowerCase(Locale.ROOT);
        key.asObject(stored -> text(stored).toLowerCase(Locale.ROOT).equals(lowerCase));
        return key;
    }

    private void listen() {
        store.onExpiry(new ExpiryListener() {
            @Override
            public boolean ready() {
                return ready.get();
            }

            @Override
            public void expired(Key key, Item item) {
                expired.add(text(key) + "=" + text(item));
            }
        });
    }
}
