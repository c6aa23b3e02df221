package dev.flagstone.engine.slab;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock for sections that last tens of nanoseconds and run no user code. It keeps no queue, so that releasing it is a
 * plain store and nobody has to be woken: a waiter spins, then yields, then naps.
 */
final class SpinLock {
    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int SPINS = 256;
    private static final int YIELDS = 16;
    private static final long NAP_NANOS = 50_000;

    /** The middle of the array, which has its cache lines to itself. */
    private static final int HELD = 16;

    private final long[] cells = new long[2 * HELD];

    void lock() {
        if (!CELL.compareAndSet(cells, HELD, 0L, 1L)) {
            await();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding is only a way to wait; nothing depends on it.
    private void await() {
        for (long tries = 0;
                (long) CELL.getOpaque(cells, HELD) != 0 || !CELL.compareAndSet(cells, HELD, 0L, 1L);
                tries++) {
            if (tries < SPINS) {
                Thread.onSpinWait();
            } else if (tries < SPINS + YIELDS) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(NAP_NANOS);
            }
        }
    }

    /** For the holder: counts up from 1, in the cache line that it has just had to fetch anyway. */
    long nextTicket() {
        return ++cells[HELD + 1];
    }

    void unlock() {
        CELL.setRelease(cells, HELD, 0L);
    }
}
