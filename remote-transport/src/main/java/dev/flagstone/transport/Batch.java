package dev.flagstone.transport;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls for one server that are sent together, and awaited later: meanwhile other servers can be set to work. */
final class Batch {
    /** A longer bulk call goes in several rounds, so that other callers get their turn and each has its timeout. */
    static final int MAX_CALLS = 1024;

    private final Node node;
    private final List<Call> calls = new ArrayList<>();
    private @Nullable Connection connection;
    private @Nullable ServerException refusal;

    Batch(Node node) {
        this.node = node;
    }

    void add(Call call) {
        calls.add(call);
    }

    /** Does not throw if the server cannot be used: {@link #result} does. */
    void send(long deadline) {
        try {
            sendOn(node.connection(System.nanoTime(), deadline), deadline);
        } catch (ServerException e) {
            refusal = e;
        }
    }

    void sendOn(Connection target, long deadline) {
        Call last = calls.get(0);
        last.deadline = deadline;
        for (Call call : calls.subList(1, calls.size())) {
            call.deadline = deadline;
            last.next = call;
            last = call;
        }
        node.submit(target, calls.get(0), last, calls.size());
        connection = target;
        target.push();
    }

    List<Call> await() {
        if (connection != null) {
            connection.await(calls.get(calls.size() - 1));
        }
        return calls;
    }

    /** Returns what {@link Node#call} would have for one of the calls, once they have been awaited. */
    Call result(Call call) {
        if (refusal != null) {
            throw refusal;
        }
        try {
            return node.settle(call);
        } catch (ServerException e) {
            // The calls after this one were on the same connection.
            refusal = call.failure != null ? e : null;
            throw e;
        }
    }
}
