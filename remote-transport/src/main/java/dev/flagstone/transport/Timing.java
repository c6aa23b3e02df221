package dev.flagstone.transport;

import java.time.InstantSource;

/**
 * A fleet's times. Both durations are in nanoseconds, and are measured on the monotonic clock.
 *
 * @param wallClock serves only for deadlines that are carried beside a value
 */
record Timing(long timeout, long lease, InstantSource wallClock) {
    long leaseMillis() {
        return lease / 1_000_000;
    }
}
