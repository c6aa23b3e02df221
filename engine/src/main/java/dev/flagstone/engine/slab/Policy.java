package dev.flagstone.engine.slab;

import dev.flagstone.engine.Eviction;
import org.jspecify.annotations.Nullable;

/** Chooses which item of one table goes next. Reads reach it only as a mark on the item. */
interface Policy {
    static @Nullable Policy of(Eviction eviction, Shard shard) {
        return switch (eviction) {
            case ADAPTIVE -> new AdaptivePolicy(shard::tagOf);
            case LRU -> new RecencyPolicy(shard::tagOf);
            case NONE -> null;
        };
    }

    void added(long item, int tag);

    void removed(long item);

    /** The replacement takes the item's place in line. It has the item's {@link Header#IN_WINDOW} already. */
    void replaced(long item, long replacement);

    /** Looks at the next item of a table that has one. Returns the item to evict, or none if it spared one. */
    long step(boolean maySpare);

    /** Returns the tag of the item that the last step gave up. */
    int victimTag();

    /** Returns what the purse must afford before {@link #resize}. */
    default long costToResize(int homes) {
        return 0;
    }

    /** Fits what the policy remembers to an index with so many homes. */
    default void resize(int homes, Purse purse) {}

    default long cost() {
        return 0;
    }

    /** Returns whether the item was read or rewritten since the last call. */
    static boolean takeUse(long item) {
        boolean used = OffHeap.isMarked(item);
        if (used) {
            OffHeap.mark(item, false);
            Header.setTrait(item, Header.WAS_READ, true);
        }
        if (Header.has(Header.state(item), Header.REWRITTEN)) {
            Header.setTrait(item, Header.REWRITTEN, false);
            return true;
        }
        return used;
    }
}
