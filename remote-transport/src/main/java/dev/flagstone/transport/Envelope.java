package dev.flagstone.transport;

import dev.flagstone.engine.Bytes;
import dev.flagstone.engine.Item;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What an item carries beside its value. Most carry nothing, and are stored bare with their own flags. The others have
 * the flags {@code fields << 16 | 0x7F10}, and end in a big-endian trailer with those of the fields that are set:
 *
 * <pre>
 * | value | key | key length (4) | flags (4) | deadline (8) | limit (8) | stamp (8) | version (8) | lock (8 + 4 + 4) |
 * </pre>
 */
final class Envelope {
    /** The most bytes that a trailer has without its key. */
    static final int MAX_SIZE = 56;

    static final int KEY = 1;
    static final int DEADLINE = 2;
    static final int LIMIT = 4;
    static final int STAMP = 8;
    static final int VERSION = 16;
    static final int LOCK = 32;
    static final int VACANT = 64;
    static final int ANNOTATED = 128;

    private static final int FORMAT = 0x7F10;
    private static final int FORMAT_MASK = 0xFF00_FFFF;

    /** The caller's flags. */
    int flags;

    boolean annotated;

    /** Whether there is no value, and the item is there only to hold a lock. */
    boolean vacant;

    /** The key, if the item's name is only a hash of it. Under any other name, an empty one marks a counter. */
    byte @Nullable [] key;

    /** When the value expires, if the server's own expiry does not say it well enough. */
    long deadline = Item.FOREVER;

    /** The time past which no touch carries the value. */
    long limit = Item.FOREVER;

    /** Stands in for the item's version against the horizon, so that rewriting an item cannot undo a clear. */
    long stamp;

    /** The value's version, if the item has been rewritten without a new value. */
    long version;

    /** The random token of the lease that locks the key. */
    long holder;

    int renewals;
    int leaseMillis;

    /** Returns the fields that an item with these flags has, or 0. */
    static int fieldsOf(int itemFlags) {
        return isSealed(itemFlags) ? itemFlags >>> 16 : 0;
    }

    static int flagsOf(int fields) {
        return fields << 16 | FORMAT;
    }

    static boolean isSealed(int itemFlags) {
        return (itemFlags & FORMAT_MASK) == FORMAT;
    }

    /** Takes the trailer off. An item whose trailer is damaged is left as it is, with flags that no codec knows. */
    static Envelope open(int itemFlags, Bytes item) {
        Envelope envelope = new Envelope();
        envelope.flags = itemFlags;
        int fields = fieldsOf(itemFlags);
        int keyEnd = item.length() - sizeOf(fields);
        if (!isSealed(itemFlags) || keyEnd < 0) {
            return envelope;
        }
        ByteBuffer trailer = ByteBuffer.wrap(item.array(), keyEnd, sizeOf(fields));
        int keyLength = (fields & KEY) != 0 ? trailer.getInt() : 0;
        if (keyLength < 0 || keyLength > keyEnd) {
            return envelope;
        }
        if ((fields & KEY) != 0) {
            envelope.key = new byte[keyLength];
            System.arraycopy(item.array(), keyEnd - keyLength, envelope.key, 0, keyLength);
        }
        envelope.flags = trailer.getInt();
        envelope.deadline = (fields & DEADLINE) != 0 ? trailer.getLong() : Item.FOREVER;
        envelope.limit = (fields & LIMIT) != 0 ? trailer.getLong() : Item.FOREVER;
        envelope.stamp = (fields & STAMP) != 0 ? trailer.getLong() : 0;
        envelope.version = (fields & VERSION) != 0 ? trailer.getLong() : 0;
        if ((fields & LOCK) != 0) {
            envelope.holder = trailer.getLong();
            envelope.renewals = trailer.getInt();
            envelope.leaseMillis = trailer.getInt();
        }
        envelope.vacant = (fields & VACANT) != 0;
        envelope.annotated = (fields & ANNOTATED) != 0;
        item.resize(keyEnd - keyLength);
        return envelope;
    }

    /** Sets the flags and the trailer that a call writes. */
    void seal(Call call) {
        int fields = fields();
        if (fields == 0 && !isSealed(flags)) {
            call.newFlags = flags;
            return;
        }
        ByteBuffer trailer = ByteBuffer.allocate((key != null ? key.length : 0) + sizeOf(fields));
        if (key != null) {
            trailer.put(key).putInt(key.length);
        }
        trailer.putInt(flags);
        putIf(trailer, fields & DEADLINE, deadline);
        putIf(trailer, fields & LIMIT, limit);
        putIf(trailer, fields & STAMP, stamp);
        putIf(trailer, fields & VERSION, version);
        if (holder != 0) {
            trailer.putLong(holder).putInt(renewals).putInt(leaseMillis);
        }
        call.newFlags = flagsOf(fields);
        call.trailer = trailer.array();
    }

    private static void putIf(ByteBuffer trailer, int field, long value) {
        if (field != 0) {
            trailer.putLong(value);
        }
    }

    /** Returns whether the value is a number that the server may add to. */
    boolean isCounter() {
        return key != null && key.length == 0;
    }

    int fields() {
        return (key != null ? KEY : 0)
                | (deadline != Item.FOREVER ? DEADLINE : 0)
                | (limit != Item.FOREVER ? LIMIT : 0)
                | (stamp != 0 ? STAMP : 0)
                | (version != 0 ? VERSION : 0)
                | (holder != 0 ? LOCK : 0)
                | (vacant ? VACANT : 0)
                | (annotated ? ANNOTATED : 0);
    }

    private static int sizeOf(int fields) {
        return Integer.BYTES * (1 + (fields & KEY))
                + Long.BYTES * Integer.bitCount(fields & (DEADLINE | LIMIT | STAMP | VERSION))
                + ((fields & LOCK) != 0 ? Long.BYTES + 2 * Integer.BYTES : 0);
    }
}
