/**
 * A {@link dev.flagstone.engine.Store} over memcached servers. Begin at {@link dev.flagstone.transport.Fleet}.
 *
 * <pre>
 * RemoteStore, RemoteLease, RemoteCursor   the Store contract
 * NearStore, Copies, Feed                  near caches and changes, which
 * Watch, Watcher, Session                  a second connection keeps up to date
 * Slot, Entry, KeyLayout                   one key, and what a server holds under it
 * Ring, Node, Membership, Backlog          which server, and whether it can be trusted
 * Connection, Call, Requests, Replies      the meta protocol, pipelined
 * Dialer, Refusals                         TLS and the login, for each new socket
 * Wire, Tunnel, Buffer                     one socket
 * </pre>
 */
@NullMarked
package dev.flagstone.transport;

import org.jspecify.annotations.NullMarked;
