package dev.flagstone.benchmarks.server;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** How many items each server gives back after it was offered far more than it holds. */
record Capacity(Case of, long flagstone, long memcached) {
    static final int MEGABYTES = 64;

    /** Less than either server adds to a key and its value. */
    private static final int LEAST_OVERHEAD = 24;

    record Case(String title, Values values, double target) {}

    static List<Case> cases() {
        return List.of(
                new Case("8 bytes", Values.of(8), 1.4),
                new Case("32 bytes", Values.of(32), 1.3),
                new Case("100 bytes", Values.of(100), 1.2),
                new Case("1,000 bytes", Values.of(1_000), 1.05),
                new Case("Mixed: log-normal, median 200, sigma 1.2", Values.logNormal(200, 1.2), 1.05));
    }

    static Capacity measure(Case of, Rivals rivals) throws IOException {
        try (Server flagstone = rivals.flagstone(MEGABYTES);
                Server memcached = rivals.memcached(MEGABYTES)) {
            return new Capacity(of, itemsHeld(flagstone, of.values), itemsHeld(memcached, of.values));
        }
    }

    /** Stores half as many keys again as could possibly fit, and returns their number. */
    static int overfill(Server server, Values values) throws IOException {
        int keys = (int) (1.5 * (MEGABYTES << 20) / (Batch.KEY_SIZE + values.meanSize() + LEAST_OVERHEAD));
        Scripts.fill(server, values, keys);
        return keys;
    }

    private static long itemsHeld(Server server, Values values) throws IOException {
        int keys = overfill(server, values);
        try (Driver driver = Scripts.connect(server, values)) {
            driver.run(Scripts.get(IntStream.range(0, keys)));
            return driver.tally.hits;
        }
    }
}
