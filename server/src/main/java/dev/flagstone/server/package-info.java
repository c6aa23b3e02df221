/**
 * A memcached server over the engine. {@link dev.flagstone.server.FlagstoneServer} starts one.
 *
 * <pre>
 * Connection -> Backlog -> Input -> TextCodec   -> Request -> Reads      -> Items -> Store
 *                                   MetaCodec                 Writes
 *                         Output <- BinaryCodec <-  Entry  <- Arithmetic
 * </pre>
 *
 * <p>For near caches and listeners, {@code Items} writes through a {@code Gate}, behind which lies the {@code Watch}:
 * the {@code Session}s, what each {@code Holds}, and the {@code Audience} of each change.
 *
 * <p>A connection stays on one event loop. Everything that a request needs while it runs belongs to that loop's {@code
 * Worker} and is used again, so a request makes no garbage. A codec consumes a request only once it is whole, and keeps
 * nothing in the worker between calls.
 */
@NullMarked
package dev.flagstone.server;

import org.jspecify.annotations.NullMarked;
