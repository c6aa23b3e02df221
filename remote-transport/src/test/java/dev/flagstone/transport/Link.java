package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** A relay in front of a real server, which records requests and can do anything to the replies. */
final class Link implements AutoCloseable {
    /** At the end of a reply: close the connection after sending it. */
    static final String HANG_UP = "<hang up>";

    @SuppressWarnings("JdkObsolete") // Several threads use it.
    final StringBuffer requests = new StringBuffer();

    final AtomicInteger accepted = new AtomicInteger();

    /** Each sees the bytes of one read, and returns those to pass on. */
    volatile UnaryOperator<String> onRequest = UnaryOperator.identity();

    volatile UnaryOperator<String> onReply = UnaryOperator.identity();

    private final Backend backend;
    private final ServerSocket listener;
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();

    Link(Backend backend) {
        this.backend = backend;
        try {
            listener = new ServerSocket(0, 50, Backend.LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start(this::accept);
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    int openConnections() {
        return clients.size();
    }

    /** Lets nothing through to the server, and keeps the connections open. */
    void stall() {
        onRequest = request -> "";
    }

    void heal() {
        onRequest = UnaryOperator.identity();
        onReply = UnaryOperator.identity();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(Backend.LOOPBACK, backend.port());
                accepted.incrementAndGet();
                clients.add(client);
                start(() -> pump(client, server, request -> {
                    requests.append(request);
                    return onRequest.apply(request);
                }));
                start(() -> pump(server, client, reply -> onReply.apply(reply)));
            }
        } catch (IOException closed) {
            hangUp();
        }
    }

    private void pump(Socket from, Socket to, UnaryOperator<String> change) {
        byte[] buffer = new byte[1 << 16];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                String bytes = change.apply(new String(buffer, 0, count, ISO_8859_1));
                to.getOutputStream().write(bytes.replace(HANG_UP, "").getBytes(ISO_8859_1));
                if (bytes.endsWith(HANG_UP)) {
                    break;
                }
            }
        } catch (IOException closed) {
            // The other direction has ended.
        }
        clients.remove(from);
        clients.remove(to);
    }

    void hangUp() {
        for (Socket client : clients) {
            try {
                client.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void start(Runnable task) {
        Thread thread = new Thread(task, "link");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        hangUp();
    }
}
