package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A client's standing as a holder of copies: its lease, the recalls that it has not acknowledged, and the one queue in
 * which all that it is told keeps its order. Any event loop may recall and send; the rest is for the session's own.
 *
 * <p>A renewal travels behind the recalls before it, so a client whose lease has lapsed need not be waited for. And no
 * lease ends later than one lease after the oldest open recall, so a client that stands still is waited for only once.
 */
final class Session {
    /** How far a client may fall behind. */
    private static final long MAX_BYTES = 32 << 20;

    /** This much is not refused for want of budget, so that it is those who are behind that are cut off. */
    private static final long FREE_BYTES = 256 << 10;

    /** About what the heap spends on an element of a queue. */
    private static final int ELEMENT_BYTES = 96;

    private static final int BYTES_PER_WRITE = 64 << 10;

    final long id;
    final Channel channel;

    private final Watch watch;
    private final Connection connection;

    private record Recall(long sentAt, CompletableFuture<Boolean> over) {}

    // Guarded by this. No future is completed with it held, since what depends on one takes the lock of the holds.
    private final Queue<byte[][]> unsent = new ArrayDeque<>();
    private final Queue<Recall> recalls = new ArrayDeque<>();
    private long acknowledged;
    private long bytes;
    private long leaseEnd;
    private boolean drainQueued;
    private boolean timerSet;
    private boolean closed;

    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    Session(Watch watch, long id, Connection connection) {
        this.watch = watch;
        this.id = id;
        this.connection = connection;
        this.channel = connection.channel;
        this.leaseEnd = watch.now();
    }

    static byte[] line(String text) {
        return (text + "\r\n").getBytes(ISO_8859_1);
    }

    boolean hasEnded() {
        return ended.isDone();
    }

    void send(String text) {
        send(line(text));
    }

    /** Queues the parts with nothing between them, or cuts the client off. The arrays must not change. */
    synchronized void send(byte[]... parts) {
        if (closed) {
            return;
        }
        if (bytes > MAX_BYTES || (bytes > FREE_BYTES && watch.budget.get() < 0)) {
            cut("it is " + (bytes >> 10) + " KiB behind");
            return;
        }
        if (bytes > MAX_BYTES / 8 && leaseEnd - watch.now() > 0) {
            watch.audience.pauseExpiry();
        }
        unsent.add(parts);
        for (byte[] part : parts) {
            charge(ELEMENT_BYTES + part.length);
        }
        if (!drainQueued) {
            drainQueued = true;
            Watch.later(this::drain, channel.eventLoop());
        }
    }

    private synchronized void charge(long count) {
        if (!closed) {
            bytes += count;
            watch.budget.addAndGet(-count);
        }
    }

    /** Hands the channel what it has room for. */
    void drain() {
        write();
        channel.flush();
    }

    private synchronized void write() {
        drainQueued = false;
        while (!unsent.isEmpty() && channel.isWritable()) {
            ByteBuf buffer = channel.alloc().directBuffer();
            while (!unsent.isEmpty() && buffer.readableBytes() < BYTES_PER_WRITE) {
                for (byte[] part : unsent.remove()) {
                    buffer.writeBytes(part);
                    charge(-ELEMENT_BYTES - part.length);
                }
            }
            var unused = channel.write(buffer, channel.voidPromise());
        }
    }

    /** Sends the line. Returns what completes when the client has obeyed it, or cannot serve a copy before it has. */
    synchronized CompletableFuture<?> recall(byte[] line) {
        send(line);
        long now = watch.now();
        boolean live = leaseEnd - now > 0;
        if (closed) {
            return live ? ended : Watch.DONE;
        }
        Recall recall = new Recall(now, live ? new CompletableFuture<>() : CompletableFuture.completedFuture(true));
        recalls.add(recall);
        charge(ELEMENT_BYTES);
        setTimer();
        return recall.over;
    }

    /** Takes the first {@code count} recalls of the session as obeyed. Returns false if there were not so many. */
    boolean acknowledge(long count) {
        List<Recall> obeyed = new ArrayList<>();
        synchronized (this) {
            if (closed || count < acknowledged || count - acknowledged > recalls.size()) {
                return closed;
            }
            for (; acknowledged < count; acknowledged++) {
                obeyed.add(recalls.remove());
                charge(-ELEMENT_BYTES);
            }
        }
        obeyed.forEach(recall -> recall.over.complete(true));
        return true;
    }

    synchronized void renew() {
        long now = watch.now();
        Recall oldest = recalls.peek();
        if (!closed && !watch.isStopping()) {
            leaseEnd = (oldest != null ? oldest.sentAt : now) + Watch.LEASE;
        }
        send("LEASE " + TimeUnit.NANOSECONDS.toMillis(Math.max(0, leaseEnd - now)));
    }

    /** The client has said that it serves no copy any more. */
    void giveUp() {
        synchronized (this) {
            leaseEnd = watch.now();
            close();
        }
        lapse();
    }

    /** Nothing more is sent. What the client holds, it holds until its lease ends. */
    synchronized void close() {
        if (!closed) {
            charge(-bytes);
            unsent.clear();
            closed = true;
            setTimer();
        }
    }

    /** Ends the session, and tells the client why if it ever reads that far. */
    synchronized void cut(String reason) {
        if (closed) {
            return;
        }
        Node.logger().log(Level.WARNING, "Cutting off the session of {0}: {1}", channel.remoteAddress(), reason);
        close();
        Watch.later(() -> connection.endSession(line("CUT " + reason)), channel.eventLoop());
    }

    private void setTimer() {
        if (!timerSet && (closed || (!recalls.isEmpty() && leaseEnd - watch.now() > 0))) {
            timerSet = true;
            watch.at(leaseEnd, channel.eventLoop(), this::lapse);
        }
    }

    private void lapse() {
        List<Recall> open;
        boolean over;
        synchronized (this) {
            timerSet = false;
            if (leaseEnd - watch.now() > 0) {
                setTimer();
                return;
            }
            open = List.copyOf(recalls);
            over = closed;
            if (over) {
                recalls.clear();
            }
        }
        open.forEach(recall -> recall.over.complete(true));
        if (over && ended.complete(true)) {
            watch.ended(this);
        }
    }
}
