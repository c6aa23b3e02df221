package dev.flagstone.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.flagstone.engine.Daemons;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One server, and the thread that keeps it: that connects, checks the {@link Membership}, replays the {@link Backlog}
 * and renews leases. No call passes through that thread, and none waits for another server's.
 *
 * <pre>
 *   in use --- hung up, or the check is stale ---> in doubt: calls wait for the keeper's next round
 *   in use --- timed out ------------------------> down:     calls fail at once
 *   a round that succeeds leads to "in use", and one that fails to "down" and a back-off
 * </pre>
 */
final class Node {
    static final System.Logger LOG = System.getLogger("dev.flagstone.transport");

    private static final long MIN_BACK_OFF = MILLISECONDS.toNanos(10);
    private static final long MAX_BACK_OFF = MILLISECONDS.toNanos(1000);
    private static final long MAX_ROUND_INTERVAL = MILLISECONDS.toNanos(2500);

    final Server server;
    final Timing timing;
    final Dialer dialer;
    final NodeClock clock;
    final Backlog backlog = new Backlog();
    final Disclosure disclosure = new Disclosure();
    final Set<RemoteLease> leases = ConcurrentHashMap.newKeySet();

    /** Told, on the writer's thread, the name of each write that has gone to a synchronous listener. */
    volatile Consumer<byte[]> onAwaited = name -> {};

    private final Membership.Seat seat;
    private final Thread keeper;
    private final Rounds rounds = new Rounds();
    private final Drain drain;

    private volatile @Nullable Wire wire;
    private volatile @Nullable Connection connection;
    private volatile @Nullable ServerException problem;
    private volatile boolean wanted;
    private volatile boolean closed;

    /** The keeper's: the newest connection, until it has failed. Callers get it once it has passed a round. */
    private @Nullable Connection newest;

    Node(Server server, Timing timing, Dialer dialer, Membership membership) {
        this.server = server;
        this.timing = timing;
        this.dialer = dialer;
        this.clock = new NodeClock(timing.wallClock());
        this.seat = membership.seat(server);
        this.drain = new Drain(timing);
        this.keeper = Daemons.create("flagstone-keeper-" + server, this::keep);
    }

    void start() {
        keeper.start();
    }

    void awaitFirstRound(long deadline) {
        rounds.awaitMoreThan(0, deadline);
    }

    /** Returns the dialect that the server spoke last. */
    Dialect dialect() {
        Connection last = connection;
        return last != null ? last.dialect : Dialect.STOCK;
    }

    /** Returns whether the server has answered, and lacks the extension for near caches and listeners. */
    boolean lacksWatch() {
        Connection last = connection;
        return last != null && !last.dialect.watch();
    }

    /** Returns the {@link Connection#floor} that was found last. */
    long floor() {
        Connection last = connection;
        return last != null ? last.floor : 0;
    }

    /** Likewise, but returns -1 unless the server is in use. */
    long floorInUse(long now) {
        Connection current = connection;
        return current != null && isInUse(current, problem, now) ? current.floor : -1;
    }

    private boolean isInUse(Connection current, @Nullable ServerException known, long now) {
        return current.failure() == null
                && known == null
                && backlog.isEmpty()
                && disclosure.isComplete()
                && seat.isValid(now);
    }

    /** Returns a connection that may be used, or throws why there is none. */
    Connection connection(long now, long deadline) {
        for (long time = now; ; time = System.nanoTime()) {
            long round = rounds.count();
            Connection current = connectionUnlessInDoubt(time, deadline);
            if (current != null) {
                return current;
            }
            rounds.awaitMoreThan(round, deadline);
        }
    }

    /** Like {@link #connection}, but tries a server that is down until the deadline, whatever the back-off says. */
    Connection insist(long deadline) {
        while (true) {
            try {
                return connection(System.nanoTime(), deadline);
            } catch (ServerException e) {
                long round = rounds.count();
                wake();
                if (!rounds.awaitMoreThan(round, deadline)) {
                    throw e;
                }
                if (problem != null) {
                    LockSupport.parkNanos(this, MIN_BACK_OFF);
                }
            }
        }
    }

    /** Like {@link #connection}, but returns null where that would wait. */
    @Nullable
    Connection connectionUnlessInDoubt(long now, long deadline) {
        Connection current = connection;
        ServerException known = problem;
        if (current != null && isInUse(current, known, now)) {
            return current;
        }
        IOException failure = current == null ? null : current.failure();
        if (closed) {
            throw new IllegalStateException("The connection to " + server + " has been closed");
        }
        seat.refuseRivals();
        if (known != null) {
            throw new ServerException(server, "is down. " + reason(known), known);
        }
        if (failure instanceof SocketTimeoutException || Thread.currentThread() == keeper) {
            throw new ServerException(server, "is down. " + (failure == null ? "" : reason(failure)), failure);
        }
        wake();
        if (now - deadline >= 0) {
            throw new ServerException(server, "was not ready within " + timing.timeout() / 1_000_000 + " ms.");
        }
        return null;
    }

    /** Returns the call with its result, or a repetition of it where the connection broke and that is safe. */
    Call call(Call call) {
        long now = System.nanoTime();
        long deadline = now + timing.timeout();
        send(connection(now, deadline), call, deadline);
        if (call.failure == null || !call.isHarmless()) {
            return check(call);
        }
        Call again = call.again();
        send(connection(System.nanoTime(), deadline), again, deadline);
        return check(again);
    }

