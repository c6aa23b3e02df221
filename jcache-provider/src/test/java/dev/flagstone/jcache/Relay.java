package dev.flagstone.jcache;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** The network between a manager and a server. It counts round trips, and can fail while the server keeps its items. */
final class Relay implements AutoCloseable {
    private final AtomicInteger roundTrips = new AtomicInteger();
    private final ServerSocket listener = new ServerSocket(0, 50, Server.LOOPBACK);
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicBoolean answered = new AtomicBoolean(true);
    private boolean broken;

    Relay(Server server) throws IOException {
        Fixture.call(() -> {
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
        Socket far = new Socket(Server.LOOPBACK, server.port);
        sockets.addAll(List.of(near, far));
        Fixture.call(() -> pump(near, far, false));
        Fixture.call(() -> pump(far, near, true));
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
                to.getOutputStream().write(buffer, 0, count);
            }
        }
        return null;
    }

    /** Returns the least of several attempts, since a manager also checks on its server now and then. */
    int roundTripsOf(Runnable call) {
        int least = Integer.MAX_VALUE;
        for (int attempt = 0; attempt < 5; attempt++) {
            roundTrips.set(0);
            call.run();
            least = Math.min(least, roundTrips.get());
        }
        return least;
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    synchronized void cut() {
        broken = true;
        try {
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized void mend() {
        broken = false;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
