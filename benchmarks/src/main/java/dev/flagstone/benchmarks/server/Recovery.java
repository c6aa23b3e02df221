package dev.flagstone.benchmarks.server;

import java.io.IOException;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * The seconds that a server full of small values takes to make room for larger ones. A client asks for the new keys in
 * turn, at a fixed rate, and stores what it misses. The server has recovered from the start of the first whole pass
 * that hits 99%, so one pass is the least that it can take.
 */
record Recovery(OptionalInt flagstone, OptionalInt memcached) {
    static final int OLD_SIZE = 100;
    static final int NEW_SIZE = 1_000;
    static final int KEYS = 40_000;
    static final int GETS_PER_SECOND = 10_000;
    static final int SECONDS_PER_PASS = KEYS / GETS_PER_SECOND;
    static final int PATIENCE_SECONDS = 70;

    private static final int TICKS_PER_SECOND = 100;
    private static final int GETS_PER_TICK = GETS_PER_SECOND / TICKS_PER_SECOND;

    /** The load is light, so both servers get it at once. */
    static Recovery measure(Rivals rivals) throws IOException {
        try (Server flagstone = rivals.flagstone(Capacity.MEGABYTES);
                Server memcached = rivals.memcached(Capacity.MEGABYTES);
                Driver toFlagstone = Scripts.connect(flagstone, Values.of(NEW_SIZE));
                Driver toMemcached = Scripts.connect(memcached, Values.of(NEW_SIZE))) {
            Capacity.overfill(flagstone, Values.of(OLD_SIZE));
            Capacity.overfill(memcached, Values.of(OLD_SIZE));
            var ours = new Side(toFlagstone);
            var theirs = new Side(toMemcached);
            long start = System.nanoTime();
            int ticks = (PATIENCE_SECONDS + SECONDS_PER_PASS) * TICKS_PER_SECOND;
            for (int tick = 0; tick < ticks && (ours.seconds.isEmpty() || theirs.seconds.isEmpty()); tick++) {
                LockSupport.parkNanos(start + TimeUnit.SECONDS.toNanos(tick) / TICKS_PER_SECOND - System.nanoTime());
                ours.tick(tick);
                theirs.tick(tick);
            }
            return new Recovery(ours.seconds, theirs.seconds);
        }
    }

    private static final class Side {
        OptionalInt seconds = OptionalInt.empty();
        private final Driver driver;
        private final long[] missesBefore = new long[PATIENCE_SECONDS + SECONDS_PER_PASS + 1];

        Side(Driver driver) {
            this.driver = driver;
        }

        void tick(int tick) throws IOException {
            if (seconds.isPresent()) {
                return;
            }
            int from = tick * GETS_PER_TICK % KEYS;
            IntStream.Builder missed = IntStream.builder();
            driver.tally.onMiss = missed;
            driver.run(Scripts.get(IntStream.range(from, from + GETS_PER_TICK)));
            driver.run(Scripts.set(missed.build()));
            if ((tick + 1) % TICKS_PER_SECOND == 0) {
                int now = (tick + 1) / TICKS_PER_SECOND;
                missesBefore[now] = driver.tally.misses;
                int passBegan = now - SECONDS_PER_PASS;
                if (passBegan >= 0 && missesBefore[now] - missesBefore[passBegan] <= KEYS / 100) {
                    seconds = OptionalInt.of(passBegan);
                }
            }
        }
    }
}
