/** Small programs that show Flagstone at work. */
@NullMarked
package dev.flagstone.samples;

import org.jspecify.annotations.NullMarked;
