package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import javax.cache.Cache;
import javax.management.JMException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random operations on a cache and on a map, which must agree on results, statistics, events and what is written. */
class ModelTest extends Fixture {
    enum Route {
        DIRECT,
        LISTENER,
        WRITER
    }

    private final Map<String, String> model = new HashMap<>();
    private final Map<String, Long> counts =
            new HashMap<>(Map.of("Hits", 0L, "Misses", 0L, "Puts", 0L, "Removals", 0L));
    private final List<String> expectedEvents = new ArrayList<>();
    private final Database database = new Database();
    private Cache<String, String> cache;
    private Random random;

    @ParameterizedTest
    @CsvSource({
        "DIRECT,true,1",
        "DIRECT,false,2",
        "LISTENER,true,3",
        "LISTENER,false,4",
        "WRITER,true,5",
        "WRITER,false,6"
    })
    void aCacheBehavesLikeAMap(Route route, boolean byValue, long seed) throws JMException {
        var configuration =
                Fixture.<String, String>configuration().setStoreByValue(byValue).setStatisticsEnabled(true);
        cache = cache(route == Route.WRITER ? database.writeThrough(configuration) : configuration);
        List<String> events = route == Route.LISTENER ? Listener.record(cache, true) : null;
        random = new Random(seed);
        for (int step = 0; step < 5_000; step++) {
            int operation = random.nextInt(50) == 0 ? 15 + random.nextInt(2) : random.nextInt(15);
            String where = "step " + step + ", operation " + operation;
            apply(operation, key(), value());
            for (var count : counts.entrySet()) {
                assertThat(statistic(cache, count.getKey()))
                        .as(count.getKey() + " at " + where)
                        .isEqualTo(count.getValue());
            }
            if (events != null) {
                assertThat(events).as(where).containsExactlyInAnyOrderElementsOf(expectedEvents);
                events.clear();
            }
            expectedEvents.clear();
            if (route == Route.WRITER) {
                assertThat(database.rows).as(where).isEqualTo(model);
            }
        }
        assertThat(contentOf(cache)).isEqualTo(model);
    }

    private void apply(int operation, String key, String value) {
        String other = value();
        Set<String> keys = new HashSet<>(List.of(key, key(), key()));
        switch (operation) {
            case 0 -> assertThat(cache.get(key)).isEqualTo(read(key));
            case 1 -> assertThat(cache.containsKey(key)).isEqualTo(model.containsKey(key));
            case 2 -> {
                cache.put(key, value);
                write(key, value);
            }
            case 3 -> assertThat(cache.getAndPut(key, value)).isEqualTo(exchange(key, value));
            case 4 -> assertThat(cache.putIfAbsent(key, value)).isEqualTo(writeIf(read(key) == null, key, value));
            case 5 -> assertThat(cache.replace(key, value)).isEqualTo(writeIf(read(key) != null, key, value));
            case 6 ->
                assertThat(cache.replace(key, other, value)).isEqualTo(writeIf(other.equals(read(key)), key, value));
            case 7 ->
                assertThat(cache.getAndReplace(key, value))
                        .isEqualTo(model.containsKey(key) ? exchange(key, value) : read(key));
            case 8 -> assertThat(cache.remove(key)).isEqualTo(write(key, null) != null);
            case 9 -> assertThat(cache.remove(key, other)).isEqualTo(writeIf(other.equals(read(key)), key, null));
            case 10 -> assertThat(cache.getAndRemove(key)).isEqualTo(exchange(key, null));
            case 11 ->
                assertThat(cache.getAll(keys))
                        .isEqualTo(keys.stream()
                                .filter(each -> read(each) != null)
                                .collect(Collectors.toMap(each -> each, model::get)));
            case 12 -> writeAll(keys, random.nextInt(3) == 0 ? null : value);
            case 13 -> invokeAll(keys, random.nextInt(3) == 0 ? null : value);
            case 14 -> iterateRemoving(key);
            case 15 -> {
                cache.removeAll();
                Set.copyOf(model.keySet()).forEach(each -> write(each, null));
            }
            default -> {
                cache.clear();
                model.clear();
                database.rows.clear();
            }
        }
    }

    private void writeAll(Set<String> keys, String value) {
        if (value == null) {
            cache.removeAll(keys);
        } else {
            cache.putAll(keys.stream().collect(Collectors.toMap(key -> key, key -> value)));
        }
        keys.forEach(key -> write(key, value));
    }

    private void invokeAll(Set<String> keys, String value) {
        var results = cache.invokeAll(keys, (entry, arguments) -> {
            String old = entry.getValue();
            if (value == null) {
                entry.remove();
            } else {
                entry.setValue(value);
            }
            assertThat(entry.getValue()).isEqualTo(value);
            assertThat(entry.exists()).isEqualTo(value != null);
            return old;
        });
        keys.forEach(
                key -> assertThat(results.containsKey(key) ? results.get(key).get() : null)
                        .isEqualTo(exchange(key, value)));
    }

    private void iterateRemoving(String key) {
        Set<String> unmet = new HashSet<>(model.keySet());
        for (var entries = cache.iterator(); entries.hasNext(); ) {
            var entry = entries.next();
            assertThat(unmet.remove(entry.getKey())).isTrue();
            assertThat(entry.getValue()).isEqualTo(read(entry.getKey()));
            if (entry.getKey().equals(key)) {
                entries.remove();
                write(key, null);
            }
        }
        assertThat(unmet).isEmpty();
    }

    private String read(String key) {
        counts.merge(model.containsKey(key) ? "Hits" : "Misses", 1L, Long::sum);
        return model.get(key);
    }

    private String exchange(String key, String value) {
        read(key);
        return write(key, value);
    }

    private boolean writeIf(boolean condition, String key, String value) {
        if (condition) {
            write(key, value);
        }
        return condition;
    }

    private String write(String key, String value) {
        String old = value == null ? model.remove(key) : model.put(key, value);
        if (value != null) {
            counts.merge("Puts", 1L, Long::sum);
            expectedEvents.add((old == null ? "CREATED " : "UPDATED ") + key + " " + old + ">" + value);
        } else if (old != null) {
            counts.merge("Removals", 1L, Long::sum);
            expectedEvents.add("REMOVED " + key + " " + old + ">" + old);
        }
        return old;
    }

    private String key() {
        return "key" + random.nextInt(12);
    }

    private String value() {
        return List.of("", "short", "€".repeat(100)).get(random.nextInt(3));
    }
}
