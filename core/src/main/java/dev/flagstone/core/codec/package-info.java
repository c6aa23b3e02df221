/**
 * Keys and values as bytes. {@link dev.flagstone.core.codec.KeyCodec} and {@link dev.flagstone.core.codec.ValueCodec}
 * are the ways in, and three groups of classes stand behind them:
 *
 * <ul>
 *   <li>{@code ObjectCodec} lends out {@code Marshaller}s, which {@code ForyFactory} sets up and corrects.
 *   <li>{@code CanonicalKeys} has the format of keys on a server, and a writer and a reader for it. It uses no Fory.
 *   <li>{@code RemoteValues}, {@code AllowedClasses}, {@code RepeatCounter} and {@code MeteredStreamSerializer} limit
 *       what bytes from a server can do.
 * </ul>
 */
@NullMarked
package dev.flagstone.core.codec;

import org.jspecify.annotations.NullMarked;
