package dev.flagstone.server;

import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * A point in time, by every clock that a later process may be able to compare with its own.
 *
 * @param boot what {@link Clock#boot} said, which tells whether {@code nanos} can be compared
 */
record Moment(long unixMillis, UUID boot, long nanos) {
    static Moment of(Clock clock) {
        return new Moment(clock.unixMillis(), clock.boot(), clock.nanos());
    }

    /**
     * Returns the milliseconds since an earlier moment, or nothing if they cannot be known. The wall clock can be set
     * back and the monotonic one stands still in a machine that sleeps, so the one that has moved further is believed.
     */
    OptionalLong millisSince(Moment earlier) {
        long byWall = unixMillis - earlier.unixMillis;
        boolean sameBoot = boot.equals(earlier.boot) && !boot.equals(Clock.UNKNOWN_BOOT) && nanos - earlier.nanos >= 0;
        long millis = sameBoot ? Math.max(byWall, TimeUnit.NANOSECONDS.toMillis(nanos - earlier.nanos)) : byWall;
        return millis >= 0 ? OptionalLong.of(millis) : OptionalLong.empty();
    }
}
