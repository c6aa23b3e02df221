package dev.flagstone.benchmarks.hibernate;

import static org.ehcache.config.builders.CacheConfigurationBuilder.newCacheConfigurationBuilder;
import static org.ehcache.config.builders.ResourcePoolsBuilder.heap;
import static org.ehcache.config.builders.ResourcePoolsBuilder.newResourcePoolsBuilder;

import com.github.benmanes.caffeine.jcache.configuration.CaffeineConfiguration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import org.ehcache.config.units.MemoryUnit;
import org.ehcache.impl.serialization.CompactJavaSerializer;
import org.ehcache.jsr107.Eh107Configuration;
import org.hibernate.cache.internal.SimpleCacheKeysFactory;
import org.hibernate.cache.jcache.internal.JCacheRegionFactory;
import org.hibernate.cache.spi.RegionFactory;
import org.redisson.api.RedissonClient;
import org.redisson.jcache.configuration.RedissonConfiguration;

/**
 * Hibernate's settings for hibernate-jcache on each peer. All have room for everything and no expiry, and their keys are
 * plain ids, which is faster than Hibernate's default.
 */
final class Peers {
    private static final String TIMESTAMPS = RegionFactory.DEFAULT_UPDATE_TIMESTAMPS_REGION_UNQUALIFIED_NAME;
    private static final List<String> REGIONS = List.of(
            Product.REGION,
            Product.REVIEWS_REGION,
            Review.REGION,
            RegionFactory.DEFAULT_QUERY_RESULTS_REGION_UNQUALIFIED_NAME,
            TIMESTAMPS);

    private static final long MOST_ENTRIES = 1_000_000;
    private static final long MEBIBYTES_A_REGION = 64;

    private Peers() {}

    static Map<String, ?> caffeine() {
        return jcache("com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider", region -> {
            var configuration = new CaffeineConfiguration<>().setMaximumSize(OptionalLong.of(MOST_ENTRIES));
            return configuration.setStoreByValue(false);
        });
    }

    /** The few timestamps stay on the heap. */
    static Map<String, ?> ehcacheOffHeap() {
        ClassLoader loader = Peers.class.getClassLoader();
        return jcache("org.ehcache.jsr107.EhcacheCachingProvider", region -> {
            var offHeap = newResourcePoolsBuilder().offheap(MEBIBYTES_A_REGION, MemoryUnit.MB);
            return Eh107Configuration.fromEhcacheCacheConfiguration(
                    region.equals(TIMESTAMPS)
                            ? newCacheConfigurationBuilder(Object.class, Object.class, heap(MOST_ENTRIES))
                            : newCacheConfigurationBuilder(Object.class, Object.class, offHeap)
                                    .withKeySerializer(new CompactJavaSerializer<>(loader))
                                    .withValueSerializer(new CompactJavaSerializer<>(loader)));
        });
    }

    static Map<String, ?> redisson(RedissonClient client) {
        return jcache(
                "org.redisson.jcache.JCachingProvider",
                region -> RedissonConfiguration.fromInstance(client, new MutableConfiguration<>()));
    }

    private static Map<String, ?> jcache(String provider, Function<String, Configuration<Object, Object>> regions) {
        CacheManager manager = Caching.getCachingProvider(provider).getCacheManager();
        REGIONS.forEach(region -> manager.createCache(region, regions.apply(region)));
        return Map.of(
                "hibernate.cache.region.factory_class",
                new JCacheRegionFactory(SimpleCacheKeysFactory.INSTANCE),
                "hibernate.javax.cache.cache_manager",
                manager,
                "hibernate.javax.cache.missing_cache_strategy",
                "fail");
    }
}