    /** Makes a call for the keeper, on a connection that callers may not use yet. */
    Call callOn(Connection connection, Call call) {
        send(connection, call, System.nanoTime() + timing.timeout());
        return check(call);
    }

    private void send(Connection connection, Call call, long deadline) {
        submit(connection, List.of(call), deadline);
        connection.await(call);
    }

    void submit(Connection connection, List<Call> calls, long deadline) {
        if (!connection.submit(calls, deadline)) {
            throw new ServerException(server, "has " + Connection.MAX_CALLS + " calls of this JVM waiting already.");
        }
    }

    Call check(Call call) {
        if (call.failure != null) {
            if (Thread.currentThread() != keeper) {
                wake();
            }
            String doubt = call.isHarmless() ? "" : " The write may or may not have been applied.";
            throw new ServerException(server, "failed. " + reason(call.failure) + doubt, call.failure);
        }
        if (call.refusal != null) {
            throw new ServerException(server, "refused a call. " + reason(Wire.unexpected(call.refusal)));
        }
        if (call.awaited) {
            onAwaited.accept(call.key);
        }
        return call;
    }

    private void keep() {
        long interval = Math.min(timing.lease() / 4, MAX_ROUND_INTERVAL);
        long backOff = MIN_BACK_OFF;
        while (!closed) {
            wanted = false;
            if (tryDuties()) {
                backOff = MIN_BACK_OFF;
                rest(interval);
            } else {
                rest(ThreadLocalRandom.current().nextLong(backOff / 2, backOff));
                backOff = Math.min(2 * backOff, Math.min(MAX_BACK_OFF, Math.max(MIN_BACK_OFF, interval)));
            }
        }
        hangUp();
    }

    /** Nothing replaces a keeper, so it must outlive a full heap, which can fail even the report of a failure. */
    private boolean tryDuties() {
        try {
            boolean succeeded = tryRound();
            rounds.advance();
            if (succeeded) {
                RemoteLease.renew(this);
            }
            return succeeded;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    private void wake() {
        wanted = true;
        LockSupport.unpark(keeper);
    }

    /** The permit to unpark is no signal here: the keeper parks in its own calls too. */
    private void rest(long nanos) {
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0 && !wanted && !closed; left = end - System.nanoTime()) {
            Thread.interrupted();
            LockSupport.parkNanos(this, left);
        }
    }

    private boolean tryRound() {
        ServerException before = problem;
        try {
            round();
            problem = null;
            if (before != null) {
                LOG.log(Level.INFO, "Server {0} is in use again", server);
            }
            return true;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            ServerException now = e instanceof ServerException known
                    ? known
                    : new ServerException(server, "is down. " + reason(e), e);
            problem = now;
            if (before == null && !closed) {
                LOG.log(Level.WARNING, now.getMessage());
            }
            return false;
        }
    }

    private void round() throws IOException {
        Connection current = newest;
        if (current != null && current.failure() == null) {
            try {
                attend(current);
                return;
            } catch (ServerException e) {
                if (current.failure() == null || current.failure() instanceof SocketTimeoutException) {
                    throw e;
                }
            }
        }
        if (current != null) {
            drain.begin(current);
            newest = null;
        }
        attend(connect());
    }

    private Connection connect() throws IOException {
        Wire fresh = new Wire();
        wire = fresh;
        boolean reached = false;
        try {
            if (closed) {
                throw new ClosedChannelException();
            }
            long deadline = System.nanoTime() + timing.timeout();
            fresh.connect(server, deadline);
            reached = true;
            dialer.enter(fresh, server, deadline);
            Dialect dialect = Dialect.negotiate(fresh, deadline);
            drain.finish(System.nanoTime() + timing.timeout());
            newest = new Connection(fresh, dialect, timing);
            return newest;
        } finally {
            if (newest == null) {
                fresh.close();
            }
            if (!reached) {
                drain.reset();
            }
        }
    }

    private void attend(Connection current) {
        if (current.dialect.millis()) {
            long asked = clock.local();
            clock.adjust(asked, callOn(current, new Call(Call.NOTHING, null).write(Call.Write.HELLO)).answer);
        }
        seat.confirm(this, current);
        disclosure.complete(this, current);
        backlog.replay(this, current);
        connection = current;
    }

    /** Returns the innermost message, as a sentence. */
    static String reason(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String message = root.getMessage() != null ? root.getMessage() : root.toString();
        return message.endsWith(".") ? message : message + ".";
    }

    void close() {
        closed = true;
        hangUp();
        wake();
        if (!backlog.isEmpty()) {
            LOG.log(Level.WARNING, "Server {0} has missed writes of this JVM, and may serve old values", server);
        }
    }

    private void hangUp() {
        Connection last = connection;
        if (last != null) {
            last.close(new IOException("This JVM closed the connection"));
        }
        Wire open = wire;
        if (open != null) {
            open.close();
        }
        drain.reset();
    }

    /** Only a name lookup can keep the keeper that long. */
    void awaitClosed(long deadline) {
        try {
            keeper.join(Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
