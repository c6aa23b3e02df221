/** A Spring Boot shop. Only {@code Shop} names Flagstone, for one gauge; the rest is in the resources. */
@NullMarked
package dev.flagstone.samples.shop;

import org.jspecify.annotations.NullMarked;
