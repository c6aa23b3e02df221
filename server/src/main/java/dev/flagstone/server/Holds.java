package dev.flagstone.server;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Which sessions hold copies, for one stripe of the keys. Its lock is held around every write of these keys and every
 * read that grants a hold, so that neither comes between the other's check and its act.
 *
 * <pre>
 *   unknown --grant--> held --recall--> recalled: a queue of the acknowledgements, then the commands --> unknown
 * </pre>
 *
 * <p>A hold does not end with its item: a copy of what was evicted must still go before the key is written.
 */
final class Holds {
    /** About what the heap spends on a key besides its bytes, and on each of its holders. */
    private static final int KEY_BYTES = 200;

    private static final int HOLDER_BYTES = 8;

    final Lock lock = new ReentrantLock();

    /** Expiries that listeners have yet to hear of. The store reports them where this lock cannot be had. */
    final Queue<Audience.Expiry> expiries = new ConcurrentLinkedQueue<>();

    private final long limit;

    /** The one that was asked for longest ago comes first. */
    private Map<Name, Hold> byName = newMap();

    private long bytes;

    private static final class Hold {
        final Name name;
        final List<Session> holders = new ArrayList<>(1);
        int bytes;

        /** Once it is recalled: the end of its queue. */
        @Nullable
        CompletableFuture<?> last;

        Hold(Name name) {
            this.name = name;
        }
    }

    Holds(long limit) {
        this.limit = limit;
    }

    private static Map<Name, Hold> newMap() {
        return new LinkedHashMap<>(16, 0.75f, true);
    }

    /** Returns whether the session may keep a copy of the key. */
    boolean grant(Name name, Session session) {
        Hold hold = byName.get(name);
        if (hold != null && (hold.last != null || hold.holders.contains(session))) {
            return hold.last == null;
        }
        // What is forgotten stays until that is acknowledged, so the forgetting starts early.
        if (bytes > limit - limit / 8 && !forgetEldest(hold)) {
            return false;
        }
        if (hold == null) {
            hold = new Hold(name.copy());
            byName.put(hold.name, hold);
        }
        hold.holders.removeIf(Session::hasEnded);
        hold.holders.add(session);
        int size = KEY_BYTES + name.length() + HOLDER_BYTES * hold.holders.size();
        bytes += size - hold.bytes;
        hold.bytes = size;
        return true;
    }

    /** Returns whether there is room for one more. */
    private boolean forgetEldest(@Nullable Hold spared) {
        Name eldest = byName.keySet().iterator().next();
        if (spared == null || !eldest.equals(spared.name)) {
            recall(eldest);
        }
        return bytes < limit;
    }

    /** Begins to take the key's copies back, if there are any. */
    void recall(Name name) {
        Hold hold = byName.get(name);
        if (hold != null && hold.last == null) {
            enqueue(hold, acknowledgements(hold));
        }
    }

    /** Returns if nobody holds the key and no other command is ahead. */
    void pass(Name name, @Nullable Object turn) throws Postponed {
        Hold hold = byName.get(name);
        if (hold == null || hold == turn) {
            return;
        }
        CompletableFuture<?> ahead = hold.last != null ? hold.last : acknowledgements(hold);
        if (ahead.isDone()) {
            remove(hold);
            return;
        }
        CompletableFuture<Boolean> served = new CompletableFuture<>();
        enqueue(hold, served);
        throw new Postponed(ahead, hold, () -> served.complete(true));
    }

    private static CompletableFuture<?> acknowledgements(Hold hold) {
        byte[] line = Session.line("DROP " + hold.name);
        return CompletableFuture.allOf(
                hold.holders.stream().map(holder -> holder.recall(line)).toArray(CompletableFuture<?>[]::new));
    }

    private void enqueue(Hold hold, CompletableFuture<?> last) {
        hold.last = last;
        var unused = last.thenRun(() -> {
            lock.lock();
            try {
                if (hold.last == last) {
                    remove(hold);
                }
            } finally {
                lock.unlock();
            }
        });
    }

    private void remove(Hold hold) {
        if (byName.remove(hold.name, hold)) {
            bytes -= hold.bytes;
        }
    }

    /** For when no session is left. Takes the lock. */
    void clear() {
        lock.lock();
        try {
            byName = newMap();
            bytes = 0;
            expiries.clear();
        } finally {
            lock.unlock();
        }
    }
}
