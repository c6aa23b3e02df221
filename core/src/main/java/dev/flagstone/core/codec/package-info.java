/** Keys and values as bytes. */
@NullMarked
package dev.flagstone.core.codec;

import org.jspecify.annotations.NullMarked;
