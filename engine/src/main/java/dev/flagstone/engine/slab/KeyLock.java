package dev.flagstone.engine.slab;

import dev.flagstone.engine.Key;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The lock on one key. It exists while some thread holds it or waits for it. Guarded by the shard's lock. */
final class KeyLock {
    /** Who waits for what, in the whole JVM: user code may lock keys of several caches. Guarded by itself. */
    private static final Map<Thread, KeyLock> WAITING = new HashMap<>();

    /** Boxed once, so that unlocking needs no heap and cannot fail. */
    final Integer tag;

    Key key;
    int users = 1;

    /** Whether a blind write has come since the holder took the lock. */
    boolean superseded;

    @Nullable
    KeyLock nextWithTag;

    /** Also read under {@link #WAITING}, where only a holder who has since passed that monitor counts. */
    private @Nullable Thread holder = Thread.currentThread();

    private @Nullable Semaphore gate;

    KeyLock(Key key, int tag) {
        this.key = key;
        this.tag = tag;
    }

    boolean isHeldByCurrentThread() {
        return holder == Thread.currentThread();
    }

    /** Returns the gate at which all users but the first wait. */
    Semaphore gate() {
        if (gate == null) {
            // The lock may now outlive the first user, whose key this was.
            Key copy = new Key();
            copy.set(key);
            key = copy;
            gate = new Semaphore(0);
        }
        return gate;
    }

    /** Waits at the gate, with no shard locked. */
    void await(Semaphore gate) {
        Thread self = Thread.currentThread();
        try {
            announce(self);
            gate.acquireUninterruptibly();
        } finally {
            synchronized (WAITING) {
                WAITING.remove(self);
            }
        }
    }

    private void announce(Thread self) {
        synchronized (WAITING) {
            // No thread in the map can let go of a lock while this runs, so a cycle that it finds is real.
            for (KeyLock lock = this; lock != null; lock = WAITING.get(lock.holder)) {
                if (lock.holder == self) {
                    throw new IllegalStateException(
                            lock == this
                                    ? "A processor, loader, writer or listener tried to change or load the key that it "
                                            + "was called for. It may use other keys; for its own it has its arguments."
                                    : "Deadlock: this thread needs a key whose processor, loader or writer waits for a "
                                            + "key that this thread has locked. Use keys in one order.");
                }
            }
            WAITING.put(self, this);
        }
    }

    void take() {
        holder = Thread.currentThread();
        superseded = false;
    }

    void drop() {
        holder = null;
    }
}
