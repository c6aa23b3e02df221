package dev.flagstone.server;

import dev.flagstone.engine.Key;

/** The arguments of a command, in whichever protocol it came. Times are in milliseconds from now. */
final class Request {
    static final int MAX_KEY_LENGTH = 250;

    /** In place of a time that was not given. */
    static final long UNSET = -1;

    /** In place of a CAS that was not given. No item matches it. */
    static final long NO_CAS = 0;

    final Key key = new Key();

    /** What to store. After a write it is what was stored. */
    final Entry value = new Entry();

    int flags;

    /** The item's new time to live. */
    long ttl;

    /** The time to live of the item to create on a miss. Unset, a miss creates none. */
    long createTtl;

    /** A reader wins the right to refresh an item that has less than this to live. */
    long refreshBelow;

    /** Whether {@link #refreshBelow} is compared with {@link #ttl} rather than with what the item had. */
    boolean refreshAfterTouch;

    /** Whether the command applies only to the item with {@link #cas}. */
    boolean compares;

    long cas;

    /** The CAS to give the written item in place of the store's next. */
    long newCas;

    /** Whether to mark the item stale, where the command would remove it or fail on a newer CAS. */
    boolean invalidates;

    /** Whether a delete leaves an empty item. */
    boolean leavesEmpty;

    /** For how long after a delete the key refuses all but a set. */
    long hold;

    /** Whether a read must not count as a use. */
    boolean unobserved;

    /** Whether a read must learn if the item was read before. */
    boolean wantsHistory;

    long delta;
    long initial;

    /** The session that would keep a copy of what is read, or 0. */
    long holder;

    /** Whether listeners should take a store for no change at all, and a delete for an expiry. */
    boolean keepsValue;

    // What came of it: whether the copy may be kept, and whether there are listeners for the client to wait for.
    boolean held;
    boolean awaited;

    /** Begins a request for the key in this range, with no other argument. */
    void begin(byte[] array, int from, int to) {
        key.set(array, from, to - from);
        flags = 0;
        ttl = UNSET;
        createTtl = UNSET;
        refreshBelow = UNSET;
        refreshAfterTouch = false;
        compares = false;
        cas = NO_CAS;
        newCas = NO_CAS;
        invalidates = false;
        leavesEmpty = false;
        hold = 0;
        unobserved = false;
        wantsHistory = false;
        delta = 1;
        initial = 0;
        holder = 0;
        keepsValue = false;
        held = false;
        awaited = false;
    }

    void expect(long expectedCas) {
        compares = true;
        cas = expectedCas;
    }

    boolean matches(Entry entry) {
        return cas != NO_CAS && cas == entry.cas;
    }

    /** Returns whether a CAS was given and is not the entry's. Appends and counters take zero for none given. */
    boolean conflictsWith(Entry entry) {
        return cas != NO_CAS && cas != entry.cas;
    }

    long ttlOr(long fallback) {
        return ttl == UNSET ? fallback : ttl;
    }
}
