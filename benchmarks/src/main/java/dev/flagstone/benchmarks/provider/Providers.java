package dev.flagstone.benchmarks.provider;

import com.github.benmanes.caffeine.jcache.configuration.CaffeineConfiguration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.Caching;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import org.cache2k.Cache2kBuilder;
import org.cache2k.jcache.ExtendedMutableConfiguration;
import org.ehcache.config.builders.CacheConfigurationBuilder;
import org.ehcache.config.builders.ResourcePoolsBuilder;
import org.ehcache.config.units.MemoryUnit;
import org.ehcache.jsr107.Eh107Configuration;

/**
 * Creates bounded caches. JSR-107 has no way to state a bound, so each provider needs its own. A provider has one
 * cache at a time: close the cache's manager before asking for another.
 */
public final class Providers {
    private static final String CACHE_NAME = "benchmark";

    private Providers() {}

    /** The settings are named without their {@code flagstone.} prefix. */
    public static <K, V> Cache<K, V> flagstone(CompleteConfiguration<K, V> configuration, Map<String, ?> settings) {
        Properties properties = new Properties();
        settings.forEach((name, value) -> properties.setProperty("flagstone." + name, value.toString()));
        return create("dev.flagstone.jcache.FlagstoneCachingProvider", properties, configuration);
    }

    public static <K, V> Cache<K, V> caffeine(
            CompleteConfiguration<K, V> configuration, long maxEntries, Consumer<CaffeineConfiguration<K, V>> tuning) {
        var bounded = new CaffeineConfiguration<>(configuration).setMaximumSize(OptionalLong.of(maxEntries));
        tuning.accept(bounded);
        return create("com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider", new Properties(), bounded);
    }

    /** Stores by reference, without expiry. */
    public static <K, V> Cache<K, V> cache2k(Class<K> keyType, Class<V> valueType, long maxEntries) {
        var bounded =
                Cache2kBuilder.of(keyType, valueType).entryCapacity(maxEntries).disableStatistics(true);
        return create(
                "org.cache2k.jcache.provider.JCacheProvider",
                new Properties(),
                ExtendedMutableConfiguration.of(bounded).setStoreByValue(false));
    }

    /** Has an off-heap tier and no other, without expiry. That tier can be bounded only in bytes. */
    public static <K, V> Cache<K, V> ehcacheOffHeap(Class<K> keyType, Class<V> valueType, long mebibytes) {
        var offHeap = ResourcePoolsBuilder.newResourcePoolsBuilder().offheap(mebibytes, MemoryUnit.MB);
        return create(
                "org.ehcache.jsr107.EhcacheCachingProvider",
                new Properties(),
                Eh107Configuration.fromEhcacheCacheConfiguration(
                        CacheConfigurationBuilder.newCacheConfigurationBuilder(keyType, valueType, offHeap)));
    }

    /** Counts entries by iterating, which is the only way that JSR-107 offers. */
    public static long size(Cache<?, ?> cache) {
        long size = 0;
        for (var entries = cache.iterator(); entries.hasNext(); entries.next()) {
            size++;
        }
        return size;
    }

    private static <K, V> Cache<K, V> create(
            String provider, Properties properties, Configuration<K, V> configuration) {
        return Caching.getCachingProvider(provider)
                .getCacheManager(null, null, properties)
                .createCache(CACHE_NAME, configuration);
    }
}
