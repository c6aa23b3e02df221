package dev.flagstone.engine.slab;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Frees memory across the shards. Dead items go first, wherever they are. After that a shard evicts for itself, but
 * only while its sweep is level with the others'; one that is ahead is given pages from the one furthest behind.
 */
final class Reclaimer {
    private static final int MAX_ROUNDS_AHEAD = 2;
    private static final int STEPS_PER_LOCK = 256;

    private final Shard[] shards;
    private final Budget budget;
    private final Clock clock;

    /** No item in any shard expires sooner. Shards only lower it. */
    private final AtomicLong earliestDeadline;

    /** Taken before a shard's lock. With one collector at a time, large writes cannot starve each other. */
    private final ReentrantLock collecting = new ReentrantLock();

    private volatile long slowestRound;

    /** Until then writers leave dead items to the background, because a listener is behind with many of them. */
    private volatile long pausedUntil;

    Reclaimer(Shard[] shards, Budget budget, Clock clock, AtomicLong earliestDeadline) {
        this.shards = shards;
        this.budget = budget;
        this.clock = clock;
        this.earliestDeadline = earliestDeadline;
    }

    boolean hasDead() {
        return clock.hasPassed(Math.max(earliestDeadline.get(), pausedUntil));
    }

    /** Reclaims a page's dead items, if there may be any, and returns whether so. It unlocks the shard meanwhile. */
    boolean reapFor(Shard locked) {
        if (!hasDead()) {
            return false;
        }
        locked.unlock();
        try {
            long now = clock.now();
            reapPage(locked.deadlines.earliest() <= now ? locked : mostOverdue(), now);
        } finally {
            locked.lock();
        }
        return true;
    }

    /** Reclaims all that is dead by now. */
    void reapAll() {
        long now = clock.now();
        for (Shard shard : shards) {
            while (shard.deadlines.earliest() <= now) {
                reapPage(shard, now);
            }
        }
    }

    private void reapPage(Shard shard, long now) {
        shard.lock();
        try {
            if (!shard.reapPage(now)) {
                pausedUntil = now + Shard.POSTPONE_MILLIS;
            }
        } finally {
            shard.unlock();
        }
        if (shard.deadlines.earliest() > now) {
            earliestDeadline.set(mostOverdue().deadlines.earliest());
            // A shard may have lowered the bound just before it was raised.
            earliestDeadline.accumulateAndGet(mostOverdue().deadlines.earliest(), Math::min);
        }
    }

    private Shard mostOverdue() {
        Shard first = shards[0];
        for (Shard shard : shards) {
            first = shard.deadlines.earliest() < first.deadlines.earliest() ? shard : first;
        }
        return first;
    }

    boolean maySweep(Shard locked) {
        if (locked.sweep.round() > slowestRound + MAX_ROUNDS_AHEAD) {
            slowestRound = slowest().sweep.round();
        }
        return locked.evictable > 0 && locked.sweep.round() <= slowestRound + MAX_ROUNDS_AHEAD;
    }

    private Shard slowest() {
        Shard slowest = shards[0];
        for (Shard shard : shards) {
            slowest = shard.sweep.round() < slowest.sweep.round() ? shard : slowest;
        }
        return slowest;
    }

    /** Puts so many bytes into the shard's purse, if they can be had. It unlocks the shard meanwhile. */
    boolean fund(Shard locked, long bytes) {
        locked.unlock();
        long collected = 0;
        try {
            collecting.lock();
            collected = collect(bytes);
        } finally {
            // In this order the next collector finds the memory in an item, and never in flight.
            locked.lock();
            if (collecting.isHeldByCurrentThread()) {
                collecting.unlock();
            }
            locked.purse.refund(collected);
        }
        return collected == bytes;
    }

    /** Evicts until a lowered limit holds, or nothing is left to evict. */
    void shrinkToLimit() {
        collecting.lock();
        try {
            long excess = budget.used() - budget.limit();
            if (excess > 0) {
                reapAll();
                budget.give(collect(Math.max(0, budget.used() - budget.limit())));
            }
        } finally {
            collecting.unlock();
        }
    }

    private long collect(long bytes) {
        long since = slowest().sweep.round();
        long collected = budget.take(bytes, 1);
        try {
            for (boolean more = true; more && collected < bytes; collected += budget.take(bytes - collected, 1)) {
                Shard shard = slowest();
                shard.lock();
                try {
                    more = shard.evictable > 0;
                    for (int i = 0; i < STEPS_PER_LOCK && shard.purse.isEmpty() && shard.sweep.step(since); i++) {
                        shard.compact();
                    }
                    collected += shard.purse.withdraw(bytes - collected);
                } finally {
                    shard.unlock();
                }
                more = more || hasEvictable();
            }
        } catch (RuntimeException | Error e) {
            budget.give(collected);
            throw e;
        }
        return collected;
    }

    private boolean hasEvictable() {
        for (Shard shard : shards) {
            shard.lock();
            boolean found = shard.evictable > 0;
            shard.unlock();
            if (found) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether evicting all would free so many bytes. An estimate, since it takes no lock. */
    boolean couldFund(long bytes) {
        long pinned = 0;
        for (Shard shard : shards) {
            pinned += shard.pinnedBytes;
        }
        return bytes <= budget.limit() - pinned;
    }
}
