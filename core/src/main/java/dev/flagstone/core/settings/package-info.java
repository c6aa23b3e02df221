/** Reads and checks settings, from a file, from properties and from code. */
@NullMarked
package dev.flagstone.core.settings;

import org.jspecify.annotations.NullMarked;
