package dev.flagstone.jcache;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The events of one operation, which closing delivers once its keys are unlocked.
 *
 * <p>A thread that is inside a processor, loader, writer or listener may be the very thing that an earlier event waits
 * for. So its operations are <i>nested</i>, and never wait for an event: what they cannot deliver at once, the
 * listener's own thread delivers later, and the outermost operation waits for a long backlog in their place. That is
 * why no use of a cache from a listener can deadlock. The same holds for the synchronous listeners of other JVMs: only
 * the outermost operation waits for them, and only once it has unlocked its keys and delivered its own events.
 */
final class Outbox implements AutoCloseable {
    /** Null between operations, so that no thread keeps Flagstone's class loader alive. */
    private static final ThreadLocal<@Nullable Outbox> OUTERMOST = new ThreadLocal<>();

    private final @Nullable Outbox outer = OUTERMOST.get();
    private final List<Subscription<?, ?>.Delivery> deliveries = new ArrayList<>(0);
    private final List<Backlog> backlogs = new ArrayList<>(0);
    private final List<CompletableFuture<?>> others = new ArrayList<>(0);
    private boolean closes = true;

    private Outbox() {}

    static Outbox open() {
        Outbox outbox = new Outbox();
        if (outbox.outer == null) {
            OUTERMOST.set(outbox);
        }
        return outbox;
    }

    static boolean isNested() {
        return OUTERMOST.get() != null;
    }

    /** Marks a listener's own thread, by an outbox that never closes. */
    static void nestForGood() {
        if (!isNested()) {
            open().closes = false;
        }
    }

    /** Has this thread's operation wait for listeners in other JVMs. */
    static void waitForOthers(Supplier<CompletableFuture<?>> begin) {
        Outbox outermost = OUTERMOST.get();
        if (outermost != null && outermost.closes) {
            outermost.others.add(begin.get());
        }
    }

    void add(Subscription<?, ?>.Delivery delivery) {
        deliveries.add(delivery);
    }

    void waitFor(Backlog backlog) {
        if (outer != null) {
            outer.waitFor(backlog);
        } else if (!backlogs.contains(backlog)) {
            backlogs.add(backlog);
        }
    }

    @Override
    public void close() {
        Failures failures = new Failures();
        try {
            for (int i = 0; i < deliveries.size(); i++) {
                failures.add(deliveries.get(i).finishFromCaller(outer == null));
            }
        } finally {
            if (outer == null) {
                OUTERMOST.set(null);
            }
        }
        backlogs.forEach(Backlog::awaitShort);
        others.forEach(CompletableFuture::join);
        failures.throwFirst();
    }
}
