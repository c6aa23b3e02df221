package dev.flagstone.engine.slab;

/**
 * Counts the leases that a thread holds. User code that recurses through them without end overflows the stack at its
 * deepest point, which is inside a shard's lock, and there is then no stack left to unlock it with. So a lease that is
 * nested deeply first makes sure of the stack, where an overflow harms nothing.
 */
final class Nesting {
    private static final int TRUSTED_DEPTH = 4;

    /** At least 16 KiB, however they are compiled. */
    private static final int SPARE_FRAMES = 1 << 10;

    /** An array, because a class of ours in a thread would keep our class loader. */
    private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

    private Nesting() {}

    /** Returns the calling thread's count, for a lease to raise while it is open. */
    static int[] depth() {
        return DEPTH.get();
    }

    static void ensureStack(int depth) {
        if (depth >= TRUSTED_DEPTH) {
            descend(SPARE_FRAMES);
        }
    }

    private static void descend(int frames) {
        if (frames > 0) {
            descend(frames - 1);
        }
    }
}
