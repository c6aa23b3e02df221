package dev.flagstone.benchmarks.remote;

import com.spotify.folsom.MemcacheClient;
import com.spotify.folsom.MemcacheClientBuilder;
import com.spotify.folsom.MemcacheStatus;
import dev.flagstone.benchmarks.provider.Providers;
import dev.flagstone.benchmarks.workload.Values;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.cache.Cache;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.jcache.configuration.RedissonConfiguration;

/** The clients that are timed, each with its defaults: one connection, the text protocol, its own way with objects. */
enum Peer {
    FLAGSTONE("Flagstone") {
        @Override
        Client connect(InetSocketAddress server, Values values) {
            return Client.of(flagstone(server, values), () -> {});
        }
    },
    XMEMCACHED("xmemcached") {
        @Override
        Client connect(InetSocketAddress server, Values values) throws IOException {
            var client = new XMemcachedClientBuilder(List.of(server)).build();
            return new Client() {
                @Override
                public @Nullable Object get(String key) throws Exception {
                    return client.get(key);
                }

                @Override
                public Iterable<?> getAll(Set<String> keys) throws Exception {
                    return client.get(keys).values();
                }

                @Override
                public void put(String key, Object value) throws Exception {
                    checkStored(client.set(key, 0, value));
                }

                @Override
                public void close() throws IOException {
                    client.shutdown();
                }
            };
        }
    },
    FOLSOM("Folsom") {
        @Override
        @SuppressWarnings("unchecked") // It is given only values of its type.
        Client connect(InetSocketAddress server, Values values) throws Exception {
            MemcacheClientBuilder<?> builder = values == Values.STRINGS
                    ? MemcacheClientBuilder.newStringClient()
                    : MemcacheClientBuilder.newSerializableObjectClient();
            var client = (MemcacheClient<Object>) builder.withAddress(server.getHostString(), server.getPort())
                    .connectAscii();
            client.awaitConnected(10, TimeUnit.SECONDS);
            return new Client() {
                @Override
                public @Nullable Object get(String key) {
                    return client.get(key).toCompletableFuture().join();
                }

                @Override
                public Iterable<?> getAll(Set<String> keys) {
                    return client.get(List.copyOf(keys)).toCompletableFuture().join();
                }

                @Override
                public void put(String key, Object value) {
                    checkStored(client.set(key, value, 0).toCompletableFuture().join() == MemcacheStatus.OK);
                }

                @Override
                public void close() {
                    client.shutdown();
                }
            };
        }
    },
    SPYMEMCACHED("spymemcached") {
        @Override
        Client connect(InetSocketAddress server, Values values) throws IOException {
            var client = new net.spy.memcached.MemcachedClient(server);
            return new Client() {
                @Override
                public @Nullable Object get(String key) {
                    return client.get(key);
                }

                @Override
                public Iterable<?> getAll(Set<String> keys) {
                    return client.getBulk(keys).values();
                }

                @Override
                public void put(String key, Object value) throws Exception {
                    checkStored(client.set(key, 0, value).get());
                }

                @Override
                public void close() {
                    client.shutdown();
                }
            };
        }
    },

    /** Its JCache, on Redis, with its default pool of connections. */
    REDISSON("Redisson") {
        @Override
        Client connect(InetSocketAddress server, Values values) {
            Config config = new Config();
            config.useSingleServer().setAddress("redis://" + server.getHostString() + ":" + server.getPort());
            RedissonClient redisson = Redisson.create(config);
            Cache<String, Object> cache = Caching.getCachingProvider("org.redisson.jcache.JCachingProvider")
                    .getCacheManager()
                    .createCache(values.name(), RedissonConfiguration.fromInstance(redisson, typed(values)));
            return Client.of(cache, redisson::shutdown);
        }
    };

    final String label;

    Peer(String label) {
        this.label = label;
    }

    abstract Client connect(InetSocketAddress server, Values values) throws Exception;

    static Cache<String, Object> flagstone(InetSocketAddress server, Values values) {
        return Providers.flagstone(typed(values), Map.of("servers", server.getHostString() + ":" + server.getPort()));
    }

    private static MutableConfiguration<String, Object> typed(Values values) {
        return new MutableConfiguration<String, Object>().setTypes(String.class, values.type());
    }

    private static void checkStored(boolean stored) {
        if (!stored) {
            throw new IllegalStateException("The server did not store a value");
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
