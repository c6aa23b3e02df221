package dev.flagstone.hibernate;

import org.jspecify.annotations.Nullable;

/** For each server, a version that was given out before the database took a session's snapshot. Immutable. */
final class Snapshot {
    /** No record is quiet in this one. */
    static final long NONE = 0;

    private final @Nullable Era[] eras;
    private final long[] versions;

    Snapshot(@Nullable Era[] eras, long[] versions) {
        this.eras = eras;
        this.versions = versions;
    }

    @Nullable
    Era era(int server) {
        return eras[server];
    }

    /** Returns the version, if it can be compared with those of this era. */
    long in(@Nullable Era era, int server) {
        return era != null && eras[server] == era ? versions[server] : NONE;
    }

    /** Returns a snapshot that is no later than either. */
    Snapshot and(Snapshot other) {
        long[] lower = new long[versions.length];
        for (int server = 0; server < lower.length; server++) {
            lower[server] = Math.min(versions[server], other.in(eras[server], server));
        }
        return new Snapshot(eras, lower);
    }
}
