/** Hibernate on PostgreSQL, with each second-level cache and with none. */
@NullMarked
package dev.flagstone.benchmarks.hibernate;

import org.jspecify.annotations.NullMarked;
