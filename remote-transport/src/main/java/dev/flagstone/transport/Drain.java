package dev.flagstone.transport;

import java.io.IOException;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a write that was given up from landing on a newer one. A server works through what it has received even after a
 * reset, and a new connection may get there first. So the old socket is only half closed, and the server is not used
 * until it has closed the other half, which it does after the last command.
 *
 * <p>If the server cannot be reached at all, the write may still be on this machine, and a reset is what stops it.
 */
final class Drain {
    private final long lease;
    private volatile @Nullable Wire wire;

    // The keeper's.
    private boolean waiting;
    private long waitingSince;

    Drain(Timing timing) {
        this.lease = timing.lease();
    }

    /** A write that names the version it replaces cannot harm a newer item. */
    static boolean isNeededFor(Call call) {
        return call.adds || (call.write != null && call.write != Call.Write.HELLO && call.expectedCas == 0);
    }

    void begin(Connection failed) {
        Wire unsettled = failed.unsettled();
        if (unsettled != null) {
            wire = unsettled;
            waiting = false;
        }
    }

    /** Called when the server answers on a new connection. A firewall may have lost the old one, hence the limit. */
    void finish(long deadline) throws IOException {
        Wire old = wire;
        if (old == null) {
            return;
        }
        if (!waiting) {
            waiting = true;
            waitingSince = System.nanoTime();
        }
        long limit = waitingSince + lease;
        if (!old.drain(limit - deadline < 0 ? limit : deadline) && System.nanoTime() - limit < 0) {
            throw new SocketTimeoutException("It may still apply a write that it did not answer in time");
        }
        reset();
    }

    void reset() {
        Wire old = wire;
        wire = null;
        if (old != null) {
            old.close();
        }
    }
}
