package dev.flagstone.benchmarks.local;

import static dev.flagstone.benchmarks.local.Contender.CACHE2K;
import static dev.flagstone.benchmarks.local.Contender.CAFFEINE;
import static dev.flagstone.benchmarks.local.Contender.CAFFEINE_NATIVE_TTL;
import static dev.flagstone.benchmarks.local.Contender.CAFFEINE_SAME_THREAD;
import static dev.flagstone.benchmarks.local.Contender.EHCACHE;
import static dev.flagstone.benchmarks.local.Contender.FLAGSTONE;
import static dev.flagstone.benchmarks.local.Contender.FLAGSTONE_STATISTICS;

import dev.flagstone.benchmarks.workload.Values;
import java.util.List;
import java.util.Locale;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.Duration;
import javax.cache.expiry.ModifiedExpiryPolicy;

/** What the caches hold and promise. Each data set is one table of the report. */
enum DataSet {
    STRINGS("100-byte strings", Values.STRINGS),
    TTL("100-byte strings with a TTL", Values.STRINGS),
    BY_VALUE("Objects by value", Values.PRODUCTS),
    BY_REFERENCE("Objects by reference", Values.PRODUCTS),
    EVICTING("Puts that all evict", Values.STRINGS);

    static final Duration TIME_TO_LIVE = Duration.ONE_HOUR;

    final String title;
    final Values values;

    DataSet(String title, Values values) {
        this.title = title;
        this.values = values;
    }

    List<Contender> contenders() {
        return switch (this) {
            case STRINGS -> List.of(FLAGSTONE, CAFFEINE, EHCACHE, CACHE2K, FLAGSTONE_STATISTICS);
            case TTL -> List.of(FLAGSTONE, CAFFEINE, CAFFEINE_NATIVE_TTL);
            case BY_VALUE -> List.of(FLAGSTONE, CAFFEINE);
            case BY_REFERENCE -> List.of(FLAGSTONE, CAFFEINE, CACHE2K);
            case EVICTING -> List.of(FLAGSTONE, CAFFEINE, CAFFEINE_SAME_THREAD, CACHE2K);
        };
    }

    List<Operation> operations() {
        return this == EVICTING ? List.of(Operation.EVICT) : List.of(Operation.GET, Operation.MIXED, Operation.PUT);
    }

    /**
     * Where every get must hit, the bound is a quarter above the entries, since a cache that divides its bound among
     * segments evicts before it is full. It is no higher because a half-empty Caffeine does not yet track reads.
     */
    int maxEntries(int entries) {
        return this == EVICTING ? entries : entries + entries / 4;
    }

    MutableConfiguration<String, Object> configuration() {
        var configuration = new MutableConfiguration<String, Object>()
                .setTypes(String.class, values.type())
                .setStoreByValue(this != BY_REFERENCE);
        return this == TTL
                ? configuration.setExpiryPolicyFactory(ModifiedExpiryPolicy.factoryOf(TIME_TO_LIVE))
                : configuration;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
