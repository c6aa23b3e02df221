/** The {@link dev.flagstone.engine.Store} contract: bytes under keys, with flags, versions and deadlines. */
@NullMarked
package dev.flagstone.engine;

import org.jspecify.annotations.NullMarked;
