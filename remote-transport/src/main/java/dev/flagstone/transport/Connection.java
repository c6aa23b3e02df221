package dev.flagstone.transport;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Bytes;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One socket that any number of threads share, with no thread of its own.
 *
 * <p>A caller links its call into a queue, and then tries to <i>lead</i>. The leader does everybody's I/O until its own
 * call is done: it sends all that is queued as one batch, reads the replies into their calls, and wakes their callers.
 * Then it wakes one caller that still waits, to lead next. So a lone caller never hands off, and a crowd shares its
 * system calls. Calls that arrive while a batch is out make up the next one.
 *
 * <pre>
 *   head (done) -> sent -> ... -> lastSent -> queued -> ... -> tail
 * </pre>
 *
 * <p>Only the leader touches a queued call, and its caller waits until the leader is through with it. That is why
 * values need no copy on their way, and why only the leader keeps time: when the oldest call is overdue, it gives the
 * socket up and fails them all. A late reply has nowhere to arrive.
 */
final class Connection {
    /** The horizon when the server has no room for a marker. It hides every item. */
    static final long NO_MARKER = Long.MAX_VALUE - 1;

    /** The most calls that may wait. */
    static final int MAX_CALLS = 1 << 18;

    /** A server that gets through so many bytes of values has earned another timeout, however long the queue is. */
    private static final int STRIDE = 256 << 10;

    /** After so long a silence, it is worth a system call to learn whether the server has hung up. */
    private static final long IDLE_NANOS = 2_000_000;

    /** So many calls do not wait for the batch before them: the server works on them while its replies are read. */
    private static final int WORTH_SENDING = 64;

    private static final long UNTIL_DONE = Long.MAX_VALUE / 4;
    private static final int MAX_YIELDS = 2;

    private static final AtomicReferenceFieldUpdater<Call, @Nullable Call> NEXT =
            AtomicReferenceFieldUpdater.newUpdater(Call.class, Call.class, "next");

    final Dialect dialect;

    /** Items with no higher version than this were written under another server list. */
    volatile long floor;

    private final Wire wire;
    private final Requests requests;
    private final Replies replies;
    private final long timeout;
    private final Yielding yielding = new Yielding();
    private final AtomicBoolean led = new AtomicBoolean();
    private final AtomicInteger calls = new AtomicInteger();
    private final AtomicReference<Call> tail;
    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    private volatile boolean unsettled;

    // The leader's.
    private Call head = new Call(Call.NOTHING, null);
    private Call lastSent = head;
    private boolean batchWasCut;
    private long lastLed = System.nanoTime();
    private long stridden;
    private int inFlight;

    /** No call is overdue before this time, whatever its deadline. */
    private long reprieve = lastLed;

    Connection(Wire wire, Dialect dialect, Timing timing) {
        this.wire = wire;
        this.dialect = dialect;
        this.requests = new Requests(wire.out, dialect, timing.wallClock());
        this.replies = new Replies(wire, dialect);
        this.timeout = timing.timeout();
        this.tail = new AtomicReference<>(head);
    }

    /** Returns why this connection is closed, if it is. */
    @Nullable
    IOException failure() {
        return failure.get();
    }

    /** Returns the socket of a connection that has failed, if it was left open for the sake of a {@link Drain}. */
    @Nullable
    Wire unsettled() {
        return unsettled ? wire : null;
    }

    /** Queues the calls, unless too many wait already. The caller must then {@link #await} the last. */
    boolean submit(List<Call> chain, long deadline) {
        if (calls.addAndGet(chain.size()) > MAX_CALLS) {
            calls.addAndGet(-chain.size());
            return false;
        }
        Call last = chain.get(0);
        last.deadline = deadline;
        for (int i = 1; i < chain.size(); i++) {
            Call call = chain.get(i);
            call.deadline = deadline;
            NEXT.lazySet(last, call);
            last = call;
        }
        last.chainSize = chain.size();
        tail.getAndSet(last).next = chain.get(0);
        return true;
    }

    /** Sends what is queued without waiting for anything, or leaves that to the leader. */
    void push() {
        if (led.compareAndSet(false, true)) {
            lead(null, 0);
        }
    }

