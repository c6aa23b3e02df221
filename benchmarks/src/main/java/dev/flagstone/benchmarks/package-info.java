/** Measures Flagstone beside its peers. Each sub-command has a package of its own. */
@NullMarked
package dev.flagstone.benchmarks;

import org.jspecify.annotations.NullMarked;
