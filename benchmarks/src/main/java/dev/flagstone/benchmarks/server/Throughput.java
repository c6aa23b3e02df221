package dev.flagstone.benchmarks.server;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One load's samples from both servers, round by round, and the bytes that Flagstone allocated for a request. */
record Throughput(Load load, List<Sample> flagstone, List<Sample> memcached, double garbage) {
    record Sample(double keysPerSecond, double p99Micros, double processorMicrosPerKey) {}

    record Schedule(Duration warmUp, Duration sample, int rounds) {}

    /** The servers take turns, and each goes first in every other round, so that a drift of the machine favours none. */
    static Throughput measure(Load load, Server flagstone, Server memcached, Schedule schedule) throws IOException {
        try (Driver toFlagstone = load.connect(flagstone);
                Driver toMemcached = load.connect(memcached)) {
            var ours = new Side(load, flagstone, toFlagstone);
            var theirs = new Side(load, memcached, toMemcached);
            theirs.prepare(schedule.warmUp);
            ours.prepare(schedule.warmUp);
            long requestsBefore = toFlagstone.tally.requests;
            long allocatedBefore = flagstone.allocatedBytes();
            for (int round = 0; round < schedule.rounds; round++) {
                for (Side side : round % 2 == 0 ? List.of(ours, theirs) : List.of(theirs, ours)) {
                    side.samples.add(side.sample(round, schedule.sample));
                }
            }
            double allocated = (double) (flagstone.allocatedBytes() - allocatedBefore);
            return new Throughput(
                    load, ours.samples, theirs.samples, allocated / (toFlagstone.tally.requests - requestsBefore));
        }
    }

    /** Returns Flagstone's figure over memcached's, for each round. */
    double[] ratios(ToDoubleFunction<Sample> figure) {
        return IntStream.range(0, flagstone.size())
                .mapToDouble(i -> figure.applyAsDouble(flagstone.get(i)) / figure.applyAsDouble(memcached.get(i)))
                .toArray();
    }

    private static final class Side {
        final List<Sample> samples = new ArrayList<>();
        private final Load load;
        private final Server server;
        private final Driver driver;

        Side(Load load, Server server, Driver driver) {
            this.load = load;
            this.server = server;
            this.driver = driver;
        }

        void prepare(Duration warmUp) throws IOException {
            Scripts.fill(server, Values.of(load.valueSize), load.keys);
            sample(-1, warmUp);
        }

        Sample sample(long seed, Duration length) throws IOException {
            LongStream.Builder roundTrips = LongStream.builder();
            driver.onRoundTrip = roundTrips;
            Tally tally = driver.tally;
            long keysBefore = tally.keys();
            Duration processorBefore = server.processorTime();
            long start = System.nanoTime();
            driver.run(load.script(new SplittableRandom(seed), length));
            double seconds = (System.nanoTime() - start) / 1e9;
            double processorMicros =
                    server.processorTime().minus(processorBefore).toNanos() / 1e3;
            if (load != Load.EVICTING && tally.misses + tally.refused > 0) {
                throw new IOException("A server with room for every key lost " + (tally.misses + tally.refused));
            }
            long keys = tally.keys() - keysBefore;
            long[] sorted = roundTrips.build().sorted().toArray();
            if (sorted.length == 0) {
                throw new IOException("A sample was over before its first request: make it longer");
            }
            return new Sample(keys / seconds, sorted[(int) (sorted.length * 0.99)] / 1e3, processorMicros / keys);
        }
    }
}
