package dev.flagstone.server;

import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Tells whether the server would serve a request now. Thread-safe. */
final class Health {
    private static final int PATIENCE_MILLIS = 1000;

    private final Iterable<EventExecutor> loops;
    private final BooleanSupplier accepting;

    /** All who ask share one, so that tasks do not pile up on a loop that is stuck. */
    private CompletableFuture<Boolean> probe = CompletableFuture.completedFuture(true);

    Health(Iterable<EventExecutor> loops, BooleanSupplier accepting) {
        this.loops = loops;
        this.accepting = accepting;
    }

    /** Returns what is wrong, or null. */
    @Nullable
    String trouble() {
        if (!accepting.getAsBoolean()) {
            return "The server is starting or stopping";
        }
        boolean answered = probe().copy()
                .completeOnTimeout(false, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        return answered ? null : "An event loop has not answered within " + PATIENCE_MILLIS + " ms";
    }

    private synchronized CompletableFuture<Boolean> probe() {
        if (probe.isDone()) {
            List<CompletableFuture<?>> turns = new ArrayList<>();
            try {
                loops.forEach(loop -> turns.add(CompletableFuture.runAsync(() -> {}, loop)));
            } catch (RejectedExecutionException ended) {
                return CompletableFuture.completedFuture(false);
            }
            probe = CompletableFuture.allOf(turns.toArray(CompletableFuture<?>[]::new))
                    .thenApply(all -> true);
        }
        return probe;
    }
}
