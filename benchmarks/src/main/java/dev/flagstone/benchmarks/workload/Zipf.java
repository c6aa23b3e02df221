package dev.flagstone.benchmarks.workload;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Draws ranks from 0 to n - 1, rank r in proportion to 1 / (r + 1)<sup>0.99</sup>: the skew that YCSB uses. */
public final class Zipf {
    public static final double EXPONENT = 0.99;

    private final double[] cumulativeWeights;

    public Zipf(int ranks) {
        cumulativeWeights = new double[ranks];
        double total = 0;
        for (int rank = 0; rank < ranks; rank++) {
            total += Math.pow(rank + 1, -EXPONENT);
            cumulativeWeights[rank] = total;
        }
    }

    public int next(RandomGenerator random) {
        double point = random.nextDouble(cumulativeWeights[cumulativeWeights.length - 1]);
        int found = Arrays.binarySearch(cumulativeWeights, point);
        return found >= 0 ? found : -found - 1;
    }
}
