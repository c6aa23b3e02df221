package dev.flagstone.transport;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Makes one call for each of many keys, on all their servers at once. */
final class Bulk {
    interface Request {
        /** Returns null if the key needs no call. */
        @Nullable
        Call of(int index, Slot slot);
    }

    interface Result {
        void accept(int index, Slot slot, Call call);
    }

    /** A round takes no further key once it writes so much. */
    private static final int MAX_BYTES = 4 << 20;

    private Bulk() {}

    /** A server that fails does not hold back the others: what {@code onFailure} throws first is thrown at the end. */
    static void run(List<Slot> slots, Request request, Result result, BiConsumer<Slot, ServerException> onFailure) {
        ServerException thrown = null;
        @Nullable Call[] calls = new Call[slots.size()];
        for (int from = 0, to = 0; from < calls.length; from = to) {
            Map<Node, Batch> batches = new HashMap<>();
            for (long bytes = 0; to < calls.length && to - from < Batch.MAX_CALLS && bytes < MAX_BYTES; to++) {
                Slot slot = slots.get(to);
                Call call = request.of(to, slot);
                if (call != null) {
                    calls[to] = call;
                    bytes += Connection.sizeOf(call.value);
                    batches.computeIfAbsent(slot.node, Batch::new).add(call);
                }
            }
            Batch.exchange(
                    batches.values(),
                    System.nanoTime() + slots.get(from).node.timing.timeout());
            for (int i = from; i < to; i++) {
                Slot slot = slots.get(i);
                Batch batch = batches.get(slot.node);
                Call call = calls[i];
                calls[i] = null;
                try {
                    if (batch != null && call != null) {
                        result.accept(i, slot, batch.result(call));
                    }
                } catch (ServerException failure) {
                    try {
                        onFailure.accept(slot, failure);
                    } catch (ServerException e) {
                        thrown = thrown != null ? thrown : e;
                    }
                }
            }
        }
        if (thrown != null) {
            throw thrown;
        }
    }
}
