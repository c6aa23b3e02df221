package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Trip;
import dev.flagstone.engine.Trip.Action;
import dev.flagstone.engine.Trip.Step;
import dev.flagstone.transport.Call.Status;
import dev.flagstone.transport.Call.Write;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A {@link Trip} on its way to a server. All its steps go over one connection, and so meet one process. */
final class Journey {
    private static final long LONGEST_KEEP_SECONDS = 30 * 24 * 60 * 60;

    /** A new connection may lead to a new process, and a new horizon tells of a flush. */
    private record Epoch(Connection connection, long horizon) {}

    private final Trip trip;
    private final Node node;
    private final byte[] marker;
    private final long deadline;

    /** The first call of each step. */
    private final List<Call> calls;

    /** For each step, its way into a near cache. */
    private final Copies.@Nullable Ticket[] tickets;

    private @Nullable Connection connection;
    private @Nullable Batch batch;
    private boolean unsent;

    Journey(Trip trip, Node node, byte[] marker) {
        this.trip = trip;
        this.node = node;
        this.marker = marker;
        this.deadline = System.nanoTime() + node.timing.timeout();
        this.calls = new ArrayList<>(trip.steps.size());
        this.tickets = new Copies.Ticket[trip.steps.size()];
    }

    /** Does not wait for a connection. */
    void send() {
        send(false);
    }

    private void send(boolean wait) {
        try {
            long now = System.nanoTime();
            Connection target = wait ? node.connection(now, deadline) : node.connectionUnlessInDoubt(now, deadline);
            unsent = target == null;
            if (target != null) {
                sendOn(target);
            }
        } catch (ServerException e) {
            unsent = false;
            trip.failure = e;
        }
    }

    private void sendOn(Connection target) {
        trip.failure = null;
        batch = null;
        if (trip.epoch instanceof Epoch wanted && wanted.connection != target) {
            throw new ServerException(node.server, "may have been restarted.");
        }
        connection = target;
        calls.clear();
        Batch next = new Batch(node);
        Call unsettled = null;
        for (Step step : trip.steps) {
            Call call = call(step, target.dialect);
            boolean reads = step.action == Action.FIND || step.action == Action.READ;
            Copies.Ticket ticket = reads ? ((RemoteLedger.Name) step.record).ticket(trip.server) : null;
            call.holder = ticket == null ? 0 : ticket.holder();
            tickets[calls.size()] = ticket;
            calls.add(call);
            next.add(call);
            if (step.action == Action.APPEND && !target.dialect.millis()) {
                // memcached draws an append's version before it locks the item, and an invalidation's after.
                unsettled = new Call(call.key, null).write(Write.INVALIDATE);
                next.add(unsettled);
            }
        }
        if (unsettled != null) {
            // An invalidation does not tell the version that it gave.
            next.add(new Call(unsettled.key, null).read(null, false));
        }
        next.sendOn(target, deadline);
        batch = next;
    }

    private Call call(Step step, Dialect dialect) {
        Call call = new Call(((RemoteLedger.Name) step.record).bytes, marker);
        Item item = step.item;
        return switch (step.action) {
            case FIND -> call.read(item, true);
            case READ -> call.read(item, true).orCreate(seconds(item.ttl()), false);
            case APPEND -> {
                call.value = item;
                call.read(null, true).orCreate(seconds(item.ttl()), item.ttl() != Item.FOREVER);
                yield call.write(Write.APPEND);
            }
            case SETTLE -> call.write(Write.INVALIDATE);
            case STORE -> {
                call.value = item;
                call.expectedCas = item.version() == Store.ANY_VERSION ? 0 : item.version();
                call.newTtl = item.ttl() == Item.FOREVER ? Item.FOREVER : dialect.atMost(item.ttl());
                yield call.write(Write.SET);
            }
            case DELETE -> call.write(Write.DELETE);
        };
    }

    private static long seconds(long ttl) {
        return ttl == Item.FOREVER ? 0 : Math.min(ttl / 1000 + 2, LONGEST_KEEP_SECONDS);
    }

    static void awaitAll(List<Journey> journeys) {
        Batch.inTurns(journeys, Journey::takeTurn, Journey::await);
    }

    private boolean takeTurn() {
        if (unsent) {
            LockSupport.parkNanos(this, Batch.TURN);
            send(false);
        }
        return !unsent && (batch == null || batch.takeTurn());
    }

    void await() {
        if (unsent) {
            send(true);
        }
        if (batch != null) {
            batch.await();
        }
    }

    /** Gives the trip its results or its failure, after another attempt where that may help. */
    void finish() {
        boolean hungUp = collect();
        while (trip.failure != null && (hungUp || trip.insists) && deadline - System.nanoTime() > 0) {
            try {
                sendOn(trip.insists ? node.insist(deadline) : node.connection(System.nanoTime(), deadline));
            } catch (ServerException e) {
                trip.failure = e;
                return;
            }
            collect();
            hungUp = false;
        }
    }

    /** Returns whether the connection broke, for another reason than a timeout. */
    private boolean collect() {
        if (batch == null || connection == null) {
            return false;
        }
        try {
            for (Call call : batch.await()) {
                if (call.failure != null) {
                    node.check(call);
                }
                trip.highest = Math.max(trip.highest, Math.max(call.cas, call.answer));
            }
            deliver(connection);
            return false;
        } catch (ServerException e) {
            trip.failure = e;
            trip.highest = 0;
            return connection.failure() != null && !(connection.failure() instanceof SocketTimeoutException);
        }
    }

    private void deliver(Connection source) {
        Batch deletions = null;
        long horizon = 0;
        for (int i = 0; i < calls.size(); i++) {
            Call call = calls.get(i);
            Step step = trip.steps.get(i);
            horizon = Math.max(horizon, call.horizon);
            boolean isCleared = call.cas != 0 && call.cas <= call.horizon;
            boolean mustGo = step.action == Action.APPEND && (call.status != Status.DONE || call.refusal != null);
            if (step.action == Action.FIND || step.action == Action.READ) {
                mustGo = isCleared;
                step.isSettled = call.isInvalidated || source.dialect.millis();
                step.item.version(call.cas == 0 || isCleared ? Trip.UNKNOWN : call.cas);
                step.item.resize(call.cas == 0 || isCleared ? 0 : step.item.length());
                Copies.Ticket ticket = tickets[i];
                if (ticket != null && call.isHeld() && !isCleared) {
                    ticket.fill(step.item, call.ttl);
                }
            }
            if (mustGo) {
                Call deletion = new Call(call.key, null).write(Write.DELETE);
                deletion.expectedCas = step.action == Action.APPEND ? 0 : call.cas;
                deletions = deletions != null ? deletions : new Batch(node);
                deletions.add(deletion);
            }
        }
        if (deletions != null) {
            deletions.sendOn(source, deadline);
            deletions.await().forEach(node::check);
        }
        trip.epoch = new Epoch(source, horizon);
    }
}
