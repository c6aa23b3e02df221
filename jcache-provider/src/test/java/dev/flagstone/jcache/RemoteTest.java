package dev.flagstone.jcache;

import static java.util.stream.Collectors.toMap;
import static javax.cache.expiry.Duration.ONE_HOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.OptionalFeature;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.management.JMException;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteTest extends RemoteFixture {
    private static Map<Object, Object> entries(int count) {
        return IntStream.range(0, count).boxed().collect(toMap(i -> "key" + i, i -> "value" + i));
    }

    @Test
    void closingLeavesTheEntriesAndDestroyingWipesThoseOfOneCache() {
        CacheManager first = connect();
        List.of("open", "closed", "kept").forEach(name -> first.getCache(name).put("k", name));
        first.createCache("prefixed", configuration().setKeyPrefix("p.")).put("k", "prefixed");
        first.close();

        CacheManager second = connect();
        assertThat(second.getCache("open").get("k")).isEqualTo("open");
        assertThat(second.createCache("prefixed", configuration().setKeyPrefix("p."))
                        .get("k"))
                .isEqualTo("prefixed");
        second.getCache("closed").close();
        List.of("open", "closed", "prefixed").forEach(second::destroyCache);

        CacheManager third = connect("caches.prefixed.key-prefix=p.");
        assertThat(List.of("open", "closed", "prefixed", "kept"))
                .filteredOn(name -> third.getCache(name).containsKey("k"))
                .containsExactly("kept");
        assertThat(connect("namespace=another").getCache("kept").get("k")).isNull();
    }

    @Test
    void iterationGivesKeysOfTheDeclaredType() {
        Cache<String[], String> cache = connect()
                .createCache(
                        "c", new FlagstoneConfiguration<String[], String>().setTypes(String[].class, String.class));
        cache.put(new String[] {"a", "b"}, "v");
        String[] key = cache.iterator().next().getKey();
        assertThat(key).containsExactly("a", "b");
    }

    @Test
    void closingAManagerEndsItsThreads() {
        remote().getCacheManager().close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains(server.address()));
    }

    @Test
    void aCacheThatStoresByReferenceIsRefused() {
        CacheManager manager = provider.getCacheManager(null, null, remoteProperties());
        assertThatThrownBy(() -> manager.createCache("c", configuration().setStoreByValue(false)))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContainingAll("Cache c", "by reference", "servers");
        assertThat(provider.isSupported(OptionalFeature.STORE_BY_REFERENCE)).isFalse();
        manager.close();
        assertThat(provider.isSupported(OptionalFeature.STORE_BY_REFERENCE)).isTrue();
    }

    @Test
    void whatHasNoEffectIsLogged() {
        CacheManager manager = connect("max-memory=1MiB");
        manager.createCache("a", configuration().setMaxEntries(1).setKeyPrefix("p"));
        manager.createCache("b", configuration().setKeyPrefix("p"));

        assertThat(logged)
                .satisfiesExactly(
                        line -> assertThat(line).contains("flagstone.max-memory", "no effect"),
                        line -> assertThat(line).contains("max-entries", "cache a", "no effect"),
                        line -> assertThat(line).contains("a and b share their entries"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "1h"})
    void aBulkCallIsOneRoundTrip(String ttl) throws IOException {
        Relay relay = own(new Relay(server));
        Cache<Object, Object> cache = remote("servers=" + relay.address(), "defaults.ttl=" + ttl);
        Map<Object, Object> entries = entries(100);

        for (Runnable call : List.<Runnable>of(
                () -> cache.putAll(entries),
                () -> assertThat(cache.getAll(entries.keySet())).isEqualTo(entries),
                () -> cache.removeAll(entries.keySet()))) {
            assertThat(relay.roundTripsOf(call)).isEqualTo(1);
        }
        assertThat(cache).isEmpty();
    }

    @Test
    void aPutAllThatKeepsDeadlinesIsTwo() throws IOException {
        Relay relay = own(new Relay(server));
        Cache<Object, Object> cache = connect("servers=" + relay.address()).createCache("c", forAnHourAfterCreation());

        assertThat(relay.roundTripsOf(() -> cache.putAll(entries(100)))).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPutAllKeepsTheDeadlinesOfOldEntriesAlone(boolean prefixed) {
        String prefix = prefixed ? "defaults.key-prefix=c:" : "defaults.ttl=none";
        Cache<Object, Object> cache = connect(prefix).createCache("c", forAnHourAfterCreation());
        remote(prefix, "defaults.ttl=500s").put("key0", "old");

        cache.putAll(entries(2));

        assertThat(contentOf(cache)).isEqualTo(entries(2));
        assertThat(server.ask("mg " + namespace + "/c:key0 t")).matches("HD t[45]\\d\\d\r\n");
        assertThat(server.ask("mg " + namespace + "/c:key1 t")).matches("HD t3[56]\\d\\d\r\n");
    }

    private static FlagstoneConfiguration<Object, Object> forAnHourAfterCreation() {
        return configuration().setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(ONE_HOUR));
    }

    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    void bulkCallsOfSeveralBatchesAreCountedExactly(String kind) throws IOException, JMException {
        Cache<Object, Object> cache = remote("servers=" + addressOf(kind), "defaults.statistics=true");

        cache.putAll(entries(2_500));
        assertThat(cache.getAll(entries(2_600).keySet())).isEqualTo(entries(2_500));
        cache.removeAll(entries(2_400).keySet());
        cache.removeAll(entries(2_450).keySet());
        assertThat(statistic(cache, "Removals")).isEqualTo(2_450);
        cache.removeAll();

        assertThat(statistic(cache, "Puts")).isEqualTo(2_500);
        assertThat(statistic(cache, "Hits")).isEqualTo(2_500);
        assertThat(statistic(cache, "Misses")).isEqualTo(100);
        assertThat(statistic(cache, "Removals")).isEqualTo(2_500);
        assertThat(cache).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aValueOverTheServersLimitTakesTheOldValueWithItAndNothingElse(boolean locked) {
        Cache<Object, Object> cache = lockedIf(locked, remote());
        assertRefused(cache, "k", new byte[1 << 20], "-I");
        assertRefused(cache, "k".repeat(5_000), new byte[(1 << 20) - 2_000], "long key");
        assertRefused(lockedIf(locked, remote("defaults.max-value-size=100B")), "k", new byte[101], "max-value-size");
    }

    private static void assertRefused(Cache<Object, Object> cache, String key, Object large, String cause) {
        for (Runnable write : List.<Runnable>of(
                () -> cache.put(key, large),
                () -> cache.getAndPut(key, large),
                () -> cache.replace(key, large),
                () -> cache.replace(key, "old", large),
                () -> set(cache, key, () -> large),
                () -> cache.putAll(new TreeMap<>(Map.of(key, large, "other", "new"))))) {
            cache.putAll(Map.of(key, "old", "other", "old"));
            assertThatThrownBy(write::run).isInstanceOf(CacheException.class).hasMessageContainingAll("Cache c", cause);
            assertThat(contentOf(cache)).containsOnlyKeys("other");
        }
        assertThat(cache.get("other")).isEqualTo("new");
    }

    @Test
    void theLimitFollowsTheServersAndCountsAfterCompression() throws IOException {
        String large = "x".repeat(17 << 20);
        Cache<Object, Object> roomy =
                remote("servers=" + own(Server.memcached("-I", "20m")).address());
        roomy.put("k", large);
        assertThat(large.equals(roomy.get("k"))).isTrue();

        String compressible = "x".repeat(2 << 20);
        connect().createCache("c", configuration().setCompressAbove(1_000)).put("k", compressible);
        assertThat(compressible.equals(remote().get("k"))).isTrue();
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void withAnEmptyPrefixXmemcachedAndFlagstoneReadEachOthersEntries() throws Exception {
        Server memcached = own(Server.memcached());
        Cache<Object, Object> cache = connect("servers=" + memcached.address())
                .createCache(
                        "c",
                        configuration().setKeyPrefix("").setCompressAbove(1_000).setTtl(Duration.ofHours(1)));
        MemcachedClient other = new XMemcachedClient("127.0.0.1", memcached.port);
        own(other::shutdown);
        other.setOpTimeout(PATIENCE_SECONDS * 1_000);

        for (Object value : List.of(
                "clé 🦆", "zip".repeat(20_000), 0, -7, 1L << 40, 2.5, 2.5f, true, new Date(5), new byte[] {0, -1})) {
            cache.put("ours", value);
            set(cache, "processed", () -> value);
            other.set("theirs", 0, value);

            assertThat(other.<Object>get("ours")).isEqualTo(value);
            assertThat(other.<Object>get("processed")).isEqualTo(value);
            assertThat(cache.get("theirs")).isEqualTo(value);
        }
    }

    @Test
    void aCacheWithAnEmptyPrefixNeverRemovesWhatItCannotTellFromOthers() {
        Cache<Object, Object> cache = remote("defaults.key-prefix=", "defaults.statistics=true");
        cache.put(namespace, "v");

        for (Runnable call : List.<Runnable>of(cache::clear, cache::removeAll, () -> contentOf(cache))) {
            assertThatThrownBy(call::run).isInstanceOf(CacheException.class).hasMessageContaining("empty key-prefix");
        }
        cache.getCacheManager().destroyCache("c");

        assertThat(logged).singleElement().asString().contains("stay on the servers");
        assertThat(remote("defaults.key-prefix=").getAll(Set.of(namespace))).containsValue("v");
    }
}
