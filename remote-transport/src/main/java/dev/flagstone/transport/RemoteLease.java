package dev.flagstone.transport;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Outcome;
import dev.flagstone.transport.Call.Status;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock that lies in the envelope of the key's own item, so that whatever replaces the item ends the lock. Each write
 * of the holder, be it a renewal, the commit or the release, is conditional on the item that it wrote last.
 *
 * <p>When that item has gone, the time tells why. Nobody breaks a lock within a lease of its last renewal, so until
 * then it was a blind write or an eviction, and the holder's write is dropped. Later, the holder must fear that another
 * has worked from the same value, and throws.
 */
final class RemoteLease implements Lease {
    private static final SecureRandom TOKENS = new SecureRandom();

    private enum State {
        HELD,
        SUPERSEDED,
        LAPSED,
        /** The server could not be used, and the outage is bypassed. */
        BYPASSED,
        ENDED
    }

    private final RemoteStore store;
    private final Slot slot;
    private final Turns.Turn turn;
    private final long token = TOKENS.nextLong() | 1;
    private final Item value = new Item();

    /** Between the holder and the node's keeper. It guards all that follows. */
    private final Lock lock = new ReentrantLock();

    private State state = State.BYPASSED;
    private @Nullable Entry seen;
    private long horizon;
    private long cas;
    private int renewals;
    private long renewedAt;

    /** Whether the last renewal met another item, which the next must read first. */
    private boolean displaced;

    private boolean found;
    private boolean written;
    private boolean closed;

    RemoteLease(RemoteStore store, Slot slot, Turns.Turn turn) {
        this.store = store;
        this.slot = slot;
        this.turn = turn;
    }

    /** Returns false if the key is locked elsewhere and {@code wait} is not set. */
    boolean acquire(Vigil vigil, boolean wait, @Nullable Item into) {
        while (state != State.HELD) {
            Entry entry = wait ? vigil.awaitUnlocked(slot, value) : vigil.ifUnlocked(slot, value);
            if (entry == null) {
                return false;
            }
            seen = entry;
            horizon = entry.horizon;
            cas = entry.cas;
            renewedAt = System.nanoTime();
            Call call = slot.attempt(lockCall());
            if (call.status == Status.DONE) {
                state = State.HELD;
                found = entry.live;
                cas = call.answer;
            } else if (call.status != Status.CONFLICT) {
                throw new ServerException(slot.node.server, "has no room for the lock on a key.");
            }
        }
        if (found && into != null) {
            into.set(value.array(), 0, value.length());
            seen().describe(into);
        }
        slot.node.leases.add(this);
        return true;
    }

    @Override
    public boolean found() {
        return found;
    }

    @Override
    public Outcome put(Item item) {
        checkUnused();
        if (!store.fits(slot, item)) {
            return Outcome.TOO_LARGE;
        }
        Status status = commit(() -> {
            Call call = slot.write(Draft.of(slot, item, seen), cas, horizon);
            item.version(call.answer);
            return call;
        });
        return status != Status.DONE ? Slot.refusal(status) : found ? Outcome.UPDATED : Outcome.CREATED;
    }

    @Override
    public Outcome delete() {
        checkUnused();
        commit(() -> slot.delete(cas));
        return found ? Outcome.DELETED : Outcome.NOT_FOUND;
    }

    private void checkUnused() {
        store.checkOpen();
        if (closed || written) {
            throw new IllegalStateException("A lease allows one write, before it is closed");
        }
    }

    private Status commit(Supplier<Call> write) {
        lock.lock();
        try {
            written = true;
            Call call = state == State.BYPASSED ? null : whileHeld(write);
            if (call != null && call.status != Status.DONE) {
                written = false;
                return call.status;
            }
            if (state == State.BYPASSED) {
                store.lose(slot, new ServerException(slot.node.server, "was down when the key was locked."));
            } else if (state == State.HELD) {
                state = State.ENDED;
            }
        } catch (ServerException e) {
            store.lose(slot, e);
        } finally {
            lock.unlock();
        }
        if (state == State.LAPSED) {
            throw new ServerException(
                    slot.node.server,
                    "has not taken a write, because the lock on its key was not " + "renewed within the lease of "
                            + slot.node.timing.leaseMillis() + " ms and has been taken over.");
        }
        return Status.DONE;
    }

