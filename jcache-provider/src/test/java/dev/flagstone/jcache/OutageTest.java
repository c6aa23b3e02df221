package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutageTest extends RemoteFixture {
    private static final List<BiConsumer<Cache<Object, Object>, Object>> WRITES = List.of(
            (cache, key) -> cache.put(key, "new"),
            (cache, key) -> cache.getAndPut(key, "new"),
            (cache, key) -> cache.putIfAbsent(key, "new"),
            (cache, key) -> cache.putAll(Map.of(key, "new")),
            (cache, key) -> cache.replace(key, "new"),
            (cache, key) -> cache.replace(key, "old", "new"),
            (cache, key) -> cache.getAndReplace(key, "new"),
            Cache::remove,
            (cache, key) -> cache.remove(key, "old"),
            Cache::getAndRemove,
            (cache, key) -> cache.removeAll(Set.of(key)),
            (cache, key) -> set(cache, key, () -> "new"),
            (cache, key) -> cache.invoke(key, (entry, arguments) -> {
                if (entry.exists()) {
                    entry.remove();
                }
                return null;
            }));

    private Relay relay;

    @BeforeEach
    void startRelay() throws IOException {
        relay = own(new Relay(server));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void byDefaultEveryCallFailsWithTheNameOfTheServerUntilItIsBack(boolean locked) {
        Cache<Object, Object> cache = lockedIf(locked, remote("servers=" + relay.address()));
        cache.put("k", "old");
        relay.cut();

        WRITES.forEach(write -> assertNamesTheServer(() -> write.accept(cache, "k")));
        List.<Runnable>of(
                        () -> cache.get("k"),
                        () -> cache.getAll(Set.of("k")),
                        () -> cache.containsKey("k"),
                        () -> contentOf(cache),
                        () -> cache.invokeAll(Set.of("k"), (entry, arguments) -> 1)
                                .get("k")
                                .get(),
                        cache::removeAll,
                        cache::clear,
                        () -> cache.getCacheManager().destroyCache("other"))
                .forEach(this::assertNamesTheServer);

        relay.mend();
        await("the server is used again", () -> works(() -> cache.get("k")));
        assertThat(cache.get("k")).isEqualTo("old");
    }

    private void assertNamesTheServer(Runnable call) {
        assertThatThrownBy(call::run).isInstanceOf(CacheException.class).hasMessageContaining(relay.address());
    }

    @Test
    void aManagerOpensWithoutItsServer() {
        relay.cut();
        Cache<Object, Object> cache = remote("servers=" + relay.address(), "defaults.statistics=true");
        assertNamesTheServer(() -> cache.get("k"));

        relay.mend();
        await("the server is used", () -> works(() -> cache.put("k", "v")));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void bypassedReadsMissAndNoBypassedWriteLeavesItsOldValue(boolean locked) throws Exception {
        Cache<Object, Object> cache =
                lockedIf(locked, remote("servers=" + relay.address(), "on-outage=bypass", "defaults.statistics=true"));
        cache.put("untouched", "old");
        for (int key = 0; key < WRITES.size(); key++) {
            cache.put(key, "old");
        }
        relay.cut();

        assertThat(cache.get("untouched")).isNull();
        assertThat(cache.getAll(Set.of("untouched"))).isEmpty();
        assertThat(statistic(cache, "Misses")).isEqualTo(2);
        for (int key = 0; key < WRITES.size(); key++) {
            WRITES.get(key).accept(cache, key);
        }

        relay.mend();
        await("the server is used again", () -> cache.containsKey("untouched"));
        assertThat(contentOf(remote())).isEqualTo(Map.of("untouched", "old"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBypassedRemoveAllIsMadeUpForWhileTheLoaderServes(boolean locked) {
        CacheManager manager = connect("servers=" + relay.address(), "on-outage=bypass", "defaults.statistics=true");
        Database database = new Database();
        database.rows.put("k", "row");
        Cache<String, String> cache = lockedIf(locked, manager.createCache("c", database.readThrough(configuration())));
        Cache<Object, Object> other = manager.getCache("other");
        cache.putAll(Map.of("k", "old", "j", "old"));
        other.put("k", "kept");
        relay.cut();

        cache.removeAll();
        assertThat(cache.get("k")).isEqualTo("row");

        relay.mend();
        await("the server is used again", () -> other.containsKey("k"));
        assertThat(contentOf(remote())).isEmpty();
    }

    @Test
    void aServerThatFailsWhileTheWriterRunsLeavesNoOldValuesOnTheOthers() throws IOException {
        String servers =
                "servers=" + relay.address() + "," + own(Server.flagstone()).address();
        Database database = new Database();
        Cache<String, String> cache = connect(servers).createCache("c", database.writeThrough(configuration()));
        Map<String, String> rows = new HashMap<>();
        for (int i = 0; i < 50; i++) {
            cache.put("k" + i, "old");
            rows.put("k" + i, "new");
        }
        database.beforeWrite = relay::cut;

        assertNamesTheServer(() -> cache.putAll(rows));

        assertThat(rows.keySet().stream().filter(key -> works(() -> cache.get(key))))
                .isNotEmpty()
                .allMatch(key -> "new".equals(cache.get(key)));
    }
}
