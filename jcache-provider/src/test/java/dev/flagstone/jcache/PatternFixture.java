package dev.flagstone.jcache;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs one test in this process, on Flagstone's server without and with a near cache, and on memcached. */
abstract class PatternFixture extends RemoteFixture {
    static final String LOCAL = "local";
    static final String NEAR = "near";

    private final Map<String, String> addresses = new HashMap<>();
    private FlagstoneCache<?, ?> local;

    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @ValueSource(strings = {LOCAL, "flagstone", NEAR, "memcached"})
    @interface Everywhere {}

    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    @interface OnServers {}

    /** Returns cache {@code c} as one more JVM would have it. In this process each call gives the first one's cache. */
    @SuppressWarnings("unchecked")
    <K, V> FlagstoneCache<K, V> open(String place, MutableConfiguration<K, V> configuration) {
        if (!place.equals(LOCAL)) {
            CacheManager manager = place.equals(NEAR) ? connect("defaults.near-cache=1MiB") : connect(servers(place));
            return (FlagstoneCache<K, V>) manager.createCache("c", configuration);
        }
        if (local == null) {
            local = (FlagstoneCache<K, V>) manager().createCache("c", configuration);
        }
        return (FlagstoneCache<K, V>) local;
    }

    <K, V> FlagstoneCache<K, V> open(String place) {
        return open(place, configuration());
    }

    /** Returns the setting that names the test's server of this kind. */
    String servers(String kind) {
        return addresses.computeIfAbsent(kind, unused -> {
            try {
                return "servers=" + addressOf(kind);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Lets at least this much time pass. The clock of another process cannot be injected. */
    void pass(String place, long millis) {
        advanceMillis(millis);
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis + 5);
        while (!place.equals(LOCAL) && end - System.nanoTime() > 0) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
    }

    /** Once every thread of the pool runs a later task, the earlier ones have ended. */
    static void awaitRefreshes(FlagstoneCache<?, ?> cache) {
        var pool = (ThreadPoolExecutor) ((FlagstoneCacheManager) cache.getCacheManager()).loaders;
        Phaser all = new Phaser(pool.getCorePoolSize());
        for (int i = 0; i < pool.getCorePoolSize(); i++) {
            pool.execute(all::arriveAndAwaitAdvance);
        }
        await("refreshes end", () -> all.getPhase() > 0);
    }

    @SuppressWarnings("unchecked")
    static <K, V> FlagstoneCache<K, V> flagstone(Cache<K, V> cache) {
        return cache.unwrap(FlagstoneCache.class);
    }
}
