package dev.flagstone.server;

import dev.flagstone.engine.Item;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** The server's time, and the protocol's way of stating it. */
interface Clock {
    /** The largest exptime that counts from now. A larger one is a Unix time. */
    long MAX_RELATIVE_EXPTIME = 30 * 24 * 60 * 60;

    UUID UNKNOWN_BOOT = new UUID(0, 0);

    Clock SYSTEM = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public long unixMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public UUID boot() {
            try {
                // On Linux, every JVM counts its nanoseconds from the boot.
                return UUID.fromString(Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
                        .strip());
            } catch (IOException | IllegalArgumentException notLinux) {
                return UNKNOWN_BOOT;
            }
        }
    };

    /** Returns the monotonic time, by which everything expires. */
    long nanos();

    /** Returns what is the same for two processes only if their {@link #nanos} can be compared. */
    default UUID boot() {
        return UNKNOWN_BOOT;
    }

    /** Returns the monotonic time by which leases end, which must keep pace with that of the clients. */
    default long leaseNanos() {
        return System.nanoTime();
    }

    /** Returns the wall time, which serves only to translate, to report, and to span a restart. */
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
