package dev.flagstone.core;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A key and an item on loan for one call, so that the call allocates neither. The pool has a few for each core, and a
 * thread's id says where it looks first. Thread locals would cost each virtual thread its own, and pin class loaders.
 */
public final class Scratch implements AutoCloseable {
    private static final int KEPT_KEY_BYTES = 4 << 10;
    private static final int KEPT_VALUE_BYTES = 256 << 10;
    private static final int PROBES = 4;
    private static final @Nullable Scratch[] POOL = new Scratch
            [Math.max(16, Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors()))];
    private static final AtomicIntegerFieldUpdater<Scratch> LENT =
            AtomicIntegerFieldUpdater.newUpdater(Scratch.class, "lent");

    public final Key key = new Key();
    public final Item item = new Item();

    @SuppressWarnings("UnusedVariable") // Read through LENT.
    private volatile int lent = 1;

    private Scratch() {}

    @SuppressWarnings("deprecation") // threadId() needs Java 19.
    public static Scratch borrow() {
        int first = (int) Thread.currentThread().getId();
        Scratch scratch = POOL[first & (POOL.length - 1)];
        return scratch != null && scratch.tryLend() ? scratch : borrowAnother(first);
    }

    private static Scratch borrowAnother(int first) {
        for (int i = 0; i < PROBES; i++) {
            int slot = (first + i) & (POOL.length - 1);
            Scratch scratch = POOL[slot];
            if (scratch == null) {
                scratch = new Scratch();
                // Nobody may see it before it is lent. A race for the slot only makes one too many.
                VarHandle.releaseFence();
                POOL[slot] = scratch;
                return scratch;
            }
            if (scratch.tryLend()) {
                return scratch;
            }
        }
        return new Scratch();
    }

    private boolean tryLend() {
        return LENT.compareAndSet(this, 0, 1);
    }

    /** Gives it back. */
    @Override
    public void close() {
        key.release(KEPT_KEY_BYTES);
        item.release(KEPT_VALUE_BYTES);
        LENT.lazySet(this, 0);
    }
}
