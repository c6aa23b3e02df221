package dev.flagstone.benchmarks.hitratio;

import dev.flagstone.benchmarks.provider.Providers;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;

/** The eviction policies that are compared. */
enum Policy {
    ADAPTIVE("Flagstone adaptive"),
    LRU("Flagstone lru"),

    /** Does its maintenance on the calling thread, so that it sees every read and stays within its bound. */
    CAFFEINE("Caffeine");

    final String label;

    Policy(String label) {
        this.label = label;
    }

    /** Gets each key from a new cache, puts it on a miss, and returns the hits in percent. */
    double hitRatio(List<String> requests, int maxEntries) {
        Cache<String, String> cache = open(maxEntries);
        try {
            long hits = 0;
            for (String key : requests) {
                if (cache.get(key) == null) {
                    cache.put(key, "value");
                } else {
                    hits++;
                }
            }
            long size = Providers.size(cache);
            if (size > maxEntries) {
                throw new IllegalStateException(label + " holds " + size + " entries, over its bound of " + maxEntries);
            }
            return 100.0 * hits / requests.size();
        } finally {
            cache.getCacheManager().close();
        }
    }

    private Cache<String, String> open(int maxEntries) {
        var configuration = new MutableConfiguration<String, String>().setTypes(String.class, String.class);
        if (this == CAFFEINE) {
            return Providers.caffeine(
                    configuration, maxEntries, caffeine -> caffeine.setExecutorFactory(() -> Runnable::run));
        }
        return Providers.flagstone(
                configuration,
                Map.of("max-memory", "1GiB", "defaults.max-entries", maxEntries, "defaults.eviction", this));
    }

    /** The name on the command line, and in Flagstone's {@code eviction} setting. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
