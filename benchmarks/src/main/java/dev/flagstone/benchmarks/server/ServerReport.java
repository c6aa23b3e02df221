package dev.flagstone.benchmarks.server;

import static dev.flagstone.benchmarks.report.Statistics.geometricMean;
import static dev.flagstone.benchmarks.report.Table.format;
import static dev.flagstone.benchmarks.report.Table.verdict;

import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import dev.flagstone.benchmarks.server.Throughput.Sample;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The sections of the report, with each target beside its figure. */
final class ServerReport {
    private static final double BATCHED_TARGET = 2;
    private static final double SINGLE_TARGET = 1.15;
    private static final int RESIDENT_ALLOWANCE = 150;
    private static final int RECOVERY_SECONDS = 10;

    /** An object takes 16 bytes or more, so this much is rare upkeep and not garbage of each request. */
    private static final double NO_GARBAGE = 1;

    private ServerReport() {}

    static String throughput(List<Throughput> results) {
        var rates = comparison("Thousands of keys a second");
        var costs = new Table(1, List.of("Load", "Flagstone, µs", "memcached, µs", "Garbage, bytes", "Target", "Met"));
        for (Throughput result : results) {
            double target = result.load() == Load.SINGLE ? SINGLE_TARGET : 1;
            double[] ratios = result.ratios(Sample::keysPerSecond);
            rates.add(List.of(
                    result.load().title,
                    figure("%,.1f", result.flagstone(), sample -> sample.keysPerSecond() / 1e3),
                    figure("%,.1f", result.memcached(), sample -> sample.keysPerSecond() / 1e3),
                    ratio(ratios),
                    times(target),
                    verdict(geometricMean(ratios) >= target)));
            costs.add(List.of(
                    result.load().title,
                    figure("%.2f", result.flagstone(), Sample::processorMicrosPerKey),
                    figure("%.2f", result.memcached(), Sample::processorMicrosPerKey),
                    format("%.2f", result.garbage()),
                    format("under %.0f", NO_GARBAGE),
                    verdict(result.garbage() < NO_GARBAGE)));
        }
        addBatchedMean(results, rates);
        return "### Throughput\n\n" + rates + "\n" + latency(results)
                + "### Cost\n\nThe server's processor time for a key, and what Flagstone allocates on its heap for a"
                + " request.\n\n" + costs + "\n";
    }

    private static void addBatchedMean(List<Throughput> results, Table rates) {
        List<double[]> batched = results.stream()
                .filter(result -> Load.BATCHED.contains(result.load()))
                .map(result -> result.ratios(Sample::keysPerSecond))
                .toList();
        if (batched.size() == Load.BATCHED.size()) {
            double[] byRound = IntStream.range(0, batched.get(0).length)
                    .mapToDouble(round -> geometricMean(batched.stream()
                            .mapToDouble(ratios -> ratios[round])
                            .toArray()))
                    .toArray();
            rates.add(List.of(
                    "Geometric mean of pipelined 16 and 64, 100 keys and sets",
                    "",
                    "",
                    ratio(byRound),
                    times(BATCHED_TARGET),
                    verdict(geometricMean(byRound) >= BATCHED_TARGET)));
        }
    }

    private static String latency(List<Throughput> results) {
        var table = comparison("99th percentile, µs");
        for (Throughput result : results) {
            if (result.load() == Load.SINGLE) {
                double[] ratios = result.ratios(Sample::p99Micros);
                table.add(List.of(
                        result.load().title,
                        figure("%,.0f", result.flagstone(), Sample::p99Micros),
                        figure("%,.0f", result.memcached(), Sample::p99Micros),
                        ratio(ratios),
                        "at most " + times(1),
                        verdict(geometricMean(ratios) <= 1)));
            }
        }
        return table.isEmpty() ? "" : table + "\n";
    }

    static String capacity(List<Capacity> results) {
        var table = comparison("Values");
        for (Capacity result : results) {
            double ratio = (double) result.flagstone() / result.memcached();
            table.add(List.of(
                    result.of().title(),
                    format("%,d", result.flagstone()),
                    format("%,d", result.memcached()),
                    times(ratio),
                    times(result.of().target()),
                    verdict(ratio >= result.of().target())));
        }
        return format("""
                ### Items in `-m %d`

                The items that can be read back from a new server that was offered more than it holds. \
                Flagstone's index counts against `-m`, and memcached's does not.

                %s
                """, Capacity.MEGABYTES, table);
    }

    static String residence(Residence result) {
        int target = Capacity.MEGABYTES + RESIDENT_ALLOWANCE;
        return format(
                "### Resident memory\n\nThe peak of a full `-m %d` under one load after another.\n\n%s\n",
                Capacity.MEGABYTES,
                bound(
                        format("%.0f MiB", result.flagstone()),
                        format("%.0f MiB", result.memcached()),
                        target + " MiB",
                        result.flagstone() <= target));
    }

    static String recovery(Recovery result) {
        return format(
                """
                ### Recovery from a shift in sizes

                `-m %d` is full of %d-byte values when a client turns to %,d keys with %,d-byte values, %,d gets a \
                second, and stores what it misses. This is the time until it hits 99%%; no server can take under %d s.

                %s
                """,
                Capacity.MEGABYTES,
                Recovery.OLD_SIZE,
                Recovery.KEYS,
                Recovery.NEW_SIZE,
                Recovery.GETS_PER_SECOND,
                Recovery.SECONDS_PER_PASS,
                bound(
                        seconds(result.flagstone()),
                        seconds(result.memcached()),
                        RECOVERY_SECONDS + " s",
                        result.flagstone().orElse(Integer.MAX_VALUE) <= RECOVERY_SECONDS));
    }

    private static Table comparison(String subject) {
        return new Table(1, List.of(subject, "Flagstone", "memcached", "Ratio", "Target", "Met"));
    }

    private static Table bound(String flagstone, String memcached, String target, boolean met) {
        var table = new Table(0, List.of("Flagstone", "memcached", "Target", "Met"));
        table.add(List.of(flagstone, memcached, "at most " + target, verdict(met)));
        return table;
    }

    private static String seconds(OptionalInt seconds) {
        return seconds.isPresent() ? seconds.getAsInt() + " s" : "over " + Recovery.PATIENCE_SECONDS + " s";
    }

    private static String figure(String pattern, List<Sample> samples, ToDoubleFunction<Sample> figure) {
        double[] values = samples.stream().mapToDouble(figure).toArray();
        return format(pattern, Statistics.mean(values)) + spread(values);
    }

    private static String ratio(double[] ratios) {
        return times(geometricMean(ratios)) + spread(ratios);
    }

    private static String times(double ratio) {
        return format("%.2fx", ratio);
    }

    private static String spread(double[] values) {
        boolean known = values.length > 1 && Arrays.stream(values).anyMatch(value -> value > 0);
        return known ? format(" (±%.0f%%)", 100 * Statistics.spread(values)) : "";
    }
}
