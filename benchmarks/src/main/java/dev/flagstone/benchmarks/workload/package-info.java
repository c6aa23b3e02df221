/** Keys, and how often each is asked for. */
@NullMarked
package dev.flagstone.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
