package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The network between a client and a server. It counts round trips, and can fail while the server keeps its items. */
public final class Relay implements AutoCloseable {
    private final AtomicInteger roundTrips = new AtomicInteger();
    private final ServerSocket listener = new ServerSocket(0, 50, Server.LOOPBACK);
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicBoolean answered = new AtomicBoolean(true);
    private volatile CompletableFuture<?> passage = CompletableFuture.completedFuture(null);
    private volatile Consumer<String> onRequest = request -> {};
    private boolean broken;

    public Relay(Server server) throws IOException {
        spawn(() -> {
            while (true) {
                connect(listener.accept(), server);
            }
        });
    }

    private synchronized void connect(Socket near, Server server) throws IOException {
        if (broken) {
            near.close();
            return;
        }
        Socket far;
        try {
            far = new Socket(Server.LOOPBACK, server.port);
        } catch (IOException serverIsDown) {
            near.close();
            return;
        }
        sockets.addAll(List.of(near, far));
        spawn(() -> pump(near, far, false));
        spawn(() -> pump(far, near, true));
    }

    private static void spawn(Callable<Void> task) {
        Thread thread = new Thread(new FutureTask<>(task), "relay");
        thread.setDaemon(true);
        thread.start();
    }

    private Void pump(Socket from, Socket to, boolean replies) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 16];
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (answered.getAndSet(replies) && !replies) {
                    roundTrips.incrementAndGet();
                }
                if (!replies) {
                    onRequest.accept(new String(buffer, 0, count, ISO_8859_1));
                    passage.join();
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        }
        return null;
    }

    /** Returns the least of several attempts, since a client also checks on its server now and then. */
    public int roundTripsOf(Runnable call) {
        int least = Integer.MAX_VALUE;
        for (int attempt = 0; attempt < 5; attempt++) {
            roundTrips.set(0);
            call.run();
            least = Math.min(least, roundTrips.get());
        }
        return least;
    }

    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Shows the bytes of each read from a client to an action, which may delay them, or cut or hold the relay. */
    public void onRequest(Consumer<String> action) {
        onRequest = action;
    }

    /** Keeps requests back until {@link #mend}, when they reach the server even if their client has given up. */
    public synchronized void hold() {
        if (passage.isDone()) {
            passage = new CompletableFuture<>();
        }
    }

    /** Closes every connection, and each new one until {@link #mend}. */
    public synchronized void cut() {
        broken = true;
        try {
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public synchronized void mend() {
        broken = false;
        passage.complete(null);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        passage.complete(null);
    }
}
