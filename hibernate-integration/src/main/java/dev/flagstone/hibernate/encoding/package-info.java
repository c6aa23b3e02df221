/**
 * Hibernate's keys and cached state as bytes, in the formats of {@code docs/hibernate-format.md}. {@link
 * dev.flagstone.hibernate.encoding.Encodings} is the way in, and three groups of classes stand behind it:
 *
 * <ul>
 *   <li>{@code IdKeys} and {@code QueryKeys} make keys, which {@code KeyText} spells.
 *   <li>A {@code Layout} takes one kind of state apart for {@code StateWriter}, and rebuilds it from {@code
 *       StateReader}.
 *   <li>{@code Survey} walks the mapping for its fingerprint, and for the {@code Vocabulary} that state may use.
 * </ul>
 *
 * <p>This is compiled against Hibernate 6.6 and runs on 7 too, so it may call only methods that both have with the same
 * descriptor.
 */
@NullMarked
package dev.flagstone.hibernate.encoding;

import org.jspecify.annotations.NullMarked;
