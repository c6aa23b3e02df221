/** What every front end needs between its settings and a {@link dev.flagstone.engine.Store}. */
@NullMarked
package dev.flagstone.core;

import org.jspecify.annotations.NullMarked;
