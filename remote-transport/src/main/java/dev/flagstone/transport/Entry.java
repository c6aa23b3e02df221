package dev.flagstone.transport;

import dev.flagstone.engine.Item;

/**
 * What a read found under a key. The server may hold an item where the key is absent: one that was cleared, one past
 * the deadline that it carries, or a lock alone.
 */
final class Entry {
    /** A longer time to live, in milliseconds, counts as this one. It is some thirty thousand years. */
    static final long MAX_TTL = 1L << 50;

    /** The version of the server's item, or 0 if it has none. */
    final long cas;

    final long horizon;
    final Envelope envelope;

    /** Whether the key is present. */
    final boolean live;

    /** When the value expires, at the earliest. */
    final long deadline;

    /** The server's own count of the time left, and when that was asked for. */
    final long serverTtl;

    final long askedAt;

    /** As {@link Call#expiry}. */
    final long expiry;

    /** When the answer was taken in, which a slow network or a pause makes much later. */
    final long readAt;

    /** Opens the envelope of the value that the call has read. */
    Entry(Call call, Item value, Node node) {
        cas = call.cas;
        horizon = call.horizon;
        envelope = Envelope.open(cas == 0 ? 0 : call.flags, value);
        serverTtl = call.ttl;
        expiry = call.expiry;
        long carried = Math.min(envelope.deadline, envelope.limit);
        boolean mortal = cas != 0 && (serverTtl != Item.FOREVER || carried != Item.FOREVER);
        askedAt = node.clock.at(call.askedAt);
        readAt = mortal ? node.clock.now() : 0;
        if (envelope.deadline != Item.FOREVER || serverTtl == Item.FOREVER) {
            deadline = carried;
        } else {
            // A clock of whole seconds may be that far behind.
            long doubt = node.dialect().millis() ? 0 : 1000;
            deadline = Math.min(carried, Math.max(readAt + 1, askedAt + serverTtl - doubt));
        }
        long age = envelope.stamp != 0 ? envelope.stamp : cas;
        live = cas != 0 && !envelope.vacant && age > horizon && deadline > readAt;
    }

    long version() {
        return envelope.version != 0 ? envelope.version : cas;
    }

    boolean isLocked() {
        return envelope.holder != 0;
    }

    /** Gives the item, which has the value already, the rest of what a read returns. */
    void describe(Item item) {
        item.flags(envelope.flags);
        item.annotated(envelope.annotated);
        item.version(version());
        item.ttl(deadline == Item.FOREVER ? Item.FOREVER : deadline - readAt);
        item.lifespan(envelope.limit == Item.FOREVER ? Item.FOREVER : envelope.limit - readAt);
        item.reference(null);
    }

    /** Returns the time that lies {@code ttl} after {@code now}. */
    static long after(long now, long ttl) {
        return ttl == Item.FOREVER ? Item.FOREVER : now + Math.max(0, Math.min(ttl, MAX_TTL));
    }
}
