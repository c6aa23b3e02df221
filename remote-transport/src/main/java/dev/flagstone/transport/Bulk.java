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

    private Bulk() {}

    /** A server that fails does not hold back the others: what {@code onFailure} throws first is thrown at the end. */
    static void run(List<Slot> slots, Request request, Result result, BiConsumer<Slot, ServerException> onFailure) {
        ServerException thrown = null;
        for (int from = 0; from < slots.size(); from += Batch.MAX_CALLS) {
            @Nullable Call[] calls = new Call[Math.min(slots.size() - from, Batch.MAX_CALLS)];
            Map<Node, Batch> batches = new HashMap<>();
            for (int i = 0; i < calls.length; i++) {
                Slot slot = slots.get(from + i);
                Call call = request.of(from + i, slot);
                if (call != null) {
                    calls[i] = call;
                    batches.computeIfAbsent(slot.node, Batch::new).add(call);
                }
            }
            exchange(batches, System.nanoTime() + slots.get(from).node.timing.timeout());
            for (int i = 0; i < calls.length; i++) {
                Slot slot = slots.get(from + i);
                Batch batch = batches.get(slot.node);
                Call call = calls[i];
                try {
                    if (batch != null && call != null) {
                        result.accept(from + i, slot, batch.result(call));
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

    private static void exchange(Map<Node, Batch> batches, long deadline) {
        try {
            batches.values().forEach(batch -> batch.send(deadline));
        } finally {
            // The calls that are out refer to the caller's items.
            batches.values().forEach(Batch::await);
        }
    }
}
