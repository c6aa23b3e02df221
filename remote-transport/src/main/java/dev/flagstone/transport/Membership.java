package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.flagstone.engine.Item;
import dev.flagstone.transport.Call.Status;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps JVMs with different server lists from using one namespace at once, or from finding each other's leftovers.
 * They would place a key on different servers, where each would miss the other's writes.
 *
 * <p>Each server holds two items for the namespace. The <i>claim</i> names the list that is in use, and lapses one
 * lease after its last JVM has gone. While any of its servers is claimed for another list, a JVM uses none of them.
 * The <i>history</i> names the last list, and counts the changes of list as eras. A server that is found in an earlier
 * era than another gets a new floor, which hides all that it held.
 *
 * <p>A full server must stay in use, or nobody could make room on it. So a claim is renewed by a touch, and an item that
 * is missing is done without until there is room. Only a new floor cannot wait.
 */
final class Membership {
    private static final Pattern HISTORY = Pattern.compile("1 (\\S+) ([0-9]{1,18}) ([0-9]{1,18})");

    // In place of a version.
    private static final long RACED = 0;
    private static final long NO_ROOM = -1;

    final String fingerprint;

    private final String namespace;
    private final byte[] claimKey;
    private final byte[] historyKey;
    private final List<Seat> seats = new CopyOnWriteArrayList<>();
    private final AtomicInteger disputes = new AtomicInteger();
    private final AtomicLong era = new AtomicLong();

    Membership(List<Server> servers, String namespace) {
        // One server holds every key, whatever it is called.
        String list = servers.size() == 1
                ? ""
                : servers.stream().map(s -> s + ":" + s.weight()).sorted().collect(joining(","));
        this.fingerprint = Digests.sha256(list.getBytes(UTF_8)).substring(0, 8);
        this.namespace = namespace;
        this.claimKey = KeyLayout.controlKey("claim:" + KeyLayout.escapeName(namespace));
        this.historyKey = KeyLayout.controlKey("history:" + KeyLayout.escapeName(namespace));
    }

    Seat seat(Server server) {
        Seat seat = new Seat(server);
        seats.add(seat);
        return seat;
    }

    /** This JVM's standing with one server. Only that server's keeper changes it. */
    final class Seat {
        private final Server server;
        private volatile long validUntil = System.nanoTime();
        private volatile long confirmedEra;
        private volatile boolean claimedByRival;

        /** From when a rival's claim is seen until this list has taken over. */
        private volatile boolean disputed;

        private Seat(Server server) {
            this.server = server;
        }

        boolean isValid(long now) {
            return disputes.get() == 0 && confirmedEra == era.get() && validUntil - now > 0;
        }

        void refuseRivals() {
            refuse(false);
        }

        private void refuse(boolean onlyOpenClaims) {
            for (Seat seat : seats) {
                if (onlyOpenClaims ? seat.claimedByRival : seat.disputed) {
                    throw new ServerException(
                            seat.server,
                            "serves the namespace \"" + namespace + "\" for another server list, so this JVM uses "
                                    + "none of its servers. Give all JVMs the same list, or this one its own "
                                    + "namespace. A new list takes over, with empty caches, one lease after the last "
                                    + "JVM with the old list has stopped.");
                }
            }
        }

        void confirm(Node node, Connection connection) {
            long began = System.nanoTime();
            while (claim(node, connection, false) == RACED || !catchUp(node, connection)) {
                if (System.nanoTime() - began > node.timing.timeout()) {
                    throw new ServerException(server, "does not store the fingerprint of the server list.");
                }
            }
            validUntil = began + node.timing.lease();
            if (disputed) {
                disputed = false;
                disputes.decrementAndGet();
            }
        }

        /** Returns the version of the claim, which if it is made {@code anew} is above all others on the server. */
        private long claim(Node node, Connection connection, boolean anew) {
            Item text = new Item();
            Call seen = node.callOn(connection, new Call(claimKey, null).read(text, true));
            claimedByRival = seen.cas != 0 && !text(text).equals("1 " + fingerprint);
            if (claimedByRival && !disputed) {
                disputed = true;
                disputes.incrementAndGet();
            }
            refuse(true);
            boolean touch = seen.cas != 0 && !anew;
            Call write =
                    touch ? new Call(claimKey, null).write(Call.Write.TOUCH) : swap(claimKey, seen, "1 " + fingerprint);
            write.newTtl = connection.dialect.atLeast(node.timing.leaseMillis());
            if (seen.cas != 0 && seen.ttl != Item.FOREVER) {
                // It may stand for a JVM with a longer lease as well.
                write.newTtl = Math.max(write.newTtl, seen.ttl);
            }
            long version = written(node.callOn(connection, write));
            return touch && version != seen.cas ? RACED : version;
        }

        /** Brings the history up to this JVM's era, or the reverse. Returns false if another JVM wrote it meanwhile. */
        private boolean catchUp(Node node, Connection connection) {
            Item text = new Item();
            Call seen = node.callOn(connection, new Call(historyKey, null).read(text, true));
            Matcher history = HISTORY.matcher(seen.cas == 0 ? "" : text(text));
            boolean readable = history.matches();
            boolean ours = readable && history.group(1).equals(fingerprint);
            long itsEra = readable ? Long.parseLong(history.group(2)) : 0;
            long current = era.accumulateAndGet(ours || seen.cas == 0 ? itsEra : itsEra + 1, Math::max);
            long floor = 0;
            if (ours && itsEra == current) {
                floor = Long.parseLong(history.group(3));
            } else {
                if (seen.cas != 0 && (floor = required(claim(node, connection, true))) == RACED) {
                    return false;
                }
                String next = "1 " + fingerprint + " " + current + " " + floor;
                long version = written(node.callOn(connection, swap(historyKey, seen, next)));
                if ((seen.cas != 0 ? required(version) : version) == RACED) {
                    return false;
                }
            }
            connection.floor = floor;
            confirmedEra = current;
            return true;
        }

        private long required(long version) {
            if (version == NO_ROOM) {
                throw new ServerException(server, "has no room for the fingerprint of a new server list.");
            }
            return version;
        }
    }

    private static long written(Call write) {
        return write.status == Status.DONE ? write.answer : write.status == Status.FULL ? NO_ROOM : RACED;
    }

    private static Call swap(byte[] key, Call seen, String text) {
        return new Call(key, null).swap(seen.cas, Item.of(text.getBytes(ISO_8859_1)));
    }

    private static String text(Item item) {
        return new String(item.array(), 0, item.length(), ISO_8859_1);
    }
}
