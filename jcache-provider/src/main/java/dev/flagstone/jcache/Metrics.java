package dev.flagstone.jcache;

import dev.flagstone.engine.Usage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Unlike {@link Statistics} these are always kept, since none of them costs a get or a put anything. */
final class Metrics implements FlagstoneCacheMXBean {
    private static final double NANOS_PER_MILLI = 1e6;

    /** A count that took longer is reused, so that a monitor which polls cannot keep the servers busy. */
    private static final long QUICK_COUNT = TimeUnit.MILLISECONDS.toNanos(250);

    private static final int REUSE_FACTOR = 20;

    private final Supplier<Usage> counter;
    private final boolean remote;
    private final LongSupplier queuedWrites;
    private final LongSupplier clock;
    private final LongAdder loads = new LongAdder();
    private final LongAdder loadFailures = new LongAdder();
    private final LongAdder loadNanos = new LongAdder();
    private final LongAccumulator longestLoad = new LongAccumulator(Math::max, 0);

    // Guarded by this.
    private @Nullable Usage counted;
    private long reusedUntil;

    Metrics(Supplier<Usage> counter, boolean remote, LongSupplier queuedWrites, LongSupplier clock) {
        this.counter = counter;
        this.remote = remote;
        this.queuedWrites = queuedWrites;
        this.clock = clock;
    }

    long now() {
        return clock.getAsLong();
    }

    void loaded(long start, boolean failed) {
        long nanos = now() - start;
        loadNanos.add(nanos);
        longestLoad.accumulate(nanos);
        if (failed) {
            loadFailures.increment();
        }
        loads.increment();
    }

    private synchronized Usage usage() {
        long start = now();
        if (counted != null && start - reusedUntil < 0) {
            return counted;
        }
        Usage usage = counter.get();
        long nanos = now() - start;
        counted = remote && nanos > QUICK_COUNT ? usage : null;
        reusedUntil = start + REUSE_FACTOR * nanos;
        return usage;
    }

    @Override
    public long getEntryCount() {
        return usage().entries();
    }

    @Override
    public long getBytes() {
        return usage().bytes();
    }

    @Override
    public long getEvictionCount() {
        return remote ? -1 : usage().evictions();
    }

    @Override
    public long getLoadCount() {
        return loads.sum();
    }

    @Override
    public long getLoadFailureCount() {
        return loadFailures.sum();
    }

    @Override
    public double getTotalLoadMillis() {
        return loadNanos.sum() / NANOS_PER_MILLI;
    }

    @Override
    public double getLongestLoadMillis() {
        return longestLoad.get() / NANOS_PER_MILLI;
    }

    @Override
    public long getQueuedWriteCount() {
        return queuedWrites.getAsLong();
    }
}
