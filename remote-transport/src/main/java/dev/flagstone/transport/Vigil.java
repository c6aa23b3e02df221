package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import dev.flagstone.transport.Call.Status;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A watch on a lock that another JVM holds. A lock that has not been renewed for the whole of its lease, on this JVM's
 * monotonic clock, is broken. No clocks are compared.
 */
final class Vigil {
    /** A thread that holds a lock waits so many leases for another: a deadlock across JVMs shows in no other way. */
    static final int PATIENCE = 6;

    private static final long FIRST_PAUSE = TimeUnit.MICROSECONDS.toNanos(100);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(25);

    private long holder;
    private int renewals;
    private long since;

    /** Returns the key's entry, with its value read {@code into}, as soon as it is not locked. */
    Entry awaitUnlocked(Slot slot, Item into) {
        long began = System.nanoTime();
        long pause = FIRST_PAUSE;
        boolean interrupted = false;
        try {
            Entry entry;
            while ((entry = ifUnlocked(slot, into)) == null) {
                if (System.nanoTime() - began > PATIENCE * slot.node.timing.lease() && Turns.heldByThisThread() > 1) {
                    throw new IllegalStateException("Likely deadlock: this thread has locked one key, and has waited "
                            + PATIENCE + " leases for another that is locked in another JVM. Use keys in one order.");
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(this, ThreadLocalRandom.current().nextLong(pause / 2, pause));
                pause = Math.min(pause + pause / 2, LONGEST_PAUSE);
            }
            return entry;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Like {@link #awaitUnlocked}, but returns null where that would wait. */
    @Nullable
    Entry ifUnlocked(Slot slot, Item into) {
        while (true) {
            Entry entry = slot.read(into, true);
            if (!entry.isLocked()) {
                return entry;
            }
            if (!hasLapsed(entry.envelope)) {
                return null;
            }
            Status status = slot.write(Draft.again(slot, entry, into), entry.cas, entry.horizon).status;
            if (status == Status.FULL || status == Status.TOO_LARGE) {
                slot.delete(entry.cas);
            }
        }
    }

    private boolean hasLapsed(Envelope lock) {
        long now = System.nanoTime();
        if (lock.holder != holder || lock.renewals != renewals) {
            holder = lock.holder;
            renewals = lock.renewals;
            since = now;
            return false;
        }
        return now - since > TimeUnit.MILLISECONDS.toNanos(lock.leaseMillis);
    }
}
