package dev.flagstone.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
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
 * values need no copy on their way, and why only the leader keeps time: when the oldest call is overdue, it closes the
 * socket and fails them all. A late reply has nowhere to arrive.
 */
final class Connection {
    /** The horizon when the server has no room for a marker. It hides every item. */
    static final long NO_MARKER = Long.MAX_VALUE - 1;

    /** The most calls that may wait. */
    static final int MAX_CALLS = 1 << 18;

    /** After so long a silence, it is worth a system call to learn whether the server has hung up. */
    private static final long IDLE_NANOS = 2_000_000;

    private static final int MAX_YIELDS = 2;

    final Dialect dialect;

    /** Items with no higher version than this were written under another server list. */
    volatile long floor;

    private final Wire wire;
    private final Requests requests;
    private final Replies replies;
    private final long graceNanos;
    private final Yielding yielding = new Yielding();
    private final AtomicBoolean led = new AtomicBoolean();
    private final AtomicInteger calls = new AtomicInteger();
    private final AtomicReference<Call> tail;
    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    private volatile Call head = new Call(Call.NOTHING, null);

    // The leader's.
    private Call lastSent = head;
    private boolean batchWasCut;
    private long lastLed = System.nanoTime();

    Connection(Wire wire, Dialect dialect, Timing timing) {
        this.wire = wire;
        this.dialect = dialect;
        this.requests = new Requests(wire.out, dialect, timing.wallClock());
        this.replies = new Replies(wire, dialect);
        this.graceNanos = timing.timeout() / 16;
        this.tail = new AtomicReference<>(head);
    }

    /** Returns why this connection is closed, if it is. */
    @Nullable
    IOException failure() {
        return failure.get();
    }

    /** Queues a chain of calls, unless too many wait already. The caller must then {@link #await} the last. */
    boolean submit(Call first, Call last, int count) {
        if (calls.addAndGet(count) > MAX_CALLS) {
            calls.addAndGet(-count);
            return false;
        }
        tail.getAndSet(last).next = first;
        return true;
    }

    /** Sends what is queued without waiting for anything, or leaves that to the leader. */
    void push() {
        if (led.compareAndSet(false, true)) {
            lead(null);
        }
    }

    /** Returns when the call, and each before it, has its result or its failure. An interrupt is kept for later. */
    void await(Call call) {
        boolean interrupted = false;
        int yields = 0;
        while (!call.done) {
            if (!led.get() && led.compareAndSet(false, true)) {
                lead(call);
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
        if (failure.compareAndSet(null, reason)) {
            wire.close();
        }
    }

    private void lead(@Nullable Call own) {
        try {
            exchange(own);
        } catch (IOException e) {
            close(e);
        } catch (RuntimeException | Error e) {
            close(new IOException("This JVM failed in the middle of an exchange: " + e, e));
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
    private void exchange(@Nullable Call own) throws IOException {
        long now = System.nanoTime();
        if (now - lastLed > IDLE_NANOS && head == lastSent) {
            wire.receive();
            complete();
            wire.in.shrink();
            wire.out.shrink();
        }
        lastLed = now;
        // A server is not to blame for the time that this JVM stood still, or that a bulk call spent on another server.
        long graceEnd = now + graceNanos;
        while (own != null && !own.done) {
            boolean justSent = flush();
            if (head == lastSent) {
                // A caller has taken its place before this one, and is about to link it.
                Thread.yield();
                continue;
            }
            if (justSent) {
                graceEnd = System.nanoTime() + graceNanos;
            }
            Call oldest = requireNonNull(head.next);
            long deadline = graceEnd - oldest.deadline > 0 ? graceEnd : oldest.deadline;
            if (justSent || !wire.receive()) {
                wire.await(deadline);
                wire.receive();
            }
            complete();
        }
        flush();
    }

    /** Sends the next batch if the last has been answered, and returns whether that is all there is in flight. */
    private boolean flush() throws IOException {
        IOException closed = failure.get();
        if (closed != null) {
            throw closed;
        }
        boolean idle = head == lastSent;
        wire.send();
        while (wire.out.isEmpty() && lastSent.next != null && (head == lastSent || batchWasCut)) {
            Call next;
            while ((next = lastSent.next) != null && wire.out.size() < Wire.TRANSFER) {
                requests.add(next);
                lastSent = next;
            }
            requests.endBatch();
            batchWasCut = next != null;
            wire.send();
        }
        return idle;
    }

    /** Ends the calls whose replies have arrived. */
    private void complete() throws ProtocolException {
        while (head != lastSent && replies.read(requireNonNull(head.next))) {
            Call call = requireNonNull(head.next);
            call.horizon = Math.max(call.horizon, floor);
            finish(call);
        }
        if (head == lastSent && !wire.in.isEmpty()) {
            throw Wire.unexpected(wire.in.text(wire.in.start, wire.in.end));
        }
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
        head = call;
        calls.decrementAndGet();
        call.markerReader = null;
        call.done = true;
        Thread waiter = call.waiter;
        if (waiter != null && waiter != Thread.currentThread()) {
            LockSupport.unpark(waiter);
        }
    }

    /** Whoever begins to wait after the search has passed finds that nobody leads, and leads. */
    private void resign() {
        led.set(false);
        for (Call call = head.next; call != null; call = call.next) {
            Thread waiter = call.waiter;
            if (waiter != null) {
                LockSupport.unpark(waiter);
                return;
            }
        }
    }
}
