package dev.flagstone.engine.slab;

import dev.flagstone.engine.Item;
import java.util.function.LongSupplier;

/** Milliseconds since a memory was made. They round down, so an item may go a millisecond early, but never late. */
final class Clock {
    static final int DEADLINE_BITS = 40;

    /** The deadline of what does not expire, or not within 34 years. */
    static final long NEVER = (1L << DEADLINE_BITS) - 1;

    /** In place of the time, where nothing has needed it so far. */
    static final long UNREAD = -1;

    private final LongSupplier nanos;
    private final long origin;

    Clock(LongSupplier nanos) {
        this.nanos = nanos;
        this.origin = nanos.getAsLong();
    }

    long now() {
        return (nanos.getAsLong() - origin) / 1_000_000;
    }

    /** Returns what the source said when the memory was made, in milliseconds. */
    long start() {
        return Math.floorDiv(origin, 1_000_000);
    }

    /** Reads the clock only if the deadline is one. */
    boolean hasPassed(long deadline) {
        return hasPassed(deadline, UNREAD);
    }

    boolean hasPassed(long deadline, long now) {
        return deadline != NEVER && deadline <= (now == UNREAD ? now() : now);
    }

    /** Returns the time if a write of the item needs it. */
    long nowFor(Item item) {
        boolean timeless = item.ttl() == Item.FOREVER
                && (item.updateTtl() == Item.FOREVER || item.updateTtl() == Item.KEEP_TTL)
                && item.lifespan() == Item.FOREVER;
        return timeless ? UNREAD : now();
    }

    static long deadline(long now, long ttl) {
        return ttl >= NEVER - now ? NEVER : now + Math.max(ttl, 0);
    }

    long ttl(long deadline) {
        return deadline == NEVER ? Item.FOREVER : deadline - now();
    }
}
