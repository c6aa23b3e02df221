/** The calls of the patterns, each timed beside the call that it is meant to match. */
@NullMarked
package dev.flagstone.benchmarks.patterns;

import org.jspecify.annotations.NullMarked;
