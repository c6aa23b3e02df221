package dev.flagstone.benchmarks.hitratio;

import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Zipf;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The built-in workloads, the same in every run. Each of the first three defeats one simple policy. */
final class SeededWorkloads {
    static final int REQUESTS = 600_000;
    static final int LOOP_KEYS = 12_000;
    static final int WORKING_SET = 50_000;
    static final int SCAN_PERIOD = 60_000;
    static final int SCAN_LENGTH = 20_000;
    static final int PHASE_LENGTH = 100_000;

    private static final List<Integer> SIZES = List.of(500, 2_500, 10_000);
    private static final long SEED = 107;

    private SeededWorkloads() {}

    static List<Workload> all() {
        return List.of(loop(), scan(), shifting(), zipf());
    }

    /** Goes round more keys than fit. Recency evicts each just before it is asked for again. */
    static Workload loop() {
        return workload("loop", request -> request % LOOP_KEYS);
    }

    /** Zipf traffic, interrupted by runs of keys that are never seen again. Recency lets them flush the cache. */
    static Workload scan() {
        IntUnaryOperator popular = popularKeys();
        return workload(
                "scan",
                request -> request % SCAN_PERIOD < SCAN_PERIOD - SCAN_LENGTH
                        ? popular.applyAsInt(request)
                        : WORKING_SET + request);
    }

    /** Zipf traffic that moves to wholly new keys in each phase. Frequency clings to the old ones. */
    static Workload shifting() {
        IntUnaryOperator popular = popularKeys();
        return workload("shifting", request -> request / PHASE_LENGTH * WORKING_SET + popular.applyAsInt(request));
    }

    /** Steady Zipf traffic. */
    static Workload zipf() {
        return workload("zipf", popularKeys());
    }

    private static IntUnaryOperator popularKeys() {
        var zipf = new Zipf(WORKING_SET);
        var random = new SplittableRandom(SEED);
        return request -> zipf.next(random);
    }

    private static Workload workload(String name, IntUnaryOperator keyOfRequest) {
        return new Workload(
                name,
                IntStream.range(0, REQUESTS)
                        .map(keyOfRequest)
                        .mapToObj(Keys::of)
                        .toList(),
                SIZES);
    }
}