    /** Like {@link #await}, but gives up after about so long. The caller must come back. */
    void attend(Call call, long nanos) {
        if (led.compareAndSet(false, true)) {
            lead(call, nanos);
        } else if (!call.done) {
            boolean interrupted = Thread.interrupted();
            LockSupport.parkNanos(this, nanos);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Returns when the call, and each before it, has its result or its failure. An interrupt is kept for later. */
    void await(Call call) {
        boolean interrupted = false;
        int yields = 0;
        while (!call.done) {
            if (!led.get() && led.compareAndSet(false, true)) {
                lead(call, UNTIL_DONE);
            } else if (yields < MAX_YIELDS && yielding.tryAmong(calls.get())) {
                yields++;
            } else if (call.waiter == null) {
                // Look once more after this, or the leader's last search might pass this caller by.
                call.waiter = Thread.currentThread();
            } else {
                LockSupport.park(this);
                interrupted |= Thread.interrupted();
            }
        }
        call.waiter = null;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    void close(IOException reason) {
        failure.compareAndSet(null, reason);
        wire.close();
    }

    private void fail(IOException reason) {
        if (failure.get() == null) {
            for (Call call = head; call != lastSent && !unsettled; ) {
                call = requireNonNull(call.next);
                unsettled = Drain.isNeededFor(call);
            }
            failure.compareAndSet(null, reason);
            if (!unsettled) {
                wire.close();
            }
        }
    }

    private void lead(@Nullable Call own, long nanos) {
        try {
            if (failure.get() == null) {
                exchange(own, nanos);
            }
        } catch (IOException e) {
            fail(e);
        } catch (RuntimeException | Error e) {
            fail(new IOException("This JVM failed in the middle of an exchange: " + e, e));
            throw e;
        } finally {
            try {
                failAllIfClosed();
            } finally {
                resign();
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // It yields to a thread that is one instruction from done.
    private void exchange(@Nullable Call own, long nanos) throws IOException {
        long now = System.nanoTime();
        if (now - lastLed > IDLE_NANOS && head == lastSent) {
            wire.receive();
            complete();
            wire.in.shrink();
            wire.out.shrink();
        }
        lastLed = now;
        long end = now + nanos;
        if (nanos == UNTIL_DONE) {
            // A server is not to blame for the time that this JVM stood still.
            reprieve(now + timeout / 16);
        }
        while (own != null && !own.done) {
            boolean justSent = flush();
            if (head == lastSent) {
                // A caller has taken its place before this one, and is about to link it.
                Thread.yield();
                continue;
            }
            long deadline = requireNonNull(head.next).deadline;
            if (justSent || !wire.receive()) {
                wire.await(reprieve - deadline > 0 ? reprieve : deadline, end);
                wire.receive();
            }
            complete();
            if (nanos != UNTIL_DONE && System.nanoTime() - end >= 0) {
                break;
            }
        }
        flush();
    }

    private void reprieve(long until) {
        reprieve = until - reprieve > 0 ? until : reprieve;
    }

    /** Sends the next batch if it is due, and returns whether that is all there is in flight. */
    private boolean flush() throws IOException {
        IOException closed = failure.get();
        if (closed != null) {
            throw closed;
        }
        boolean idle = head == lastSent;
        wire.send();
        while (wire.out.isEmpty()
                && lastSent.next != null
                && (head == lastSent || batchWasCut || calls.get() - inFlight >= WORTH_SENDING)) {
            Call next;
            while ((next = lastSent.next) != null && wire.out.size() < Wire.TRANSFER) {
                requests.add(next);
                lastSent = next;
                inFlight += next.chainSize;
            }
            requests.endBatch();
            batchWasCut = next != null;
            wire.send();
        }
        if (idle && head != lastSent) {
            reprieve(System.nanoTime() + timeout / 16);
        }
        return idle;
    }

    /** Ends the calls whose replies have arrived. */
    private void complete() throws ProtocolException {
        while (head != lastSent && replies.read(requireNonNull(head.next))) {
            Call call = requireNonNull(head.next);
            call.horizon = Math.max(call.horizon, floor);
            stridden += sizeOf(call.value) + (call.cas != 0 ? sizeOf(call.into) : 0);
            if (stridden >= STRIDE) {
                stridden = 0;
                reprieve(System.nanoTime() + timeout);
            }
            finish(call);
        }
        if (head == lastSent && !wire.in.isEmpty()) {
            throw Wire.unexpected(wire.in.text(wire.in.start, wire.in.end));
        }
    }

    static long sizeOf(@Nullable Bytes value) {
        return value == null ? 0 : value.length();
    }

    private void failAllIfClosed() {
        IOException reason = failure.get();
        if (reason != null) {
            for (Call call = head.next; call != null; call = call.next) {
                call.failure = reason;
                finish(call);
            }
            lastSent = head;
        }
    }

    private void finish(Call call) {
        // Else one call that has reached the old generation keeps every later one, with its value, from being
        // collected.
        NEXT.lazySet(head, null);
        head = call;
        call.markerReader = null;
        if (call.chainSize == 0) {
            return;
        }
        calls.addAndGet(-call.chainSize);
        inFlight -= call.chainSize;
        call.done = true;
        Thread waiter = call.waiter;
        if (waiter != null && waiter != Thread.currentThread()) {
            LockSupport.unpark(waiter);
        }
    }

    /** Whoever begins to wait after the search has passed finds that nobody leads, and leads. */
    private void resign() {
        Call ended = head;
        led.set(false);
        for (Call call = ended.next; call != null; call = call.next) {
            Thread waiter = call.waiter;
            if (waiter != null) {
                LockSupport.unpark(waiter);
                return;
            }
        }
    }
}
