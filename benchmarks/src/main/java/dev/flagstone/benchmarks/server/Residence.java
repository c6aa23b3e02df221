package dev.flagstone.benchmarks.server;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.SplittableRandom;

/** The most memory, in MiB, that each server ever had resident while it was full and served one load after another. */
record Residence(double flagstone, double memcached) {
    static Residence measure(Collection<Load> loads, Rivals rivals, Duration each) throws IOException {
        try (Server flagstone = rivals.flagstone(Capacity.MEGABYTES);
                Server memcached = rivals.memcached(Capacity.MEGABYTES)) {
            return new Residence(peak(flagstone, loads, each), peak(memcached, loads, each));
        }
    }

    private static double peak(Server server, Collection<Load> loads, Duration each) throws IOException {
        for (Load load : loads) {
            Capacity.overfill(server, Values.of(load.valueSize));
            try (Driver driver = load.connect(server)) {
                driver.run(load.script(new SplittableRandom(0), each));
            }
        }
        return server.peakResident();
    }
}
