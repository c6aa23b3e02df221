package dev.flagstone.transport;

import java.util.concurrent.TimeUnit;

/**
 * Decides whether a caller in a crowd yields before it parks. Where the cores run mostly such callers, the reply is
 * there when its turn comes again, and sparing the wake-ups doubles the throughput. Where other work competes, a yield
 * gives away a whole time slice. So yields are timed, and cease for a while when many are slow.
 *
 * <p>Its fields race. A lost update costs a yield too many or too few.
 */
final class Yielding {
    /** Among fewer callers a yield gains nothing. */
    private static final int CROWD = 8;

    private static final long SLOW = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SHORTEST_RESPITE = TimeUnit.MILLISECONDS.toNanos(16);
    private static final long LONGEST_RESPITE = TimeUnit.MILLISECONDS.toNanos(512);

    /** Slow yields this soon after a respite mean lasting competition, and double the next. A burst costs little. */
    private static final long RELAPSE = TimeUnit.MILLISECONDS.toNanos(100);

    /** A slow yield weighs as much as so many quick ones. */
    private static final int WEIGHT = 8;

    /** Above what one pause of the collector does to a crowd. */
    private static final int MAX_DOUBT = 128 * WEIGHT;

    private int doubt;
    private long respite = SHORTEST_RESPITE;
    private long resumeAt = System.nanoTime();

    /** Returns whether it yielded. */
    @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed depends on it.
    boolean tryAmong(int callers) {
        long before = System.nanoTime();
        if (callers < CROWD || before - resumeAt < 0) {
            return false;
        }
        Thread.yield();
        long after = System.nanoTime();
        doubt = after - before > SLOW ? doubt + WEIGHT : Math.max(0, doubt - 1);
        if (doubt > MAX_DOUBT) {
            doubt = 0;
            respite = after - resumeAt < RELAPSE ? Math.min(2 * respite, LONGEST_RESPITE) : SHORTEST_RESPITE;
            resumeAt = after + respite;
        }
        return true;
    }
}
