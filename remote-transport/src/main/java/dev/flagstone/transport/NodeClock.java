package dev.flagstone.transport;

import java.time.InstantSource;

/** Unix time in milliseconds as a server has it, if it tells, and else as this machine does. */
final class NodeClock {
    private final InstantSource wallClock;
    private volatile long offset;

    NodeClock(InstantSource wallClock) {
        this.wallClock = wallClock;
    }

    long now() {
        return at(local());
    }

    long at(long local) {
        return local + offset;
    }

    long local() {
        return wallClock.millis();
    }

    /** Moves this clock no further than a reading proves necessary, so that a slow answer does no harm. */
    void adjust(long askedAt, long told) {
        offset = Math.max(told - local(), Math.min(offset, told - askedAt));
    }
}
