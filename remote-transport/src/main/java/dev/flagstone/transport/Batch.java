package dev.flagstone.transport;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Calls for one server that are sent together, and awaited later: meanwhile other servers can be set to work. If the
 * connection breaks, those that it is safe to repeat are sent once more.
 */
final class Batch {
    /** A longer bulk call goes in several rounds, so that other callers get their turn. */
    static final int MAX_CALLS = 1024;

    /** How long one server is waited for while others need attention too. */
    static final long TURN = TimeUnit.MICROSECONDS.toNanos(500);

    private final Node node;
    private final List<Call> calls = new ArrayList<>();
    private Map<Call, Call> repetitions = Map.of();

    /** The calls that have yet to end. They are on {@link #connection}, or else wait for one. */
    private List<Call> open = List.of();

    private @Nullable Connection connection;
    private @Nullable ServerException refusal;
    private long deadline;
    private boolean mayRepeat;

    Batch(Node node) {
        this.node = node;
    }

    /** Sends the batches and awaits them. */
    static void exchange(Collection<Batch> batches, long deadline) {
        try {
            batches.forEach(batch -> batch.send(deadline));
        } finally {
            // The calls that are out refer to the caller's items.
            inTurns(batches, Batch::takeTurn, Batch::await);
        }
    }

    /** Gives each server's work short turns until it has ended, so that a server that stalls holds up no other. */
    static <T> void inTurns(Collection<T> work, Predicate<T> takeTurn, Consumer<T> await) {
        List<T> pending = new ArrayList<>(work);
        try {
            while (pending.size() > 1) {
                pending.removeIf(takeTurn);
            }
        } finally {
            pending.forEach(await);
        }
    }

    void add(Call call) {
        calls.add(call);
    }

    /** Does not wait, and does not throw if the server cannot be used: {@link #result} does. */
    void send(long deadline) {
        this.deadline = deadline;
        open = calls;
        mayRepeat = true;
        dispatch(false);
    }

    /** Sends for the keeper, on a connection that callers may not use yet. Nothing is repeated. */
    void sendOn(Connection target, long deadline) {
        this.deadline = deadline;
        open = calls;
        submit(target);
    }

    /** For one server. Waiting for several in turn would leave the later ones idle: see {@link #inTurns}. */
    List<Call> await() {
        while (!hasEnded()) {
            if (connection != null) {
                connection.await(last());
            } else {
                dispatch(true);
            }
        }
        return calls;
    }

    /** Returns what {@link Node#call} would have for one of the calls, once they have been awaited. */
    Call result(Call call) {
        Call last = repetitions.isEmpty() ? call : repetitions.getOrDefault(call, call);
        if (refusal != null && !last.sent && last.failure == null) {
            throw refusal;
        }
        return node.check(last);
    }

    /** Returns whether the batch has ended. */
    boolean takeTurn() {
        if (connection != null) {
            connection.attend(last(), TURN);
        } else if (!open.isEmpty()) {
            LockSupport.parkNanos(this, TURN);
            dispatch(false);
        }
        return hasEnded();
    }

    private void dispatch(boolean wait) {
        try {
            long now = System.nanoTime();
            Connection target = wait ? node.connection(now, deadline) : node.connectionUnlessInDoubt(now, deadline);
            if (target != null) {
                submit(target);
            }
        } catch (ServerException e) {
            refusal = e;
            open = List.of();
        }
    }

    private void submit(Connection target) {
        node.submit(target, open, deadline);
        connection = target;
        target.push();
    }

    private boolean hasEnded() {
        if (connection != null && last().done) {
            boolean repeat = mayRepeat && last().failure != null;
            connection = null;
            open = repeat ? repeat() : List.of();
        }
        return open.isEmpty();
    }

    private List<Call> repeat() {
        mayRepeat = false;
        repetitions = new HashMap<>();
        return calls.stream()
                .filter(call -> call.failure != null && call.isHarmless())
                .map(call -> repetitions.computeIfAbsent(call, Call::again))
                .toList();
    }

    private Call last() {
        return open.get(open.size() - 1);
    }
}
