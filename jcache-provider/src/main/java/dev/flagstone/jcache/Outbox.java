package dev.flagstone.jcache;

import java.util.ArrayList;
import java.util.List;

/**
 * The events of one operation, which closing delivers once its keys are unlocked.
 *
 * <p>A thread that is inside a processor, loader, writer or listener may be the very thing that an earlier event waits
 * for. So its operations are <i>nested</i>, and never wait for an event: what they cannot deliver at once, the
 * listener's own thread delivers later. That is why no use of a cache from a listener can deadlock.
 */
final class Outbox implements AutoCloseable {
    /** Holds a JDK class, so that no thread keeps Flagstone's class loader alive. */
    private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

    private final int[] depth = DEPTH.get();
    private final boolean nested = depth[0]++ > 0;
    private final List<Subscription<?, ?>.Delivery> deliveries = new ArrayList<>(0);

    static boolean isNested() {
        return DEPTH.get()[0] > 0;
    }

    /** Marks a listener's own thread. */
    static void nestForGood() {
        DEPTH.get()[0] = 1;
    }

    void add(Subscription<?, ?>.Delivery delivery) {
        deliveries.add(delivery);
    }

    @Override
    public void close() {
        Failures failures = new Failures();
        for (int i = 0; i < deliveries.size(); i++) {
            failures.add(deliveries.get(i).finishFromCaller(!nested));
        }
        depth[0]--;
        failures.throwFirst();
    }
}
