/** Hibernate's second-level cache. */
@NullMarked
package dev.flagstone.hibernate;

import org.jspecify.annotations.NullMarked;
