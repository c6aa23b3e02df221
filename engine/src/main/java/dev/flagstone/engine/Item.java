package dev.flagstone.engine;

import java.nio.ByteBuffer;

/** A value on its way into or out of a {@link Store}: its bytes, its flags, its version and how long it lives. */
public final class Item extends Bytes {
    /** The time to live of an item that does not expire. */
    public static final long FOREVER = Long.MAX_VALUE;

    /** The time to live that leaves the deadline of a replaced item as it was. */
    public static final long KEEP_TTL = Long.MIN_VALUE;

    private int flags;
    private boolean annotated;
    private boolean wasRead;
    private long version;
    private long ttl = FOREVER;
    private long updateTtl = FOREVER;
    private long lifespan = FOREVER;

    /** Returns an item with a copy of these bytes that does not expire. */
    public static Item of(byte[] bytes) {
        Item item = new Item();
        item.set(bytes, 0, bytes.length);
        return item;
    }

    /** Reads the bytes, of which there must be eight at most, as a big-endian number. */
    public long number() {
        long number = 0;
        for (int i = 0; i < length(); i++) {
            number = number << Byte.SIZE | Byte.toUnsignedLong(array()[i]);
        }
        return number;
    }

    /** Sets the bytes to the eight of a big-endian number. */
    public void number(long number) {
        ByteBuffer.wrap(resize(Long.BYTES)).putLong(number);
    }

    /** Returns whether this is a {@link #number} with these flags. */
    public boolean isNumber(int flags) {
        return this.flags == flags && length() <= Long.BYTES;
    }

    /** Returns the 32 bits that say what the bytes are. A store gives them no meaning. */
    public int flags() {
        return flags;
    }

    public void flags(int flags) {
        this.flags = flags;
    }

    /** Returns one more bit without meaning to a store, for a caller that has lent all the flags to its own clients. */
    public boolean annotated() {
        return annotated;
    }

    public void annotated(boolean annotated) {
        this.annotated = annotated;
    }

    /** After a {@link Store#peek}, returns whether the item has been used since it was written. */
    public boolean wasRead() {
        return wasRead;
    }

    public void wasRead(boolean wasRead) {
        this.wasRead = wasRead;
    }

    /** Returns the version that was read, or that a write of this item was given. */
    public long version() {
        return version;
    }

    public void version(long version) {
        this.version = version;
    }

    /** Returns the milliseconds that were left when the item was read, or that a write gives a new item. */
    public long ttl() {
        return ttl;
    }

    /** Returns the milliseconds that a write gives an item that replaces another, or {@link #KEEP_TTL}. */
    public long updateTtl() {
        return updateTtl;
    }

    /** Sets the time to live in milliseconds. With zero or less the item is dead on arrival. */
    public void ttl(long millis) {
        ttl(millis, millis);
    }

    /** Sets one time to live for a key that is absent, and another, perhaps {@link #KEEP_TTL}, for one that is not. */
    public void ttl(long onCreate, long onUpdate) {
        ttl = onCreate;
        updateTtl = onUpdate;
    }

    /** Returns the milliseconds after a write of this item that no {@link Store#touch} can carry it past. */
    public long lifespan() {
        return lifespan;
    }

    public void lifespan(long millis) {
        lifespan = millis;
    }
}
