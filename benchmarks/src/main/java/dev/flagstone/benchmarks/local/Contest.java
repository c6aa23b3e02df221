package dev.flagstone.benchmarks.local;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Times contenders side by side on one data set at one size. Every cell is warmed up before any is measured, so that
 * the order of the cells does not decide what the compiler knows. Then, round after round, the contenders take turns
 * at each cell, so that a slow spell of the machine falls on all of them.
 *
 * @param warmUp for each JVM, shared among the cells, so that a run of one cell is as warm as a run of all
 * @param forks how many times to do it all, each time with new JVMs
 */
record Contest(
        Duration warmUp,
        Duration sampleTime,
        int rounds,
        int forks,
        List<String> jvmArguments,
        List<String> profilers) {
    private static final Duration BASELINE_TIME = Duration.ofMillis(300);

    /** Returns nothing unless every cache held its entries to the end. */
    Results run(List<Subject> subjects, List<Cell> cells) throws IOException, InterruptedException {
        var results = new Results();
        for (int i = 0; i < forks; i++) {
            runOnce(subjects, cells, results);
        }
        return results;
    }

    private void runOnce(List<Subject> subjects, List<Cell> cells, Results results)
            throws IOException, InterruptedException {
        List<Fork> jvms = new ArrayList<>();
        try {
            for (Subject subject : subjects) {
                jvms.add(new Fork(subject, jvmArguments));
            }
            for (Fork fork : jvms) {
                fork.awaitReady();
            }
            warmUp(jvms, cells);
            measure(new ArrayList<>(jvms), cells, results);
            measureBaseline(jvms.get(0), results);
            for (Fork fork : jvms) {
                results.addIdleLoad(fork.subject, fork.idleLoad());
                fork.finish();
            }
        } finally {
            jvms.forEach(Fork::close);
        }
    }

    private void warmUp(List<Fork> jvms, List<Cell> cells) throws IOException {
        for (Cell cell : cells) {
            for (Fork fork : jvms) {
                fork.time(cell.operation().toString(), cell.threads(), warmUp.dividedBy(cells.size()), List.of());
            }
        }
    }

    private void measure(List<Fork> order, List<Cell> cells, Results results) throws IOException {
        for (int round = 0; round < rounds; round++) {
            for (Cell cell : cells) {
                for (Fork fork : order) {
                    Sample sample = fork.time(cell.operation().toString(), cell.threads(), sampleTime, profilers);
                    results.add(cell, fork.subject.contender(), sample);
                }
            }
            // Nobody always goes first.
            Collections.rotate(order, 1);
        }
    }

    private static void measureBaseline(Fork fork, Results results) throws IOException {
        if (fork.subject.dataSet() == DataSet.STRINGS) {
            Sample harness = fork.time(CacheBenchmark.HARNESS_ALONE, 1, BASELINE_TIME, List.of());
            Sample result = fork.time(CacheBenchmark.RESULT_ALONE, 1, BASELINE_TIME, List.of());
            results.addBaseline(
                    fork.subject.entries(),
                    new Results.Baseline(1e9 / harness.operationsPerSecond(), result.bytesPerOperation()));
        }
    }
}
