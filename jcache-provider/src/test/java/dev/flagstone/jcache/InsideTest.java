package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.cache.integration.CacheLoaderException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Lifetimes of single entries, and the figures of a cache. */
class InsideTest extends PatternFixture {
    @Everywhere
    void anEntryLivesShorterOrLongerThanTheCachesTtl(String place) {
        FlagstoneCache<Object, Object> cache = open(place, configuration().setTtl(Duration.ofMillis(100)));
        for (boolean locked : List.of(false, true)) {
            lockedIf(locked, cache);
            cache.put("short", "v", Duration.ofHours(1));
            cache.put("short", "v", Duration.ofMillis(10));
            cache.put("long", "v", Duration.ofHours(1));
            cache.put("usual", "v");
            pass(place, 10);
            assertThat(cache.get("short")).isNull();
            pass(place, 90);
            assertThat(contentOf(cache)).containsOnlyKeys("long");
        }
    }

    @Test
    void noReadCarriesAnEntryPastItsOwnTtl() {
        FlagstoneCache<Object, Object> cache = open(LOCAL, configuration().setIdleTtl(Duration.ofMillis(40)));
        cache.put("read", "v", Duration.ofMillis(100));
        cache.put("idle", "v", Duration.ofMillis(100));
        for (int i = 0; i < 3; i++) {
            advanceMillis(33);
            assertThat(cache.get("read")).isEqualTo("v");
        }
        assertThat(cache.containsKey("idle")).isFalse();
        advanceMillis(1);
        assertThat(cache.get("read")).isNull();
    }

    @Test
    void aTtlOutOfRangeIsRefusedAndTheOldValueStays() {
        FlagstoneCache<Object, Object> cache = open(LOCAL);
        cache.put("k", "old");
        for (Duration ttl : List.of(Duration.ZERO, Duration.ofMillis(-1), Duration.ofSeconds(Long.MAX_VALUE))) {
            assertThatIllegalArgumentException().isThrownBy(() -> cache.put("k", "v", ttl));
        }
        assertThat(cache.get("k")).isEqualTo("old");
    }

    @Everywhere
    void entriesAndBytesAreCountedForTheCacheAlone(String place) {
        FlagstoneCache<String, byte[]> cache = open(place);
        cache.getCacheManager().createCache("other", configuration()).put("k", "v");
        cache.putAll(Map.of("a", new byte[1_000], "b", new byte[1_000], "c", new byte[1_000]));
        cache.remove("c");
        assertThat(cache.metrics().getEntryCount()).isEqualTo(2);
        assertThat(cache.metrics().getBytes()).isBetween(2_002L, 2_400L);
    }

    @Test
    void loadsAndEvictionsShowInAnMBeanUntilTheCacheCloses() throws JMException {
        FlagstoneCache<Object, Object> cache =
                open(LOCAL, configuration().setMaxEntries(10).setStatisticsEnabled(true));
        for (int i = 1; i <= 30; i++) {
            cache.get(i, key -> {
                advanceMillis((Integer) key);
                return "v";
            });
        }
        assertThatThrownBy(() -> cache.get(0, key -> 1 / (Integer) key)).isInstanceOf(CacheLoaderException.class);

        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName name = new ObjectName("dev.flagstone:type=Cache,CacheManager="
                + cache.getCacheManager().getURI() + ",Cache=c");
        Map<String, Object> expected = Map.of(
                "EntryCount", 10L,
                "EvictionCount", 20L,
                "LoadCount", 31L,
                "LoadFailureCount", 1L,
                "TotalLoadMillis", 465.0,
                "LongestLoadMillis", 30.0,
                "QueuedWriteCount", 0L);
        for (var attribute : expected.entrySet()) {
            assertThat(beans.getAttribute(name, attribute.getKey()))
                    .as(attribute.getKey())
                    .isEqualTo(attribute.getValue());
        }
        cache.close();
        assertThat(beans.isRegistered(name)).isFalse();
    }
}
