package dev.flagstone.engine.slab;

import java.util.function.LongToIntFunction;

/** Second-chance recency: the oldest item goes, unless it was used since its last turn. */
final class RecencyPolicy implements Policy {
    private final ItemQueue queue = new ItemQueue();
    private final LongToIntFunction tagOf;

    RecencyPolicy(LongToIntFunction tagOf) {
        this.tagOf = tagOf;
    }

    @Override
    public void added(long item, int tag) {
        queue.add(item);
    }

    @Override
    public void removed(long item) {
        queue.remove(item);
    }

    @Override
    public void replaced(long item, long replacement) {
        queue.replace(item, replacement);
    }

    @Override
    public long step(boolean maySpare) {
        long oldest = queue.oldest();
        if (maySpare && Policy.takeUse(oldest)) {
            queue.rotate();
            return OffHeap.NONE;
        }
        return oldest;
    }

    @Override
    public int victimTag() {
        return tagOf.applyAsInt(queue.oldest());
    }
}
