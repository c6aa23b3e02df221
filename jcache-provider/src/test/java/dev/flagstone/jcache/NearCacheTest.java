package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;

class NearCacheTest extends RemoteFixture {
    @Test
    void aHitStaysInTheProcessAndFollowsEveryWriteOfAnotherManager() throws IOException {
        Relay relay = own(new Relay(server));
        AtomicInteger reads = new AtomicInteger();
        relay.onRequest(request -> reads.addAndGet(request.contains(namespace + "/c:~") ? 1 : 0));
        Cache<Long, String> near = remote("servers=" + relay.address(), "caches.c.near-cache=1MiB");
        Cache<Long, String> other = remote();
        List<Runnable> writes = List.of(
                () -> other.put(7L, "new"),
                () -> other.replace(7L, "old", "new"),
                () -> set(other, 7L, () -> "new"),
                () -> other.getAndRemove(7L),
                other::removeAll,
                other::clear);

        for (Runnable write : writes) {
            other.put(7L, "old");
            await("a near hit", () -> {
                int before = reads.get();
                return near.get(7L).equals("old") && near.containsKey(7L) && reads.get() == before;
            });
            write.run();
            assertThat(near.get(7L)).isEqualTo(other.get(7L)).isNotEqualTo("old");
        }
        assertThat(reads).hasValueGreaterThanOrEqualTo(writes.size());
    }

    @Test
    void onMemcachedTheSettingStopsTheStart() throws IOException {
        String servers = "servers=" + addressOf("memcached");
        assertThatThrownBy(() -> connect(servers, "caches.c.near-cache=1MiB"))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("near-cache needs Flagstone's server");

        CacheManager manager = connect(servers, "defaults.near-cache=none");
        assertThatThrownBy(() -> manager.createCache("c", configuration().setNearCache(1L << 20)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("near-cache needs Flagstone's server");
    }

    @Test
    void aNearCacheThatCannotHelpIsLogged() {
        remote("defaults.near-cache=1MiB", "defaults.idle-ttl=1m");
        assertThat(logged).singleElement().asString().contains("gains nothing");
    }
}
