package dev.flagstone.jcache;

import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.management.CacheStatisticsMXBean;

/** A cache's statistics. Counts are exact. Times are sampled, since two looks at the clock cost as much as a get. */
final class Statistics implements CacheStatisticsMXBean {
    static final long UNTIMED = Long.MIN_VALUE;

    private static final int ONE_IN = 128;
    private static final float NANOS_PER_MICRO = 1_000;

    final Timer gets = new Timer();
    final Timer puts = new Timer();
    final Timer removes = new Timer();

    private final Store store;
    private final LongAdder hitCount = new LongAdder();
    private final LongAdder missCount = new LongAdder();
    private final LongAdder putCount = new LongAdder();
    private final LongAdder removalCount = new LongAdder();
    private volatile long evictionsAtStart;
    private volatile boolean enabled;

    final class Timer {
        private long nanos;
        private long operations;
        private volatile boolean sampled;

        long start() {
            return enabled && (!sampled || (ThreadLocalRandom.current().nextInt() & (ONE_IN - 1)) == 0)
                    ? System.nanoTime()
                    : UNTIMED;
        }

        void stop(long start, int count) {
            if (start != UNTIMED) {
                record(System.nanoTime() - start, count);
            }
        }

        private synchronized void record(long elapsed, int count) {
            nanos += elapsed;
            operations += count;
            sampled = operations > 0;
        }

        private synchronized float averageMicros() {
            return operations == 0 ? 0 : nanos / NANOS_PER_MICRO / operations;
        }

        private synchronized void reset() {
            nanos = 0;
            operations = 0;
            sampled = false;
        }
    }

    Statistics(Store store) {
        this.store = store;
    }

    boolean isEnabled() {
        return enabled;
    }

    void enable(boolean enable) {
        if (enable && !enabled) {
            clear();
        }
        enabled = enable;
    }

    void read(boolean hit) {
        if (enabled) {
            (hit ? hitCount : missCount).increment();
        }
    }

    /** A new entry that is dead on arrival was not put. */
    void wrote(Outcome outcome, long ttlOnCreate) {
        if (enabled) {
            if (outcome == Outcome.UPDATED || (outcome == Outcome.CREATED && ttlOnCreate > 0)) {
                putCount.increment();
            } else if (outcome == Outcome.DELETED) {
                removalCount.increment();
            }
        }
    }

    void removedAtOnce(long count) {
        removalCount.add(count);
    }

    @Override
    public void clear() {
        hitCount.reset();
        missCount.reset();
        putCount.reset();
        removalCount.reset();
        gets.reset();
        puts.reset();
        removes.reset();
        evictionsAtStart = store.usage().evictions();
    }

    @Override
    public long getCacheHits() {
        return hitCount.sum();
    }

    @Override
    public float getCacheHitPercentage() {
        return percentage(getCacheHits(), getCacheMisses());
    }

    @Override
    public long getCacheMisses() {
        return missCount.sum();
    }

    @Override
    public float getCacheMissPercentage() {
        return percentage(getCacheMisses(), getCacheHits());
    }

    @Override
    public long getCacheGets() {
        return getCacheHits() + getCacheMisses();
    }

    @Override
    public long getCachePuts() {
        return putCount.sum();
    }

    @Override
    public long getCacheRemovals() {
        return removalCount.sum();
    }

    @Override
    public long getCacheEvictions() {
        return store.usage().evictions() - evictionsAtStart;
    }

    @Override
    public float getAverageGetTime() {
        return gets.averageMicros();
    }

    @Override
    public float getAveragePutTime() {
        return puts.averageMicros();
    }

    @Override
    public float getAverageRemoveTime() {
        return removes.averageMicros();
    }

    private static float percentage(long part, long rest) {
        return part == 0 ? 0 : 100f * part / (part + rest);
    }
}
