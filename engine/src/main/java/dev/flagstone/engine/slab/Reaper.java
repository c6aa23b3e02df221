package dev.flagstone.engine.slab;

import dev.flagstone.engine.Daemons;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The JVM's one thread that reclaims dead items in the background. It lives while some memory is open. */
final class Reaper {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final List<Reclaimer> RECLAIMERS = new ArrayList<>();

    private static @Nullable Thread thread;

    private Reaper() {}

    static synchronized void add(Reclaimer reclaimer) {
        if (thread == null) {
            Thread started = Daemons.create("flagstone-reaper", Reaper::run);
            started.start();
            thread = started;
        }
        RECLAIMERS.add(reclaimer);
    }

    static synchronized void remove(Reclaimer reclaimer) {
        if (RECLAIMERS.remove(reclaimer) && RECLAIMERS.isEmpty()) {
            LockSupport.unpark(thread);
            thread = null;
        }
    }

    private static void run() {
        while (takeTurn()) {
            LockSupport.parkNanos(PERIOD_NANOS);
            // An interrupt that stayed set would turn the pause into a spin.
            Thread.interrupted();
        }
    }

    /** Even a warning needs some heap, and nobody would start this thread again. */
    private static boolean takeTurn() {
        try {
            return reapAll();
        } catch (OutOfMemoryError tryAgainLater) {
            return true;
        }
    }

    private static boolean reapAll() {
        List<Reclaimer> reclaimers;
        synchronized (Reaper.class) {
            if (thread != Thread.currentThread()) {
                return false;
            }
            reclaimers = List.copyOf(RECLAIMERS);
        }
        for (Reclaimer reclaimer : reclaimers) {
            try {
                reclaimer.reapAll();
            } catch (RuntimeException | OutOfMemoryError e) {
                System.getLogger(Reaper.class.getName()).log(Level.WARNING, "Could not reclaim expired entries", e);
            }
        }
        return true;
    }
}
