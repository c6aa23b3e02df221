package dev.flagstone.benchmarks.hitratio;

import java.util.List;

/** Keys in the order they are asked for, and the bounds, in entries, at which to replay them. */
record Workload(String name, List<String> requests, List<Integer> sizes) {}
