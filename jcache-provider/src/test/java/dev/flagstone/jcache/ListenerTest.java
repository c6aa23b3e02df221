package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryListenerException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenerTest extends Fixture {
    private static final String QUARTER_MEBIBYTE = "x".repeat(1 << 18);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachKeysEventsArriveInTheOrderOfItsWrites(boolean synchronous) {
        Cache<Integer, String> cache = cache();
        Map<Integer, String> mirror = new ConcurrentHashMap<>();
        AtomicInteger inOrder = new AtomicInteger();
        Listener.on(cache, synchronous, event -> {
            if (Objects.equals(mirror.put(event.getKey(), event.getValue()), event.getOldValue())) {
                inOrder.incrementAndGet();
            }
        });
        inParallel(4, thread -> IntStream.range(0, 3_000).forEach(i -> cache.put(i % 3, thread + "/" + i)));
        Map<Integer, String> content = contentOf(cache);
        cache.close();
        assertThat(inOrder).hasValue(12_000);
        assertThat(mirror).isEqualTo(content);
    }

    @Test
    void aSlowSynchronousListenerHoldsUpOnlyItsOwnKey() {
        Cache<String, String> cache = cache();
        Gate gate = gate();
        Listener.on(cache, true, event -> {
            if (event.getValue().equals("slow")) {
                gate.pass(null);
            }
        });
        var first = run(() -> cache.put("a", "slow"));
        gate.awaitArrival();
        run(() -> cache.put("b", "quick")).join();
        var second = run(() -> cache.put("a", "next")).parkedIn("finishFromCaller");
        assertThat(List.of(first, second)).noneMatch(Task::isDone);
        gate.open();
        second.join();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aListenerMayWriteToItsOwnKeyAndToOthers(boolean synchronous) {
        Cache<Integer, Integer> cache = cache();
        AtomicInteger heard = new AtomicInteger();
        Listener.on(cache, synchronous, event -> {
            if (event.getValue() > 0) {
                cache.put(event.getKey(), event.getValue() - 1);
                cache.put(1 - event.getKey(), 0);
            }
            heard.incrementAndGet();
        });
        inParallel(2, key -> IntStream.range(0, 500).forEach(i -> cache.put(key, 3)));
        await("all seven events of each put are heard", () -> heard.get() == 7_000);
    }

    @Test
    void aSynchronousListenersFailureReachesTheCallerAndUndoesNothing() {
        Cache<String, String> cache = cache();
        Listener.on(cache, true, event -> {
            throw new AssertionError("broken");
        });
        List<String> others = Listener.record(cache, true);
        assertThatThrownBy(() -> cache.putAll(Map.of("a", "1", "b", "2")))
                .isInstanceOf(CacheEntryListenerException.class)
                .hasMessageContaining("broken");
        assertThat(contentOf(cache)).isEqualTo(Map.of("a", "1", "b", "2"));
        assertThat(others).hasSize(2);
    }

    @Test
    void anAsynchronousListenersFailureStopsNothing() {
        Cache<Integer, Integer> cache = cache();
        List<Integer> heard = new CopyOnWriteArrayList<>();
        Listener.on(cache, false, event -> heard.add(10 / event.getValue()));
        cache.put(1, 0);
        cache.put(1, 5);
        cache.close();
        assertThat(heard).containsExactly(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writersWaitForAListenerThatIsFarBehind(boolean fromAnotherCachesProcessor) {
        Cache<Integer, String> cache = cache();
        Cache<Integer, String> other = cache();
        Gate gate = gate();
        AtomicInteger heard = new AtomicInteger();
        Listener.on(cache, false, event -> heard.addAndGet(gate.pass(1)));
        Runnable put = () -> cache.put(0, QUARTER_MEBIBYTE);
        assertHeldBack(
                gate,
                !fromAnotherCachesProcessor
                        ? put
                        : () -> set(other, 0, () -> {
                            put.run();
                            return "done";
                        }));
        cache.close();
        assertThat(heard).hasValue(300);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writersWaitForAListenerThatHearsOnlyOfExpiries(boolean synchronous) {
        Cache<Integer, String> cache =
                cache(Fixture.<Integer, String>configuration().setTtl(Duration.ofMillis(1)));
        Gate gate = gate();
        Listener.register(cache, synchronous, (CacheEntryExpiredListener<Integer, String>) gate::pass);
        assertHeldBack(gate, () -> {
            cache.put(0, QUARTER_MEBIBYTE);
            advanceMillis(1);
        });
    }

    /** Each event holds an old and a new value, so 32 MiB are 64 events. */
    private static void assertHeldBack(Gate listener, Runnable write) {
        AtomicInteger writes = new AtomicInteger();
        var writer = run(() -> {
                    for (; writes.get() < 300; writes.incrementAndGet()) {
                        write.run();
                    }
                })
                .parkedIn("awaitShort");
        assertThat(writes).hasValueBetween(60, 70);
        listener.open();
        writer.join();
    }

    @Test
    void closingReleasesACallerBehindThousandsOfEventsOfItsKey() {
        Cache<String, Integer> cache = cache();
        Gate gate = gate();
        Listener.on(cache, true, gate::pass);
        run(() -> cache.put("hot", 0));
        gate.awaitArrival();
        Cache<String, Integer> other = cache();
        set(other, "outer", () -> {
            IntStream.range(0, 20_000).forEach(i -> cache.put("hot", i));
            return 0;
        });
        var last = run(() -> cache.put("hot", -1)).parkedIn("finishFromCaller");
        cache.close();
        gate.open();
        last.join();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aListenerMayCloseItsCache(boolean synchronous) {
        Cache<String, String> cache = cache();
        var listener = Listener.on(cache, synchronous, event -> cache.close());
        run(() -> cache.put("a", "1")).join();
        await("the listener is closed", () -> listener.closed);
    }

    @Test
    void aListenerWhoseFilterCannotBeMadeIsClosedAndNotRegistered() {
        Cache<String, String> cache = cache();
        List<Object> heard = new ArrayList<>();
        Listener<String, String> listener = new Listener<>(heard::add);
        assertThatThrownBy(() -> cache.registerCacheEntryListener(
                        new MutableCacheEntryListenerConfiguration<>(() -> listener, () -> null, false, true)))
                .hasMessageContaining("created null");
        cache.put("a", "1");
        assertThat(listener.closed).isTrue();
        assertThat(heard).isEmpty();
    }

    @Test
    void aListenerCannotChangeWhatTheCacheOrAnotherListenerHolds() {
        Cache<String, List<String>> cache = cache();
        Listener.on(cache, true, event -> event.getValue().clear());
        List<String> events = Listener.record(cache, true);
        cache.put("k", new ArrayList<>(List.of("v")));
        assertThat(cache.get("k")).containsExactly("v");
        assertThat(events).containsExactly("CREATED k null>[v]");
    }
}
