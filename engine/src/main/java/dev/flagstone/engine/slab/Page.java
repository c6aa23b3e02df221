package dev.flagstone.engine.slab;

import org.jspecify.annotations.Nullable;

/** The unit in which memory changes hands, and what its holder notes about it. Guarded by the holder's lock. */
final class Page {
    static final int SIZE = 1 << 14;

    /** What a page takes from a budget: itself, its read marks and this object. */
    static final int COST = SIZE + OffHeap.MARK_BYTES_PER_PAGE + 72;

    final long address;

    int sizeClass;
    int usedChunks;

    /** The offset up to which chunks have ever been handed out; the rest is garbage. */
    int carved;

    /** The offset of the first freed chunk, or -1. */
    int firstFree;

    // Its neighbours among all pages of its shard.
    @Nullable
    Page older;

    @Nullable
    Page newer;

    // Its neighbours among the pages of its class that have room.
    @Nullable
    Page previous;

    @Nullable
    Page next;

    /** No item here expires sooner. */
    long earliestDeadline = Clock.NEVER;

    int deadlinePosition;

    /** The key and the value of each item here that holds objects by reference. */
    @Nullable
    Object @Nullable [] references;

    Page(long address) {
        this.address = address;
    }
}
