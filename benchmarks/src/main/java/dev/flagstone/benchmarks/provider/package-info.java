/** Bounded JCache caches of each provider. */
@NullMarked
package dev.flagstone.benchmarks.provider;

import org.jspecify.annotations.NullMarked;
