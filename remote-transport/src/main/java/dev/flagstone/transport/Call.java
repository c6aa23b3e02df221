package dev.flagstone.transport;

import dev.flagstone.engine.Bytes;
import dev.flagstone.engine.Item;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What one round trip does for one key, and what came of it. It has up to three steps, in this order: read the cache's
 * marker, read the key, write the key. It is sent at most once.
 */
final class Call {
    enum Write {
        SET,
        ADD,
        APPEND,
        DELETE,
        /** Marks the item as stale, which gives it a new version. */
        INVALIDATE,
        TOUCH,
        /** No key is written: the server tells its time. */
        HELLO
    }

    enum Status {
        DONE,
        /** The key was absent, present or of another version, and the write wanted otherwise. */
        CONFLICT,
        TOO_LARGE,
        FULL
    }

    static final byte[] NOTHING = {};

    final byte[] key;
    final byte @Nullable [] marker;

    // The request.
    boolean reads;
    boolean countsAsUse;
    /** The exptime of the empty item that the read creates if there is none, or -1. */
    long createFor = -1;
    /** Whether an item that is there gets that exptime too. */
    boolean prolongs;

    @Nullable
    Bytes into;

    @Nullable
    Write write;

    @Nullable
    Bytes value;

    byte[] trailer = NOTHING;
    int newFlags;
    long newTtl = Item.FOREVER;
    long expectedCas;
    /** An {@link #expiry} to write in place of {@link #newTtl}, or 0. */
    long newExpiry;

    boolean wantsExpiry;

    /** The {@link Session} that would keep a copy of what is read, or 0. */
    long holder;

    /** Whether the read, which is of a marker, asks if its cache is {@link #subscribed} to. */
    boolean wantsAudience;

    /** Whether listeners should take a store for no change at all, and a delete for an expiry. */
    boolean keepsValue;

    /** Whether the read first adds {@link #delta} to an item that has the {@link #newFlags}. */
    boolean adds;

    long delta;

    /** Whether the read may share a classic {@code gets} with its neighbours, which tells no time to live. */
    boolean inBulk;

    // The result.
    /** Items with no higher version than this were cleared. */
    long horizon;
    /** That of the item read, or 0 if there was none. */
    long cas;

    int flags;
    long ttl;
    boolean isInvalidated;
    /** When the item expires, in the server's own terms, or 0 if that was not told. */
    long expiry;
    /** This machine's time before the read was sent. The {@link #ttl} was counted no earlier. */
    long askedAt;

    /** Whether the server will recall the item, and the marker, from the {@link #holder}. */
    boolean itemHeld;

    boolean markerHeld;

    boolean subscribed;

    /** Whether the write has gone to a synchronous listener. */
    boolean awaited;

    Status status = Status.DONE;
    /** The version that the write gave, or the time that the server told. */
    long answer;
    /** A refusal by the server, which leaves the connection sound. */
    @Nullable
    String refusal;

    @Nullable
    IOException failure;

    // The connection's.
    long deadline;
    boolean sent;
    int opaque;
    /** How many calls were queued together, if this is the last of them. Only that one becomes {@link #done}. */
    int chainSize;
    /** Whether the read is part of a {@code gets}, and whether it is the last. */
    boolean listed;

    boolean endsList;
    /** The call of the same batch that reads the marker for this one. */
    @Nullable
    Call markerReader;

    volatile @Nullable Call next;
    volatile @Nullable Thread waiter;
    volatile boolean done;

    Call(byte[] key, byte @Nullable [] marker) {
        this.key = key;
        this.marker = marker;
    }

    /** Reads the item's header, and its value if there is somewhere to put it. */
    Call read(@Nullable Bytes into, boolean countsAsUse) {
        this.reads = true;
        this.into = into;
        this.countsAsUse = countsAsUse;
        return this;
    }

    Call orCreate(long exptime, boolean prolongs) {
        this.createFor = exptime;
        this.prolongs = prolongs;
        return this;
    }

    Call readInBulk(Bytes into) {
        inBulk = true;
        return read(into, true);
    }

    Call add(long delta, int ifFlags, Bytes into) {
        this.adds = true;
        this.delta = delta;
        this.newFlags = ifFlags;
        return read(into, true);
    }

    Call write(Write write) {
        this.write = write;
        return this;
    }

    /** Stores the value only over the item with this version, or with 0 only where there is none. */
    Call swap(long cas, Bytes value) {
        this.expectedCas = cas;
        this.value = value;
        return write(cas == 0 ? Write.ADD : Write.SET);
    }

    Call keepingValue() {
        keepsValue = true;
        return this;
    }

    /** Returns whether a copy of what was read may be kept. */
    boolean isHeld() {
        return itemHeld && (marker == null || markerHeld);
    }

    /** Returns whether the server cannot have changed an item for this call. */
    boolean isHarmless() {
        return !sent || (write == null && !adds);
    }

    /** Returns the same request, not yet sent. */
    Call again() {
        Call copy = new Call(key, marker);
        copy.reads = reads;
        copy.countsAsUse = countsAsUse;
        copy.createFor = createFor;
        copy.prolongs = prolongs;
        copy.into = into;
        copy.write = write;
        copy.value = value;
        copy.trailer = trailer;
        copy.newFlags = newFlags;
        copy.newTtl = newTtl;
        copy.expectedCas = expectedCas;
        copy.newExpiry = newExpiry;
        copy.wantsExpiry = wantsExpiry;
        copy.holder = holder;
        copy.wantsAudience = wantsAudience;
        copy.keepsValue = keepsValue;
        copy.inBulk = inBulk;
        copy.adds = adds;
        copy.delta = delta;
        return copy;
    }
}
