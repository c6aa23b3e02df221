package dev.flagstone.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.flagstone.engine.Daemons;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The thread that keeps a {@link Session} with one server, if that has the extension. */
final class Watcher {
    private static final long MIN_BACK_OFF = MILLISECONDS.toNanos(10);

    /** Well within the second for which a server that has restarted takes no write, so no event is missed then. */
    private static final long MAX_BACK_OFF = MILLISECONDS.toNanos(250);

    /** Completes when the first attempt has ended, in a session or not. */
    final CompletableFuture<Boolean> tried = new CompletableFuture<>();

    private final Watch watch;
    private final int server;
    private final Node node;
    private final Thread thread;

    /** The latest, which may have ended. */
    volatile @Nullable Session session;

    private volatile boolean closed;
    private boolean warned;

    Watcher(Watch watch, int server) {
        this.watch = watch;
        this.server = server;
        this.node = watch.nodes.get(server);
        this.thread = Daemons.create("flagstone-watcher-" + node.server, this::keep);
    }

    void start() {
        thread.start();
    }

    /** Returns the session, if there is one that is open. */
    @Nullable
    Session session() {
        Session latest = session;
        return latest != null && latest.isOpen() ? latest : null;
    }

    private void keep() {
        long backOff = MIN_BACK_OFF;
        String gap = null;
        while (!closed) {
            Session before = session;
            long began = System.nanoTime();
            try {
                gap = attempt(gap);
            } catch (OutOfMemoryError e) {
                // Nothing replaces this thread, and a full heap can fail even the report of a failure.
                gap = "This JVM was out of memory.";
            }
            tried.complete(true);
            boolean lasted = session != before && System.nanoTime() - began > MAX_BACK_OFF;
            backOff = lasted ? MIN_BACK_OFF : Math.min(2 * backOff, MAX_BACK_OFF);
            Thread.interrupted();
            if (!closed) {
                LockSupport.parkNanos(this, backOff);
            }
        }
        tried.complete(true);
    }

    /** Takes and returns why there has been no session, or null before the first attempt. */
    private String attempt(@Nullable String gap) {
        if (!node.dialect().watch()) {
            if (!warned && node.lacksWatch() && watch.hasNearCaches()) {
                warned = true;
                Node.LOG.log(Level.WARNING, "Near caches keep nothing from {0}, which cannot recall it", node.server);
            }
            return gap != null ? gap : "It was down, or lacked the extension.";
        }
        Session fresh = null;
        try (Wire wire = new Wire()) {
            long deadline = System.nanoTime() + node.timing.timeout();
            node.dialer.connect(wire, node.server, deadline);
            fresh = new Session(watch, server, wire, deadline);
            watch.subscribeAll(server, fresh, gap, opened -> session = opened);
            var unused = fresh.catchUp().thenRun(() -> tried.complete(true));
            if (closed) {
                fresh.leave();
            }
            fresh.run();
            return "This JVM closed the connection.";
        } catch (IOException | RuntimeException e) {
            if (fresh != null && !closed) {
                Node.LOG.log(
                        Level.WARNING,
                        "The session with server {0} has ended, so near caches drop its entries and listeners may miss"
                                + " events. {1}",
                        node.server,
                        Node.reason(e));
            }
            return fresh == null && gap != null ? gap : Node.reason(e);
        } finally {
            if (fresh != null) {
                fresh.end();
            }
        }
    }

    void close() {
        closed = true;
        Session latest = session;
        if (latest != null) {
            latest.leave();
        }
        LockSupport.unpark(thread);
    }

    void awaitClosed(long deadline) {
        try {
            thread.join(Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
