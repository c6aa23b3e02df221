/** Times a remote cache through {@code javax.cache.Cache}, beside other clients of the same server and Redisson. */
@NullMarked
package dev.flagstone.benchmarks.remote;

import org.jspecify.annotations.NullMarked;
