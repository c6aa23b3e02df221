package dev.flagstone.benchmarks.report;

import java.util.Arrays;

/** Summaries of one or more measurements. */
public final class Statistics {
    private Statistics() {}

    public static double mean(double... values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    public static double geometricMean(double... values) {
        return Math.exp(Arrays.stream(values).map(Math::log).average().orElseThrow());
    }

    /** Returns half the distance from the lowest value to the highest, as a share of the mean. */
    public static double spread(double... values) {
        var summary = Arrays.stream(values).summaryStatistics();
        return (summary.getMax() - summary.getMin()) / 2 / summary.getAverage();
    }
}
