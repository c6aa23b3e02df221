package dev.flagstone.engine.slab;

import java.util.concurrent.atomic.AtomicLong;

/** A count that must stay within a limit: a memory's bytes, or a store's entries. */
final class Budget {
    private final AtomicLong used = new AtomicLong();
    private volatile long limit;

    Budget(long limit) {
        this.limit = limit;
    }

    /** Takes {@code wanted}, or else as many whole units as there are, and returns how much that was. */
    long take(long wanted, long unit) {
        while (true) {
            long before = used.get();
            long left = limit - before;
            long granted = wanted <= left ? wanted : left / unit * unit;
            if (granted <= 0) {
                return 0;
            }
            if (used.compareAndSet(before, before + granted)) {
                return granted;
            }
        }
    }

    void give(long amount) {
        if (amount != 0) {
            used.addAndGet(-amount);
        }
    }

    long limit() {
        return limit;
    }

    void limit(long limit) {
        this.limit = limit;
    }

    long used() {
        return used.get();
    }
}
