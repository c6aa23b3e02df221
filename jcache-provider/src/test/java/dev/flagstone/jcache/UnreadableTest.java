package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;
import javax.cache.Cache;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.management.JMException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.jcache.JCacheCache;

/** Items on a server that a cache cannot decode. */
class UnreadableTest extends RemoteFixture {
    private static final int SERIALIZED = 1;
    private static final int COMPRESSED = 2;
    private static final int LONG = 0x300;
    private static final int OBJECT = 0x4110;

    /** Items that were there before a cache's first use do not count as its own. */
    @BeforeEach
    void useTheCache() {
        remote().get("k");
    }

    private void spoil(String key) {
        plant(key, SERIALIZED, new byte[] {1, 2, 3});
    }

    @ParameterizedTest
    @ValueSource(strings = {"corrupt", "foreign flag", "gzip bomb", "wrong type"})
    void eachKindIsAMissOnEveryReadIsLoggedOnceAndStays(String kind) throws IOException, JMException {
        Cache<String, String> cache = remote("defaults.statistics=true", "defaults.value-type=java.lang.String");
        switch (kind) {
            case "corrupt" -> plant("k", OBJECT, "no object".getBytes(UTF_8));
            case "foreign flag" -> plant("k", 0x1234_0000, "text".getBytes(UTF_8));
            case "gzip bomb" -> plant("k", COMPRESSED, gzippedZeros(64));
            default -> plant("k", LONG, new byte[] {7});
        }
        cache.put("good", "v");

        assertThat(cache.get("k")).isNull();
        assertThat(cache.containsKey("k")).isFalse();
        assertThat(cache.getAll(Set.of("k", "good"))).isEqualTo(Map.of("good", "v"));
        assertThat(contentOf(cache)).isEqualTo(Map.of("good", "v"));

        assertThat(statistic(cache, "Misses")).isEqualTo(3);
        assertThat(statistic(cache, "Hits")).isEqualTo(2);
        assertThat(logged).singleElement().asString().startsWith("Cache c: ");
        assertThat(serverHolds("k")).isTrue();
    }

    private static byte[] gzippedZeros(int mebibytes) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(bytes)) {
            for (int i = 0; i < mebibytes; i++) {
                gzip.write(new byte[1 << 20]);
            }
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyWriteTreatsItAsAnAbsentKeyAndLeavesNothingOfIt(boolean locked) throws JMException {
        Cache<Object, Object> cache = remote("defaults.statistics=true");
        List<String> events = locked ? Listener.record(cache, true) : new ArrayList<>();
        List<Supplier<Object>> writes = List.of(
                () -> cache.putIfAbsent("k", "new"),
                () -> cache.getAndPut("k", "new"),
                () -> cache.replace("k", "new"),
                () -> cache.getAndReplace("k", "new"),
                () -> cache.replace("k", "old", "new"),
                () -> cache.remove("k", "old"),
                () -> cache.getAndRemove("k"),
                () -> cache.invoke("k", (entry, arguments) -> entry.exists() + " " + entry.getValue()),
                () -> new JCacheCache(cache).get("k", () -> "loaded"));

        for (Supplier<Object> write : writes) {
            List<List<Object>> effects = new ArrayList<>();
            for (Runnable before : List.<Runnable>of(() -> cache.remove("k"), () -> spoil("k"))) {
                before.run();
                events.clear();
                long misses = statistic(cache, "Misses");
                Object result = write.get();
                effects.add(List.of(
                        "returns " + result,
                        "misses " + (statistic(cache, "Misses") - misses),
                        "on the server " + serverHolds("k"),
                        "leaves " + cache.get("k"),
                        List.copyOf(events)));
            }
            assertThat(effects.get(1)).isEqualTo(effects.get(0)).contains("misses 1");
        }
        assertThat(logged).filteredOn(line -> line.contains("misses")).hasSize(1);
    }

    @Test
    void aLoaderReplacesItWithAnEntryThatExpiresAsANewOne() {
        Database database = new Database();
        database.rows.putAll(Map.of("a", "1", "b", "2"));
        Cache<String, String> cache = connect()
                .createCache(
                        "c",
                        database.readThrough(configuration())
                                .setExpiryPolicyFactory(
                                        CreatedExpiryPolicy.factoryOf(new Duration(TimeUnit.SECONDS, 500))));
        spoil("a");
        spoil("b");

        assertThat(cache.get("a")).isEqualTo("1");
        assertThat(cache.getAll(Set.of("a", "b"))).isEqualTo(database.rows);

        assertThat(database.loads).hasValue(2);
        assertThat(server.ask("mg " + namespace + "/c:a t")).matches("HD t[45]\\d\\d\r\n");
    }

    @Test
    void aWriterHearsOfItsRemoval() {
        Database database = new Database();
        database.rows.putAll(Map.of("a", "1", "b", "2"));
        Cache<String, String> cache = connect().createCache("c", database.writeThrough(configuration()));
        spoil("a");
        spoil("b");

        cache.remove("a");
        assertThat(serverHolds("a")).isFalse();
        cache.removeAll();

        assertThat(database.rows).isEmpty();
    }
}
