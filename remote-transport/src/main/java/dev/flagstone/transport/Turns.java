package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The threads of this JVM take turns at a key before they go for its lock on the server. So only one of them polls a
 * lock, and a thread that would wait for itself finds out.
 */
final class Turns {
    /** Who waits for what, in the whole JVM: user code may lock keys of several fleets. Guarded by itself. */
    private static final Map<Thread, Turn> WAITING = new HashMap<>();

    private static final Map<Thread, Integer> HELD = new ConcurrentHashMap<>();

    private final Map<String, Turn> byName = new ConcurrentHashMap<>();

    static int heldByThisThread() {
        return HELD.getOrDefault(Thread.currentThread(), 0);
    }

    /** Throws if the calling thread has locked the key. */
    void refuseOwn(byte[] name) {
        if (!byName.isEmpty() && heldByThisThread() > 0) {
            Turn turn = byName.get(new String(name, ISO_8859_1));
            if (turn != null && turn.holder == Thread.currentThread()) {
                throw reentered();
            }
        }
    }

    Turn take(byte[] name) {
        Turn turn = join(name);
        try {
            if (!turn.gate.tryAcquire()) {
                turn.await();
            }
        } catch (IllegalStateException deadlock) {
            turn.leave();
            throw deadlock;
        }
        return turn.begin();
    }

    @Nullable
    Turn tryTake(byte[] name) {
        Turn turn = join(name);
        if (turn.gate.tryAcquire()) {
            return turn.begin();
        }
        turn.leave();
        return null;
    }

    private Turn join(byte[] name) {
        return byName.compute(new String(name, ISO_8859_1), (text, known) -> {
            Turn turn = known != null ? known : new Turn(text);
            turn.users++;
            return turn;
        });
    }

    private static IllegalStateException reentered() {
        return new IllegalStateException("A processor, loader, writer or listener tried to change or load the key "
                + "that it was called for. It may use other keys; for its own it has its arguments.");
    }

    /** Exists while some thread has it or waits for it. */
    final class Turn {
        private final String name;
        private final Semaphore gate = new Semaphore(1);
        private volatile @Nullable Thread holder;

        /** Changed only inside the map's atomic operations. */
        private int users;

        private Turn(String name) {
            this.name = name;
        }

        private void await() {
            Thread self = Thread.currentThread();
            synchronized (WAITING) {
                for (Turn turn = this; turn != null; turn = WAITING.get(turn.holder)) {
                    if (turn.holder == self) {
                        throw turn == this
                                ? reentered()
                                : new IllegalStateException(
                                        "Deadlock: this thread needs a key whose processor, loader "
                                                + "or writer waits for a key that this thread has locked. Use keys in one order.");
                    }
                }
                WAITING.put(self, this);
            }
            gate.acquireUninterruptibly();
            synchronized (WAITING) {
                WAITING.remove(self);
            }
        }

        private Turn begin() {
            holder = Thread.currentThread();
            HELD.merge(Thread.currentThread(), 1, Integer::sum);
            return this;
        }

        void end() {
            Thread last = holder;
            if (last != null) {
                HELD.computeIfPresent(last, (thread, count) -> count > 1 ? count - 1 : null);
            }
            holder = null;
            gate.release();
            leave();
        }

        private void leave() {
            byName.computeIfPresent(name, (text, turn) -> --turn.users > 0 ? turn : null);
        }
    }
}
