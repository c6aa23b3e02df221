/** The hit ratio of eviction policies, on seeded workloads and recorded traces. */
@NullMarked
package dev.flagstone.benchmarks.hitratio;

import org.jspecify.annotations.NullMarked;
