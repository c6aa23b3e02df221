package dev.flagstone.engine.slab;

/** Second-chance recency: the oldest item goes, unless it was used since its last turn. */
final class RecencyPolicy implements Policy {
    private final ItemQueue queue = new ItemQueue();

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
    public long step() {
        long oldest = queue.oldest();
        if (Policy.takeUse(oldest)) {
            queue.rotate();
            return OffHeap.NONE;
        }
        return oldest;
    }
}
