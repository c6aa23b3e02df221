package dev.flagstone.benchmarks.local;

import dev.flagstone.benchmarks.provider.Providers;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.EternalExpiryPolicy;

/** The caches that are timed, each in its best ordinary configuration. Statistics are off unless named. */
enum Contender {
    /** The defaults: strings are copied off the heap, and eviction is adaptive. */
    FLAGSTONE("Flagstone"),

    /**
     * Strings are stored by reference, which spares the copier's check and is as safe, since they are immutable.
     * Objects by value go through the only copier it ships, Java serialization.
     */
    CAFFEINE("Caffeine"),

    /** As {@link #CAFFEINE}, with its own {@code expireAfterWrite} in place of the standard {@code ExpiryPolicy}. */
    CAFFEINE_NATIVE_TTL("Caffeine, native TTL"),

    /**
     * As {@link #CAFFEINE}, with maintenance on the calling thread. That rivals the default where every put evicts.
     * Elsewhere it gains on some puts but loses more on gets.
     */
    CAFFEINE_SAME_THREAD("Caffeine, same thread"),

    /** The off-heap tier alone, with its built-in string serializer and the memory that Flagstone gets. */
    EHCACHE("Ehcache off-heap"),

    /** Its own configuration, which drops the copying and listener support that a plain JCache one adds. */
    CACHE2K("cache2k"),

    /** As {@link #FLAGSTONE}, with JCache statistics enabled. */
    FLAGSTONE_STATISTICS("Flagstone, statistics on");

    private static final long OFF_HEAP_BYTES_PER_ENTRY = 512;
    private static final long LEAST_OFF_HEAP_MEBIBYTES = 64;

    final String label;

    Contender(String label) {
        this.label = label;
    }

    Cache<String, Object> open(DataSet dataSet, int maxEntries) {
        MutableConfiguration<String, Object> configuration = dataSet.configuration();
        long mebibytes = Math.max(LEAST_OFF_HEAP_MEBIBYTES, (maxEntries * OFF_HEAP_BYTES_PER_ENTRY) >> 20);
        return switch (this) {
            case FLAGSTONE, FLAGSTONE_STATISTICS ->
                Providers.flagstone(
                        configuration.setStatisticsEnabled(this == FLAGSTONE_STATISTICS),
                        Map.of("max-memory", mebibytes + "MiB", "defaults.max-entries", maxEntries));
            case CAFFEINE, CAFFEINE_NATIVE_TTL, CAFFEINE_SAME_THREAD ->
                Providers.caffeine(configuration, maxEntries, caffeine -> {
                    caffeine.setStoreByValue(dataSet == DataSet.BY_VALUE);
                    if (this == CAFFEINE_SAME_THREAD) {
                        caffeine.setExecutorFactory(() -> Runnable::run);
                    }
                    if (this == CAFFEINE_NATIVE_TTL) {
                        long nanos =
                                DataSet.TIME_TO_LIVE.getTimeUnit().toNanos(DataSet.TIME_TO_LIVE.getDurationAmount());
                        caffeine.setExpiryPolicyFactory(EternalExpiryPolicy.factoryOf());
                        caffeine.setExpireAfterWrite(OptionalLong.of(nanos));
                    }
                });
            case EHCACHE -> Providers.ehcacheOffHeap(String.class, configuration.getValueType(), mebibytes);
            case CACHE2K -> Providers.cache2k(String.class, configuration.getValueType(), maxEntries);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
