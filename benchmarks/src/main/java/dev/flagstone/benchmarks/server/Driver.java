package dev.flagstone.benchmarks.server;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** The load generator. On each connection it sends a batch, checks all its replies, and sends the next. One thread. */
final class Driver implements Closeable {
    private static final int PATIENCE_MILLIS = 20_000;

    final Tally tally = new Tally();

    /** Takes the nanoseconds from the sending of each batch to its last reply. */
    LongConsumer onRoundTrip = nanos -> {};

    private final Selector selector = Selector.open();
    private final List<Connection> connections = new ArrayList<>();

    /** Shared by the connections, so that it stays in the processor's cache. */
    private final ByteBuffer in = ByteBuffer.allocateDirect(256 << 10);

    private Consumer<Batch> script = batch -> {};
    private int busy;

    Driver(InetSocketAddress server, Values values, int connectionCount, int depth, int keysPerGet) throws IOException {
        try {
            for (int i = 0; i < connectionCount; i++) {
                connections.add(new Connection(SocketChannel.open(server), new Batch(values, depth, keysPerGet)));
            }
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Lets the script fill batches, until it has left one empty on each connection. */
    void run(Consumer<Batch> newScript) throws IOException {
        script = newScript;
        busy = connections.size();
        for (Connection connection : connections) {
            connection.sendNext();
        }
        Consumer<SelectionKey> onReady = key -> ((Connection) key.attachment()).proceed();
        try {
            while (busy > 0) {
                if (selector.select(onReady, PATIENCE_MILLIS) == 0) {
                    throw new SocketTimeoutException("The server was silent for " + PATIENCE_MILLIS / 1000 + " s");
                }
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (Connection connection : connections) {
            connection.socket.close();
        }
    }

    private final class Connection {
        private final SocketChannel socket;
        private final SelectionKey key;
        private final Batch batch;
        private final Replies replies;
        private final ByteBuffer unfinishedLine =
                ByteBuffer.allocate(Replies.LONGEST_LINE).limit(0);
        private long sentAt;

        Connection(SocketChannel socket, Batch batch) throws IOException {
            this.socket = socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            this.key = socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
            this.batch = batch;
            this.replies = new Replies(batch, tally);
        }

        void proceed() {
            try {
                if (key.isWritable()) {
                    write();
                }
                if (key.isReadable()) {
                    read();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void sendNext() throws IOException {
            batch.clear();
            script.accept(batch);
            batch.bytes.flip();
            if (batch.size == 0) {
                busy--;
            } else {
                sentAt = System.nanoTime();
                write();
            }
        }

        private void write() throws IOException {
            socket.write(batch.bytes);
            key.interestOps(SelectionKey.OP_READ | (batch.bytes.hasRemaining() ? SelectionKey.OP_WRITE : 0));
        }

        private void read() throws IOException {
            if (socket.read(in.clear().put(unfinishedLine)) < 0) {
                throw new EOFException("The server closed a connection");
            }
            if (replies.check(in.flip())) {
                onRoundTrip.accept(System.nanoTime() - sentAt);
                sendNext();
            } else {
                unfinishedLine.clear().put(in).flip();
            }
        }
    }
}
