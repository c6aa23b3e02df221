package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The way from one client to a port. It tells the client's session from its commands, and outlasts the server. */
final class Network implements AutoCloseable {
    /** Each sees the bytes of one read from the server, and returns those to pass on. */
    volatile UnaryOperator<String> onReply = UnaryOperator.identity();

    volatile UnaryOperator<String> onSession = UnaryOperator.identity();

    volatile Consumer<String> onSessionRequest = request -> {};

    /** How many values the server has sent. */
    final AtomicLong values = new AtomicLong();

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> sessions = ConcurrentHashMap.newKeySet();
    private final Set<Socket> farSides = ConcurrentHashMap.newKeySet();
    private volatile CompletableFuture<?> passage = CompletableFuture.completedFuture(null);

    Network(int port) {
        try {
            listener = new ServerSocket(0, 50, Backend.LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start(() -> {
            while (!listener.isClosed()) {
                connect(port);
            }
        });
    }

    private void connect(int port) {
        Socket client = null;
        try {
            client = listener.accept();
            Socket near = client;
            Socket far = new Socket(Backend.LOOPBACK, port);
            sockets.add(near);
            farSides.add(far);
            AtomicBoolean isSession = new AtomicBoolean();
            start(() -> pump(near, far, request -> {
                if (request.startsWith("flagstone session")) {
                    isSession.set(true);
                    sessions.add(near);
                }
                if (isSession.get()) {
                    onSessionRequest.accept(request);
                }
                return request;
            }));
            start(() -> pump(far, near, reply -> {
                values.addAndGet(reply.split("VA ", -1).length - 1L);
                return (isSession.get() ? onSession : onReply).apply(reply);
            }));
        } catch (IOException downOrClosed) {
            close(client);
        }
    }

    private void pump(Socket from, Socket to, UnaryOperator<String> change) {
        byte[] buffer = new byte[1 << 16];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                passage.join();
                to.getOutputStream()
                        .write(change.apply(new String(buffer, 0, count, ISO_8859_1))
                                .getBytes(ISO_8859_1));
            }
        } catch (IOException closed) {
            // The other direction has ended.
        }
        passage.join();
        close(from);
        close(to);
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Lets nothing through until {@link #heal}, not even that a side has hung up. */
    void partition() {
        passage = new CompletableFuture<>();
    }

    void heal() {
        onReply = UnaryOperator.identity();
        onSession = UnaryOperator.identity();
        passage.complete(null);
    }

    void cutSessions() {
        sessions.forEach(this::close);
    }

    /** Partitions, and closes the server's side of each connection. The client learns of that when it is healed. */
    void cutBehindAPartition() {
        partition();
        farSides.forEach(this::close);
    }

    void cutAll() {
        sockets.forEach(this::close);
    }

    private void close(Socket socket) {
        try (socket) {
            if (socket != null) {
                sockets.remove(socket);
                sessions.remove(socket);
                farSides.remove(socket);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void start(Runnable task) {
        Thread thread = new Thread(task, "network");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        heal();
        cutAll();
    }
}