    /** Renews the node's locks together. Its keeper calls this four times a lease or more. */
    static void renew(Node node) {
        long began = System.nanoTime();
        List<RemoteLease> due = List.copyOf(node.leases);
        while (!due.isEmpty() && System.nanoTime() - began < node.timing.lease() / 4) {
            List<RemoteLease> leases = due;
            List<RemoteLease> unfinished = new ArrayList<>();
            long now = System.nanoTime();
            try {
                Bulk.run(
                        leases.stream().map(lease -> lease.slot).toList(),
                        (i, slot) -> leases.get(i).renewal(now),
                        (i, slot, call) -> {
                            if (!leases.get(i).afterRenewal(call, now)) {
                                unfinished.add(leases.get(i));
                            }
                        },
                        (slot, e) -> Node.LOG.log(Level.DEBUG, "Cannot renew a lock", e));
            } catch (IllegalStateException closing) {
                return;
            }
            due = unfinished;
        }
    }

    /** The holder does not wait for this call. If it writes meanwhile, one of the two meets a conflict. */
    private @Nullable Call renewal(long now) {
        if (!lock.tryLock()) {
            return null;
        }
        try {
            if (state != State.HELD || now - renewedAt <= slot.node.timing.lease() / 5) {
                return null;
            }
            renewals++;
            return displaced ? slot.newCall().read(new Item(), false) : lockCall();
        } finally {
            lock.unlock();
        }
    }

    /** Returns false if the renewal needs another call. */
    private boolean afterRenewal(Call call, long sentAfter) {
        if (!lock.tryLock()) {
            return true;
        }
        try {
            displaced = call.status == Status.CONFLICT;
            if (state == State.HELD && call.into instanceof Item read) {
                follow(new Entry(call, read, slot.node));
                return false;
            }
            if (state == State.HELD && call.status == Status.DONE) {
                cas = call.answer;
                renewedAt = sentAfter;
            }
            return !displaced;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        slot.node.leases.remove(this);
        lock.lock();
        try {
            whileHeld(() -> found ? slot.write(Draft.again(slot, seen(), value), cas, horizon) : slot.delete(cas));
        } catch (ServerException | IllegalStateException e) {
            Node.LOG.log(Level.DEBUG, "Cannot release a lock, which will lapse", e);
        } finally {
            state = State.ENDED;
            lock.unlock();
            turn.end();
        }
    }

    private Call lockCall() {
        Draft draft = Draft.again(slot, seen(), value);
        draft.lockedBy(token, renewals, (int) slot.node.timing.leaseMillis());
        return (slot.layout.marker == null ? draft : draft.asOf(horizon)).swap(cas);
    }

    /** Makes a write that is conditional on {@link #cas}. Returns null if the lock has gone. */
    private @Nullable Call whileHeld(Supplier<Call> write) {
        while (state == State.HELD) {
            Call call = write.get();
            if (call.status != Status.CONFLICT) {
                return call;
            }
            follow(slot.read(new Item(), false));
        }
        return null;
    }

    /** A touch leaves the lock in a new item, and so does a renewal whose reply has not been taken in. */
    private void follow(Entry entry) {
        if (entry.envelope.holder == token) {
            cas = entry.cas;
            seen = entry.live && entry.deadline != seen().deadline ? entry : seen;
        } else {
            state = System.nanoTime() - renewedAt < slot.node.timing.lease() ? State.SUPERSEDED : State.LAPSED;
        }
    }

    private Entry seen() {
        return requireNonNull(seen);
    }
}
