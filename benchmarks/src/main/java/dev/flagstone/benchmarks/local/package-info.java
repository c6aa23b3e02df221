/** The throughput of in-process caches, timed by JMH through {@link javax.cache.Cache}. */
@NullMarked
package dev.flagstone.benchmarks.local;

import org.jspecify.annotations.NullMarked;
