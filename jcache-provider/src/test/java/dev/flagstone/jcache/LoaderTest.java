package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.engine.Eviction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.event.EventType;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoaderTest extends Fixture {
    private final Database database = new Database();
    private final Cache<String, String> cache = cache(database.readThrough(configuration()));

    enum Invalidation {
        REMOVE,
        REMOVE_SOME,
        REMOVE_ALL,
        CLEAR;

        void apply(Cache<String, String> cache) {
            switch (this) {
                case REMOVE -> cache.remove("key");
                case REMOVE_SOME -> cache.removeAll(Set.of("key"));
                case REMOVE_ALL -> cache.removeAll();
                case CLEAR -> cache.clear();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void anInvalidationBeatsASlowLoad(Invalidation invalidation) {
        for (boolean locked : List.of(false, true)) {
            lockedIf(locked, cache);
            assertBeats(invalidation::apply, () -> cache.get("key"));
            assertBeats(invalidation::apply, () -> cache.getAll(Set.of("key")).get("key"));
            assertBeats(invalidation::apply, () -> cache.invoke("key", (entry, arguments) -> entry.getValue()));
        }
    }

    @Test
    void removeAllBeatsASlowLoadEvenIfAListenerThrows() {
        cache.put("other", "value");
        Listener.on(cache, true, event -> {
            if (event.getEventType() == EventType.REMOVED) {
                throw new IllegalStateException("broken");
            }
        });
        assertBeats(
                same -> assertThatThrownBy(same::removeAll).isInstanceOf(CacheEntryListenerException.class),
                () -> cache.get("key"));
    }

    private void assertBeats(Consumer<Cache<String, String>> invalidation, Callable<String> read) {
        Gate gate = gate();
        database.rows.put("key", "stale");
        database.afterRead = gate::pass;
        Task<String> load = call(read);
        gate.awaitArrival();
        database.rows.put("key", "fresh");
        var invalidating = run(() -> invalidation.accept(cache)).parkedIn("lock");
        gate.open();

        assertThat(load.join()).isEqualTo("stale");
        invalidating.join();
        assertThat(cache.containsKey("key")).isFalse();
    }

    @Test
    void aPutNeitherWaitsForASlowLoadNorLosesToIt() {
        Gate gate = gate();
        database.rows.put("key", "stale");
        database.afterRead = gate::pass;
        Task<String> load = call(() -> cache.get("key"));
        gate.awaitArrival();
        run(() -> cache.put("key", "fresh")).join();
        gate.open();
        load.join();
        assertThat(cache.get("key")).isEqualTo("fresh");
    }

    @Test
    void threadsThatMissTogetherLoadEachKeyOnce() {
        IntStream.range(0, 500).forEach(i -> database.rows.put("key" + i, "value" + i));
        inParallel(4, thread -> {
            if (thread % 2 == 0) {
                assertThat(cache.getAll(database.rows.keySet())).isEqualTo(database.rows);
            } else {
                database.rows.forEach((key, value) -> assertThat(cache.get(key)).isEqualTo(value));
            }
        });
        assertThat(database.loads).hasValue(500);
    }

    @Test
    void getAllAsksForTheMissingKeysInOneCall() {
        cache.put("cached", "0");
        database.rows.putAll(Map.of("a", "1", "b", "2"));
        assertThat(cache.getAll(Set.of("cached", "a", "b", "unknown")))
                .isEqualTo(Map.of("cached", "0", "a", "1", "b", "2"));
        assertThat(database.batchSizes).containsExactly(3);
    }

    @Test
    void aFailedLoadIsReportedAndLeavesNoKeyLocked() {
        database.rows.putAll(Map.of("a", "1", "b", "2"));
        database.refused.add("b");
        assertThatThrownBy(() -> cache.get("b"))
                .isInstanceOf(CacheLoaderException.class)
                .hasMessageContaining("refuses b");
        assertThatThrownBy(() -> cache.getAll(Set.of("a", "b"))).isInstanceOf(CacheLoaderException.class);
        assertThatThrownBy(() -> loadAll(cache, Set.of("a", "b"), true)).hasCauseInstanceOf(CacheLoaderException.class);

        database.refused.clear();
        assertThat(call(() -> cache.getAll(Set.of("a", "b"))).join()).isEqualTo(database.rows);
    }

    @Test
    void loadAllReplacesOnlyIfAsked() throws Exception {
        cache.put("a", "cached");
        database.rows.putAll(Map.of("a", "1", "b", "2"));
        loadAll(cache, Set.of("a", "b"), false);
        assertThat(contentOf(cache)).isEqualTo(Map.of("a", "cached", "b", "2"));
        loadAll(cache, Set.of("a", "b"), true);
        assertThat(contentOf(cache)).isEqualTo(database.rows);
    }

    @Test
    void aLoadedValueThatIsTooLargeCostsOnlyItsOwnKey() {
        Cache<String, String> small = cache(
                database.readThrough(Fixture.<String, String>configuration().setMaxValueSize(10)));
        small.put("large", "stale");
        database.rows.putAll(Map.of("a", "1", "large", "x".repeat(11), "z", "2"));
        assertThatThrownBy(() -> loadAll(small, database.rows.keySet(), true)).hasMessageContaining("max-value-size");
        assertThat(contentOf(small)).isEqualTo(Map.of("a", "1", "z", "2"));
    }

    @Test
    void aFullCacheThatMayNotEvictStillReturnsWhatItLoads() {
        Cache<String, String> full = cache(database.readThrough(
                Fixture.<String, String>configuration().setMaxEntries(1).setEviction(Eviction.NONE)));
        full.put("a", "1");
        database.rows.put("b", "2");
        assertThat(full.get("b")).isEqualTo("2");
        assertThat(contentOf(full)).isEqualTo(Map.of("a", "1"));
    }

    private static void loadAll(Cache<String, String> cache, Set<String> keys, boolean replace) throws Exception {
        CompletionListenerFuture done = new CompletionListenerFuture();
        cache.loadAll(keys, replace, done);
        done.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    }
}
