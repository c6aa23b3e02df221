package dev.flagstone.benchmarks.patterns;

import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/**
 * A call beside its yardstick.
 *
 * @param target the least ratio of their speeds that is aimed for, or 0
 */
record Race(String call, Lap subject, String beside, Lap yardstick, double target) {
    static final List<String> HEADINGS =
            List.of("Call", "Beside", "Threads", "Speed", "Its speed", "Ratio", "Target", "Met");

    /** Makes some calls, checks what they return, and says how many they were. The loop is inside, to be inlined. */
    interface Lap {
        int run();
    }

    /** Times the two by turns, and returns their row. */
    List<String> run(int threads, int rounds, Duration sample, ExecutorService pool)
            throws InterruptedException, ExecutionException {
        double[] speeds = new double[rounds];
        double[] besides = new double[rounds];
        double[] ratios = new double[rounds];
        time(subject, threads, sample.multipliedBy(3), pool);
        time(yardstick, threads, sample.multipliedBy(3), pool);
        for (int round = 0; round < rounds; round++) {
            speeds[round] = time(subject, threads, sample, pool);
            besides[round] = time(yardstick, threads, sample, pool);
            ratios[round] = speeds[round] / besides[round];
        }
        Arrays.sort(ratios);
        double ratio = (ratios[rounds / 2] + ratios[(rounds - 1) / 2]) / 2;
        return List.of(
                call,
                beside,
                "" + threads,
                Table.format("%,.0f", Statistics.mean(speeds) / 1e3),
                Table.format("%,.0f", Statistics.mean(besides) / 1e3),
                Table.format("%.2fx (%.0f%%)", ratio, 100 * Statistics.spread(ratios)),
                target == 0 ? "" : target + "x",
                target == 0 ? "" : Table.verdict(ratio >= target));
    }

    private static double time(Lap lap, int threads, Duration length, ExecutorService pool)
            throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        Callable<Long> caller = () -> {
            long calls = 0;
            do {
                calls += lap.run();
            } while (System.nanoTime() - start < length.toNanos());
            return calls;
        };
        long calls = 0;
        for (Future<Long> done : pool.invokeAll(Collections.nCopies(threads, caller))) {
            calls += done.get();
        }
        return calls * 1e9 / (System.nanoTime() - start);
    }
}
