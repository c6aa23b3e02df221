package dev.flagstone.engine;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Items under keys, shaped like memcached. Every call on one key is atomic, and no item is seen past its deadline.
 *
 * <p>Each write gives its item a version that is higher than any before it in this store.
 *
 * <p>A write is <i>blind</i> if it neither depends on the old item nor asks for it. Blind writes and reads never wait
 * for a {@link Lease}; all other writes do. A call that would wait for its own thread, directly or through others,
 * throws {@link IllegalStateException}, as does any write to a key that the calling thread has locked, and any call
 * after {@link #close}. A key over {@link Key#MAX_LENGTH} draws an {@link IllegalArgumentException}.
 */
public interface Store extends AutoCloseable {
    /** In place of a version: whichever the item has. No item has this one. */
    long ANY_VERSION = 0;

    /** Copies the key's item {@code into}, and counts that as a use. After a miss its content is undefined. */
    boolean get(Key key, Item into);

    /** Like {@link #get}, but no use is counted, and the copy is optional. */
    boolean peek(Key key, @Nullable Item into);

    /**
     * Stores the item, and sets its {@link Item#version}.
     *
     * @param version what the key's item must have, or {@link #ANY_VERSION}
     * @param replaced receives the old item if the outcome is {@link Outcome#UPDATED}
     */
    Outcome put(Key key, Item item, Mode mode, long version, @Nullable Item replaced);

    /** Stores the item blindly. */
    default Outcome put(Key key, Item item) {
        return put(key, item, Mode.SET, ANY_VERSION, null);
    }

    /**
     * Removes the key's item.
     *
     * @param version what the item must have, or {@link #ANY_VERSION}
     * @param removed receives the item if the outcome is {@link Outcome#DELETED}
     */
    Outcome delete(Key key, long version, @Nullable Item removed);

    /** Removes the key's item blindly. */
    default Outcome delete(Key key) {
        return delete(key, ANY_VERSION, null);
    }

    /** Gives the item a new time to live, within its {@link Item#lifespan}. It keeps its version. Never waits. */
    Outcome touch(Key key, long version, long ttlMillis);

    /**
     * Adds to the key's {@linkplain Item#number number}, wrapping around as a {@code long} does, and keeps its deadline.
     * Returns {@link Outcome#EXISTS} if the key's item is no number with the flags of {@code counter}.
     *
     * @param counter has the flags, which must be the same in all calls, and the time to live for an absent key. It
     *     receives the sum.
     * @param mode {@link Mode#SET} to count an absent key as 0, or {@link Mode#REPLACE} to leave it absent
     */
    default Outcome increment(Key key, long delta, Item counter, Mode mode) {
        int flags = counter.flags();
        long ttl = counter.ttl();
        try (Lease lease = lock(key, counter)) {
            if (lease.found() ? !counter.isNumber(flags) : mode == Mode.REPLACE) {
                return lease.found() ? Outcome.EXISTS : Outcome.NOT_FOUND;
            }
            counter.number(delta + (lease.found() ? counter.number() : 0));
            counter.ttl(ttl, Item.KEEP_TTL);
            return lease.put(counter);
        }
    }

    /**
     * Locks the key, waiting for any holder, and copies its item, if it has one, {@code into}. The caller must leave
     * {@code key} as it is until the lease is closed.
     */
    Lease lock(Key key, @Nullable Item into);

    /** Like {@link #lock}, but returns null at once if the key is locked. */
    @Nullable
    Lease tryLock(Key key, @Nullable Item into);

    /**
     * Gets each key into the item at its position, and returns which were found. Not atomic as a whole. An item's
     * {@link Item#ttl} may be {@link Item#KEEP_TTL}, for "not told".
     */
    default boolean[] getAll(List<Key> keys, List<Item> into) {
        boolean[] found = new boolean[keys.size()];
        for (int i = 0; i < found.length; i++) {
            found[i] = get(keys.get(i), into.get(i));
        }
        return found;
    }

    /** Stores each item blindly under the key at its position. Not atomic as a whole. */
    default Outcome[] putAll(List<Key> keys, List<Item> items) {
        Outcome[] outcomes = new Outcome[keys.size()];
        Arrays.setAll(outcomes, i -> put(keys.get(i), items.get(i)));
        return outcomes;
    }

    /** Removes each key's item blindly. Not atomic as a whole. */
    default Outcome[] deleteAll(List<Key> keys) {
        return keys.stream().map(this::delete).toArray(Outcome[]::new);
    }

    Cursor scan();

    /** Removes every item, in time that depends on this store alone. */
    void clear();

    /** Sets or removes the one listener. */
    void onExpiry(@Nullable ExpiryListener listener);

    Usage usage();

    /** Returns the most bytes that a value may have. */
    int maxValueSize();

    /** Releases what this store holds in this process. Safe to repeat. */
    @Override
    void close();
}
