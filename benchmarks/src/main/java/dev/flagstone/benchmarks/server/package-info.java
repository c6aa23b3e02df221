/** Flagstone's server beside memcached, each in a process of its own on the loopback address. */
@NullMarked
package dev.flagstone.benchmarks.server;

import org.jspecify.annotations.NullMarked;
