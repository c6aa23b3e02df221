package dev.flagstone.hibernate;

import dev.flagstone.engine.Ledger;
import dev.flagstone.engine.Trip;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The ledger, and the {@link Era} that each of its servers is in. Times are in nanoseconds. Thread-safe. */
final class Servers {
    final Ledger ledger;
    final Rules rules;
    final long lease;

    private final long replicaLag;
    private final LongSupplier clock;
    private final AtomicReferenceArray<@Nullable Era> eras;

    /** Whether a server has failed before its first answer, and so may have lost marks like one that restarts. */
    private volatile boolean beganBadly;

    Servers(Ledger ledger, Rules rules, long lease, long replicaLag, LongSupplier clock) {
        this.ledger = ledger;
        this.rules = rules;
        this.lease = lease;
        this.replicaLag = replicaLag;
        this.clock = clock;
        this.eras = new AtomicReferenceArray<>(ledger.servers());
    }

    int count() {
        return eras.length();
    }

    long now() {
        return clock.getAsLong();
    }

    Snapshot snapshot() {
        @Nullable Era[] current = new Era[count()];
        long[] versions = new long[current.length];
        for (int server = 0; server < current.length; server++) {
            Era era = eras.get(server);
            current[server] = era;
            if (era != null) {
                versions[server] = replicaLag == 0 ? era.seen() : era.seenBefore(replicaLag, now());
            }
        }
        return new Snapshot(current, versions);
    }

    /** Returns the snapshot's version on a server that is in this era, if a fill may rely on it. */
    long forFills(Snapshot snapshot, @Nullable Era era, int server) {
        return era != null && eras.get(server) == era && era.takesFills(now())
                ? snapshot.in(era, server)
                : Snapshot.NONE;
    }

    /** Takes note of a trip that has ended, and returns the era that it met, or null if it failed. */
    @Nullable
    Era learnFrom(Trip trip) {
        Object epoch = trip.epoch;
        while (true) {
            Era known = eras.get(trip.server);
            if (trip.failure != null || epoch == null) {
                if (known == null) {
                    beganBadly = true;
                }
                return null;
            }
            if (known != null && known.epoch.equals(epoch)) {
                known.see(trip.highest);
                return known;
            }
            long pause = known != null || beganBadly ? rules.pauseAfterRestart(lease) : 0;
            eras.compareAndSet(trip.server, known, new Era(epoch, trip.highest, now(), pause));
        }
    }
}
