package dev.flagstone.hibernate;

import java.util.concurrent.atomic.AtomicLong;

/** What this JVM knows of one server's versions, for as long as they can be compared. Times are in nanoseconds. */
final class Era {
    final Object epoch;

    private final long fillsFrom;
    private final AtomicLong seen;

    // Two earlier readings of the highest version, for a database that lags. Guarded by this.
    private long older;
    private long newer;
    private long newerAt;

    Era(Object epoch, long seen, long now, long pause) {
        this.epoch = epoch;
        this.fillsFrom = now + pause;
        this.seen = new AtomicLong(seen);
        this.newer = seen;
        this.newerAt = now;
    }

    boolean takesFills(long now) {
        return now - fillsFrom >= 0;
    }

    void see(long version) {
        if (version > seen.get()) {
            seen.accumulateAndGet(version, Math::max);
        }
    }

    long seen() {
        return seen.get();
    }

    /** Returns a version that had been seen at least {@code lag} ago, or 0. */
    synchronized long seenBefore(long lag, long now) {
        if (now - newerAt >= lag) {
            older = newer;
            newer = seen.get();
            newerAt = now;
        }
        return older;
    }
}
