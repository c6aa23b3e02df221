package dev.flagstone.transport;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * A socket and its buffers, for one thread at a time; any thread may close it. The socket does not block, so it can be
 * read while it is written, and the interrupt of one caller does not close it for all.
 */
final class Wire implements AutoCloseable {
    /** The most bytes that go to or come from the socket at once. */
    static final int TRANSFER = 64 << 10;

    static final int MAX_LINE = 2048;

    final Buffer in = new Buffer(2 * TRANSFER);
    final Buffer out = new Buffer(2 * TRANSFER);

    private final ByteBuffer transfer = ByteBuffer.allocateDirect(TRANSFER);
    private final Selector selector;
    private final SocketChannel channel;
    private @Nullable Tunnel tunnel;
    private boolean answered;

    Wire() throws IOException {
        selector = Selector.open();
        try {
            channel = SocketChannel.open();
        } catch (IOException e) {
            selector.close();
            throw e;
        }
    }

    /** Looks the name up, each time anew, and connects. */
    void connect(Server server, long deadline) throws IOException {
        InetSocketAddress address = new InetSocketAddress(server.host(), server.port());
        if (address.isUnresolved()) {
            throw new UnknownHostException("The name " + server.host() + " does not resolve");
        }
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        // Else the kernel goes on sending after a close, and a write that was given up lands on top of later ones.
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        channel.connect(address);
        while (!channel.finishConnect()) {
            await(SelectionKey.OP_CONNECT, deadline, deadline);
        }
    }

    /** Makes the TLS handshake. Its last message may wait to go with the first request. */
    void secure(SSLEngine engine, long deadline) throws IOException {
        Tunnel fresh = new Tunnel(engine);
        tunnel = fresh;
        try {
            while (fresh.isHandshaking()) {
                send();
                await(deadline);
                receive();
            }
        } catch (IOException e) {
            IOException failure = fresh.explain(e);
            try {
                fresh.giveUp();
                write(fresh.out);
            } catch (IOException also) {
                failure.addSuppressed(also);
            }
            throw failure;
        }
    }

    /** Sends as much of {@link #out} as the socket takes. */
    void send() throws IOException {
        Tunnel tls = tunnel;
        if (tls == null) {
            write(out);
            return;
        }
        do {
            tls.seal(out);
        } while (write(tls.out) && !out.isEmpty());
    }

    /** Returns whether the socket took all. */
    private boolean write(Buffer bytes) throws IOException {
        while (!bytes.isEmpty()) {
            transfer.clear()
                    .put(bytes.array, bytes.start, Math.min(bytes.size(), TRANSFER))
                    .flip();
            bytes.skip(channel.write(transfer));
            if (transfer.hasRemaining()) {
                return false;
            }
        }
        return true;
    }

    /** Adds to {@link #in} what has arrived, and returns whether anything had. */
    boolean receive() throws IOException {
        Tunnel tls = tunnel;
        if (tls == null) {
            return read(in);
        }
        int before = in.size();
        boolean arrived = !tls.hasEnded() && read(tls.in);
        if (arrived) {
            tls.open(in);
        }
        if (tls.hasEnded() && in.size() == before) {
            throw new EOFException("It closed the connection");
        }
        return arrived;
    }

    private boolean read(Buffer bytes) throws IOException {
        int count = channel.read(transfer.clear());
        if (count < 0) {
            throw new EOFException("It closed the connection");
        }
        bytes.reserve(count);
        transfer.get(0, bytes.array, bytes.end, count);
        bytes.end += count;
        return count > 0;
    }

    /** Waits until there may be something to receive or to send. */
    void await(long deadline) throws IOException {
        await(deadline, deadline);
    }

    /** Likewise, but returns at {@code until} if that comes first. */
    void await(long deadline, long until) throws IOException {
        Tunnel tls = tunnel;
        if (tls != null && tls.hasEnded()) {
            return;
        }
        boolean sent = out.isEmpty() && (tls == null || tls.out.isEmpty());
        await(sent ? SelectionKey.OP_READ : SelectionKey.OP_READ | SelectionKey.OP_WRITE, deadline, until);
    }

    private void await(int operations, long deadline, long until) throws IOException {
        long now = System.nanoTime();
        long left = deadline - now;
        if (left <= 0) {
            throw new SocketTimeoutException("It did not answer in time");
        }
        boolean interrupted = Thread.interrupted();
        try {
            channel.register(selector, operations);
            selector.select(ready -> {}, TimeUnit.NANOSECONDS.toMillis(Math.max(0, Math.min(left, until - now))) + 1);
        } catch (ClosedSelectorException | CancelledKeyException e) {
            throw new ClosedChannelException();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Ends the present or the next wait early. Any thread may call it. */
    void wakeUp() {
        selector.wakeup();
    }

    /** Tells the server that nothing more will come, and returns whether it closes its side by the deadline. */
    boolean drain(long deadline) {
        try {
            // Only the end of the socket counts here, and TLS may be what failed.
            tunnel = null;
            out.skip(out.size());
            channel.shutdownOutput();
            do {
                in.skip(in.size());
                if (!receive()) {
                    await(deadline);
                }
            } while (deadline - System.nanoTime() > 0);
            return false;
        } catch (IOException e) {
            return !(e instanceof SocketTimeoutException);
        }
    }

    /** Sends what is due, and returns the next line without its end. For exchanges that are not pipelined. */
    String readLine(long deadline) throws IOException {
        int feed;
        try {
            while ((feed = lineFeed()) < 0) {
                send();
                await(deadline);
                receive();
            }
        } catch (IOException e) {
            throw answered ? e : tunnel != null ? tunnel.explain(e) : Refusals.inPlainText(e);
        }
        answered = true;
        String line = in.text(in.start, feed).stripTrailing();
        in.skip(feed + 1 - in.start);
        return line;
    }

    /** Returns where in {@link #in} the first line ends, or -1 if it has not arrived whole. */
    int lineFeed() throws ProtocolException {
        int feed = in.lineFeed();
        if (feed < 0 && in.size() > MAX_LINE) {
            throw unexpected(in.text(in.start, in.start + MAX_LINE));
        }
        return feed;
    }

    static ProtocolException unexpected(String reply) {
        String shown = reply.substring(0, Math.min(reply.length(), 80)).strip().replaceAll("[^ -~]", "?");
        return new ProtocolException("It gave the unexpected answer \"" + shown + "\"");
    }

    @Override
    public void close() {
        try (selector) {
            channel.close();
        } catch (IOException e) {
            Node.LOG.log(System.Logger.Level.DEBUG, "Cannot close a socket", e);
        }
    }
}
