package dev.flagstone.server;

import dev.flagstone.engine.Item;

/** The server's time, and the protocol's way of stating it. */
interface Clock {
    /** The largest exptime that counts from now. A larger one is a Unix time. */
    long MAX_RELATIVE_EXPTIME = 30 * 24 * 60 * 60;

    Clock SYSTEM = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public long unixMillis() {
            return System.currentTimeMillis();
        }
    };

    /** Returns the monotonic time, by which everything expires. */
    long nanos();

    /** Returns the monotonic time by which leases end, which must keep pace with that of the clients. */
    default long leaseNanos() {
        return System.nanoTime();
    }

    /** Returns the wall time, which serves only to translate and to report. */
    long unixMillis();

    /** Returns the time to live, in milliseconds, that an exptime stands for. */
    default long ttl(long exptime) {
        if (exptime == 0) {
            return Item.FOREVER;
        }
        return Math.max(0, exptime * 1000 - (exptime > MAX_RELATIVE_EXPTIME ? unixMillis() : 0));
    }

    /** Returns a time to live in seconds, rounded up so that it reads as it was written, or -1 for none. */
    static long seconds(long ttl) {
        return ttl == Item.FOREVER ? -1 : (ttl + 999) / 1000;
    }
}
