package dev.flagstone.core.codec;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends out objects that are costly to make, and never makes a thread wait.
 *
 * <p>An object stays in its slot, and a thread borrows it by setting the slot's flag, which has cache lines to itself.
 * Borrowing thus writes no reference, which would have the collector's card table shared between cores. A thread
 * starts at the slot that it last got; finding that taken it moves on and remembers where, so busy threads drift apart
 * and then stay apart. That memory is a small table indexed by thread id, not a thread local, so a million virtual
 * threads cost nothing and none holds anything after {@link #close}.
 *
 * <p>There are two home slots a processor. The others serve while all of those are held by callers that were
 * descheduled or have re-entered. Past the last slot, a caller gets an object that is not kept.
 */
final class Pool<T> {
    static final int SLOTS = 256;

    private static final int NO_SLOT = -1;
    private static final int HOMES = Math.min(SLOTS, 2 * Runtime.getRuntime().availableProcessors());
    private static final int HINTS = 4096;

    /** Ints in 128 bytes, since processors fetch cache lines in pairs. */
    private static final int STRIDE = 32;

    private final Supplier<T> factory;
    private final AtomicIntegerArray taken = new AtomicIntegerArray((SLOTS + 2) * STRIDE);
    private final AtomicReferenceArray<@Nullable T> objects = new AtomicReferenceArray<>(SLOTS);

    // Read and written without order: a stale hint costs one more probe.
    private final byte[] hints = new byte[HINTS];
    private volatile boolean closed;

    Pool(Supplier<T> factory) {
        this.factory = factory;
    }

    /** Returns a slot, which the caller must {@link #release}. */
    @SuppressWarnings("deprecation") // threadId() comes with Java 19.
    int acquire() {
        int thread = (int) Thread.currentThread().getId() & (HINTS - 1);
        int home = Byte.toUnsignedInt(hints[thread]);
        return taken.compareAndSet(flag(home), 0, 1) ? home : acquireAnother(thread, home);
    }

    /** Returns the object of a slot that the caller holds. */
    T get(int slot) {
        T object = slot == NO_SLOT ? null : objects.getPlain(slot);
        return object != null ? object : fill(slot);
    }

    /** Gives the slot back. Unless it is {@code reusable}, its object is dropped. */
    void release(int slot, boolean reusable) {
        if (slot != NO_SLOT) {
            if (!reusable) {
                objects.set(slot, null);
            }
            taken.setRelease(flag(slot), 0);
        }
    }

    /** Drops every object, and keeps none from now on. */
    void close() {
        closed = true;
        for (int slot = 0; slot < SLOTS; slot++) {
            objects.set(slot, null);
        }
    }

    private int acquireAnother(int thread, int home) {
        for (int i = 1; i < SLOTS; i++) {
            int slot = i < HOMES ? (home + i) % HOMES : i;
            if (taken.get(flag(slot)) == 0 && taken.compareAndSet(flag(slot), 0, 1)) {
                if (slot < HOMES) {
                    hints[thread] = (byte) slot;
                }
                return slot;
            }
        }
        return NO_SLOT;
    }

    private T fill(int slot) {
        T object = factory.get();
        if (slot != NO_SLOT) {
            objects.set(slot, object);
            if (closed) {
                objects.set(slot, null);
            }
        }
        return object;
    }

    private static int flag(int slot) {
        return (slot + 1) * STRIDE;
    }
}
