package dev.flagstone.server;

import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The extension that keeps near caches coherent and tells listeners of changes, as docs/watch-protocol.md specifies
 * it. This is its state for the whole server. While there is no session, it costs a command one read of a flag.
 */
final class Watch {
    /** It is no option, since a server must know how long the leases of its predecessor are. */
    static final long LEASE = TimeUnit.SECONDS.toNanos(1);

    static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(true);

    private static final int STRIPE_BITS = 6;

    /** A timer looks at the clock this often, which need not be the one that the event loops go by. */
    private static final long MAX_NAP = TimeUnit.MILLISECONDS.toNanos(50);

    final Audience audience;

    /** The bytes left for what all sessions have yet to be sent, or to acknowledge. */
    final AtomicLong budget = new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

    /** Whether commands have to go by the {@link Holds}. */
    volatile boolean active;

    private final Clock clock;
    private final List<Holds> stripes;
    private final Map<Long, Session> sessions = new ConcurrentHashMap<>();
    private final List<EventExecutor> loops = new ArrayList<>();
    private final AtomicInteger flushes = new AtomicInteger();
    private volatile CompletableFuture<?> predecessorGone = DONE;
    private volatile boolean stopping;

    Watch(Options options, Cache cache) {
        this.clock = cache.clock;
        this.audience = new Audience(this, cache);
        this.stripes = Stream.generate(() -> new Holds(options.trackingBytes >> STRIPE_BITS))
                .limit(1 << STRIPE_BITS)
                .toList();
    }

    /** Called once the server has its ports, and before it accepts on them. */
    synchronized void start(Iterable<EventExecutor> eventLoops, boolean mayHavePredecessor) {
        eventLoops.forEach(loops::add);
        if (mayHavePredecessor) {
            active = true;
            CompletableFuture<Boolean> gone = new CompletableFuture<>();
            predecessorGone = gone;
            at(now() + LEASE, loops.get(0), () -> {
                gone.complete(true);
                restIfUnused();
            });
        }
    }

    /** Called before the server gives up its ports, from which a successor counts. */
    void stop() {
        stopping = true;
    }

    boolean isStopping() {
        return stopping;
    }

    long now() {
        return clock.leaseNanos();
    }

    /** Has the loop run the action at that time. Even if that is past, it never runs under the caller's locks. */
    void at(long time, EventExecutor loop, Runnable action) {
        Runnable wake = () -> {
            if (now() - time >= 0) {
                action.run();
            } else {
                at(time, loop, action);
            }
        };
        unlessStopped(() -> {
            var unused = loop.schedule(wake, Math.min(time - now(), MAX_NAP), TimeUnit.NANOSECONDS);
        });
    }

    static void later(Runnable task, EventExecutor loop) {
        unlessStopped(() -> loop.execute(task));
    }

    private static void unlessStopped(Runnable submit) {
        try {
            submit.run();
        } catch (RejectedExecutionException stopped) {
            // Whoever waits is closed with the server.
        }
    }

    static CompletableFuture<?> allOf(List<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    Holds holdsOf(Name name) {
        return stripes.get((name.hashCode() * 0x9E3779B9) >>> (Integer.SIZE - STRIPE_BITS));
    }

    /** Opens a session. It learns its id once every loop is through with the writes that it began unguarded. */
    synchronized Session open(Connection connection) {
        active = true;
        // Random, so that an id from another server's life means nothing here.
        Session session = new Session(this, ThreadLocalRandom.current().nextLong(1, 1L << 59), connection);
        sessions.put(session.id, session);
        CompletableFuture<?>[] passed = loops.stream()
                .map(loop -> CompletableFuture.runAsync(() -> {}, loop))
                .toArray(CompletableFuture<?>[]::new);
        var unused = CompletableFuture.allOf(passed).thenRun(() -> session.send("SESSION " + session.id));
        return session;
    }

    /** Called when the session is closed and its lease is over. */
    void ended(Session session) {
        sessions.remove(session.id);
        restIfUnused();
    }

    private synchronized void restIfUnused() {
        if (sessions.isEmpty() && predecessorGone.isDone()) {
            active = false;
            stripes.forEach(Holds::clear);
        }
    }

    /** Returns the session with this id, if it may be granted a hold now. */
    @Nullable
    Session holder(long id) {
        return flushes.get() == 0 ? sessions.get(id) : null;
    }

    /** Returns if no lease of a predecessor can be live. */
    void passPredecessor() throws Postponed {
        if (!predecessorGone.isDone()) {
            throw new Postponed(predecessorGone, predecessorGone, () -> {});
        }
    }

    /** Returns if nobody holds any key. */
    void passAll(@Nullable Object turn) throws Postponed {
        if (!active || turn == this) {
            return;
        }
        passPredecessor();
        flushes.incrementAndGet();
        byte[] line = Session.line("DROPALL");
        CompletableFuture<?>[] acknowledgements =
                sessions.values().stream().map(session -> session.recall(line)).toArray(CompletableFuture<?>[]::new);
        throw new Postponed(CompletableFuture.allOf(acknowledgements), this, flushes::decrementAndGet);
    }
}
