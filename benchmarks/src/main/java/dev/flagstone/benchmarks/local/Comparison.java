package dev.flagstone.benchmarks.local;

import static dev.flagstone.benchmarks.local.Contender.CACHE2K;
import static dev.flagstone.benchmarks.local.Contender.CAFFEINE;
import static dev.flagstone.benchmarks.local.Contender.CAFFEINE_NATIVE_TTL;
import static dev.flagstone.benchmarks.local.Contender.CAFFEINE_SAME_THREAD;
import static dev.flagstone.benchmarks.local.Contender.EHCACHE;
import static dev.flagstone.benchmarks.local.Contender.FLAGSTONE;
import static dev.flagstone.benchmarks.local.Contender.FLAGSTONE_STATISTICS;

import dev.flagstone.benchmarks.report.Statistics;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A contender's throughput over a rival's, with targets for the geometric mean and for the worst cell. */
record Comparison(DataSet dataSet, Contender contender, Contender rival, double meanTarget, double worstTarget) {
    static final double NO_TARGET = 0;

    static final List<Comparison> ALL = List.of(
            new Comparison(DataSet.STRINGS, FLAGSTONE, CAFFEINE, 2, 0.8),
            new Comparison(DataSet.STRINGS, FLAGSTONE, EHCACHE, 5, 2),
            new Comparison(DataSet.STRINGS, FLAGSTONE, CACHE2K, NO_TARGET, NO_TARGET),
            new Comparison(DataSet.STRINGS, FLAGSTONE_STATISTICS, FLAGSTONE, 0.85, NO_TARGET),
            new Comparison(DataSet.TTL, FLAGSTONE, CAFFEINE, 2.5, 1.5),
            new Comparison(DataSet.TTL, FLAGSTONE, CAFFEINE_NATIVE_TTL, 2.5, 1.5),
            new Comparison(DataSet.BY_VALUE, FLAGSTONE, CAFFEINE, 30, 10),
            new Comparison(DataSet.BY_REFERENCE, FLAGSTONE, CAFFEINE, 1.2, 0.7),
            new Comparison(DataSet.BY_REFERENCE, FLAGSTONE, CACHE2K, NO_TARGET, NO_TARGET),
            new Comparison(DataSet.EVICTING, FLAGSTONE, CAFFEINE, 1.5, NO_TARGET),
            new Comparison(DataSet.EVICTING, FLAGSTONE, CAFFEINE_SAME_THREAD, 1.5, NO_TARGET),
            new Comparison(DataSet.EVICTING, FLAGSTONE, CACHE2K, NO_TARGET, NO_TARGET));

    boolean wasMeasured(Results results) {
        return results.contenders(dataSet).containsAll(List.of(contender, rival));
    }

    double ratio(Results results, Cell cell) {
        return Statistics.mean(results.rates(cell, contender)) / Statistics.mean(results.rates(cell, rival));
    }

    double geometricMean(Results results) {
        return Statistics.geometricMean(results.cells(dataSet).stream()
                .mapToDouble(cell -> ratio(results, cell))
                .toArray());
    }

    /** Returns the geometric mean over the cells that each round alone would give. */
    double[] byRound(Results results, List<Cell> cells) {
        return IntStream.range(0, results.rates(cells.get(0), contender).length)
                .mapToDouble(round -> Statistics.geometricMean(cells.stream()
                        .mapToDouble(cell -> results.rates(cell, contender)[round] / results.rates(cell, rival)[round])
                        .toArray()))
                .toArray();
    }

    Cell worstCell(Results results) {
        return results.cells(dataSet).stream()
                .min(Comparator.comparingDouble(cell -> ratio(results, cell)))
                .orElseThrow();
    }

    boolean isMet(Results results) {
        return geometricMean(results) >= meanTarget && ratio(results, worstCell(results)) >= worstTarget;
    }
}
