package dev.flagstone.jcache;

import java.util.concurrent.TimeUnit;

/** The time between attempts, which doubles for as long as they fail. For one thread. */
final class Pause {
    private static final long FIRST = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST = TimeUnit.SECONDS.toNanos(5);

    private long length;
    private long began;

    void after(boolean success) {
        length = success ? 0 : Math.max(FIRST, Math.min(2 * length, LONGEST));
        began = System.nanoTime();
    }

    /** Returns whether the last attempt has failed. */
    boolean isOn() {
        return length > 0;
    }

    /** Returns the nanoseconds until the next attempt, which are not positive once it may be made. */
    long left() {
        return isOn() ? length - (System.nanoTime() - began) : 0;
    }
}
