package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.integration.CacheWriterException;
import javax.cache.processor.MutableEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriterTest extends Fixture {
    private final Database database = new Database();
    private final Cache<String, String> cache = cache(database.readThrough(database.writeThrough(configuration())));

    @Test
    void aWriteThatTheWriterRefusesChangesNothing() {
        cache.put("a", "old");
        database.refused.add("a");
        List<String> events = Listener.record(cache, true);
        assertThatThrownBy(() -> cache.put("a", "new"))
                .isInstanceOf(CacheWriterException.class)
                .hasMessageContaining("refuses a");
        assertThatThrownBy(() -> cache.remove("a")).isInstanceOf(CacheWriterException.class);
        assertThat(cache.get("a")).isEqualTo("old");
        assertThat(events).isEmpty();
    }

    @Test
    void afterAPartialFailureOfPutAllTheCacheHoldsWhatWasWritten() {
        cache.put("b", "old");
        database.refused.add("b");
        List<String> events = Listener.record(cache, true);
        assertThatThrownBy(() -> cache.putAll(Map.of("a", "1", "b", "2", "c", "3")))
                .isInstanceOf(CacheWriterException.class);
        assertThat(contentOf(cache))
                .isEqualTo(Map.of("a", "1", "b", "old", "c", "3"))
                .isEqualTo(database.rows);
        assertThat(events).containsExactlyInAnyOrder("CREATED a null>1", "CREATED c null>3");
        assertThat(database.batchSizes).containsExactly(3);
    }

    @Test
    void afterAPartialFailureOfRemoveAllTheCacheKeepsWhatWasNotDeleted() {
        IntStream.range(0, 2_500).forEach(i -> cache.put("key" + i, "value"));
        database.refused.add("key7");
        assertThatThrownBy(() -> cache.removeAll(Set.of("key6", "key7"))).isInstanceOf(CacheWriterException.class);
        assertThat(contentOf(cache)).hasSize(2_499).isEqualTo(database.rows);
        assertThatThrownBy(cache::removeAll).isInstanceOf(CacheWriterException.class);
        assertThat(contentOf(cache)).containsOnlyKeys("key7").isEqualTo(database.rows);
        assertThat(database.batchSizes).containsExactly(2, 1_000, 1_000, 499);
    }

    @Test
    void removeAllCopiesOnlySoManyLargeValuesToTheHeapAtATime() {
        String mebibyte = "x".repeat(1 << 20);
        IntStream.range(0, 40).forEach(i -> cache.put("key" + i, mebibyte));
        cache.removeAll();
        assertThat(database.batchSizes).containsExactly(16, 16, 8);
        assertThat(database.rows).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyThatCannotBeLockedDoesNotHoldBackTheRestOfPutAll(boolean withWriter) {
        Cache<String, String> target = withWriter ? cache : cache();
        target.put("z", "stale");
        set(target, "own", () -> {
            assertThatThrownBy(() -> target.putAll(new TreeMap<>(Map.of("own", "lost", "z", "fresh"))))
                    .hasMessageContaining("the key that it was called for");
            return "kept";
        });
        assertThat(contentOf(target)).isEqualTo(Map.of("own", "kept", "z", "fresh"));
    }

    @Test
    void bulkWritesInOppositeOrdersNeitherDeadlockNorDisagreeWithTheWriter() {
        inParallel(4, thread -> {
            for (int round = 0; round < 300; round++) {
                Map<String, String> batch = new LinkedHashMap<>();
                for (int i = 0; i < 20; i++) {
                    batch.put("key" + (thread % 2 == 0 ? i : 19 - i), thread + "/" + round);
                }
                cache.putAll(batch);
            }
        });
        assertThat(contentOf(cache)).hasSize(20).isEqualTo(database.rows);
    }

    @Test
    void aProcessorThatEndsWithARemoveDeletesWhatItLoadedOrRemovedBefore() {
        List<Consumer<MutableEntry<String, String>>> beginnings = List.of(MutableEntry::getValue, MutableEntry::remove);
        for (var beginning : beginnings) {
            database.rows.put("key", "only in the database");
            cache.invoke("key", (entry, arguments) -> {
                beginning.accept(entry);
                entry.setValue("passing");
                entry.remove();
                return null;
            });
            assertThat(database.rows).isEmpty();
        }
    }

    @Test
    void aValueThatCannotBeStoredNeverReachesTheWriter() {
        Cache<String, String> small = cache(
                database.writeThrough(Fixture.<String, String>configuration().setMaxValueSize(10)));
        assertThatThrownBy(() -> small.putAll(Map.of("a", "1", "large", "x".repeat(11))))
                .hasMessageContaining("max-value-size");
        assertThat(contentOf(small)).isEqualTo(Map.of("a", "1")).isEqualTo(database.rows);
    }

    @Test
    void loadsAndClearDoNotReachTheWriter() {
        database.rows.put("a", "1");
        database.afterRead = row -> row + " as loaded";
        assertThat(cache.get("a")).isEqualTo("1 as loaded");
        cache.clear();
        assertThat(database.rows).isEqualTo(Map.of("a", "1"));
    }
}
