package dev.flagstone.jcache;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import javax.cache.CacheException;
import javax.cache.event.EventType;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** One key as it was when it was locked, and what an operation wants to become of it. Nothing happens until commit. */
final class Change<K, V> implements MutableEntry<K, V> {
    enum Intent {
        NONE,
        READ,
        /** Store a value that came from the loader, which the writer need not see. */
        LOAD,
        /** The loader knows no such key. */
        MISSING,
        PUT,
        REMOVE
    }

    private final Entries<K, V> entries;
    private final K key;
    private final Key storedKey;
    private Item old = new Item();

    private @Nullable Runnable loader;
    private @Nullable Lease lease;
    private @Nullable Runnable afterUnlock;
    private boolean found;
    private boolean knownAbsent;

    /** The value of a remote entry, which has to be decoded to tell whether it counts as found. */
    private @Nullable V decoded;

    /** Whether the operation has loaded or removed the key, so that the writer may hold it though the cache did not. */
    private boolean reachesWriter;

    private long lifetime = Expiry.USUAL;
    private boolean counts;
    private boolean renews;

    private Intent intent = Intent.NONE;
    private @Nullable V value;
    private @Nullable Item encoded;
    private @Nullable RuntimeException failure;

    Change(Entries<K, V> entries, K key, Key storedKey) {
        this.entries = entries;
        this.key = key;
        this.storedKey = storedKey;
    }

    /** Returns false if the key is locked and {@code wait} is not set. */
    boolean lock(boolean wait) {
        lease = wait ? entries.store.lock(storedKey, old) : entries.store.tryLock(storedKey, old);
        if (lease == null) {
            return false;
        }
        try {
            saw(lease.found());
            return true;
        } catch (RuntimeException | Error e) {
            unlock();
            throw e;
        }
    }

    /** Reads the key without its lock, and returns whether it is present. Locking can follow. */
    boolean look() {
        saw(entries.store.get(storedKey, old));
        return found;
    }

    private void saw(boolean stored) {
        boolean known = stored || entries.findQueued(storedKey, old);
        knownAbsent = known && Forms.isAbsence(old);
        found = known && !knownAbsent && isReadable();
    }

    private boolean isReadable() {
        if (entries.mayBeUnreadable()) {
            decoded = entries.readValue(old);
            return decoded != null;
        }
        return true;
    }

    private V oldValue() {
        return decoded != null ? decoded : entries.decodeValue(old);
    }

    void unlock() {
        try {
            if (lease != null) {
                lease.close();
            }
        } finally {
            if (afterUnlock != null) {
                afterUnlock.run();
            }
        }
    }

    /** Has the {@link #unlock} that ends the change run this. */
    void afterUnlock(Runnable action) {
        afterUnlock = action;
    }

    /** Returns how much was copied to the heap when the key was read. */
    int oldBytes() {
        return found ? old.length() : 0;
    }

    /** Lets go of the copies, once the change is done. Its events may still hold them. */
    void forget() {
        old = new Item();
        decoded = null;
        encoded = null;
    }

    /** Lets the first {@link #getValue} of an absent key run a loader, which tells this what it has {@link #loaded}. */
    void readThrough(Runnable loader) {
        this.loader = loader;
    }

    /** Gives a new value this lifetime, or {@link Expiry#USUAL}. */
    Change<K, V> livingFor(long millis) {
        lifetime = millis;
        return this;
    }

    /** Gives a new value the times of a counter. */
    void count() {
        counts = true;
    }

    /** Gives a new value the times of a new entry. */
    void renew() {
        renews = true;
    }

    /** Returns whether the loader has lately said that there is no such key. */
    boolean isKnownAbsent() {
        return knownAbsent;
    }

    /** Returns whether the key has a value that is to be refreshed. */
    boolean isDue() {
        return found
                && Forms.isWrapped(old, Forms.DATED)
                && entries.expiry.isDue(Forms.unwrap(Forms.copy(old, new Item())));
    }

    /** Returns whether a write of the key waits for the cache writer, so that a loader would bring an older value. */
    boolean isQueued() {
        return entries.hasQueue() && entries.findQueued(storedKey, new Item());
    }

    Key storedKey() {
        return storedKey;
    }

    /** Returns the value that {@link #prepare} has encoded. */
    Item copyOfEncoded() {
        return Forms.copy(requireNonNull(encoded), new Item());
    }

    /** Returns whether the key was present, whatever is to become of it. */
    boolean found() {
        return found;
    }

    Intent intent() {
        return intent;
    }

    /** Returns the value that is to be stored. */
    V newValue() {
        return requireNonNull(value);
    }

    @Override
    public K getKey() {
        return key;
    }

    @Override
    public boolean exists() {
        return intent == Intent.NONE ? found : value != null;
    }

    @Override
    public @Nullable V getValue() {
        if (intent == Intent.NONE && found) {
            value = oldValue();
            intent = Intent.READ;
        } else if (intent == Intent.NONE && loader != null && !knownAbsent) {
            Runnable once = loader;
            loader = null;
            once.run();
        }
        return value;
    }

    @Override
    public void setValue(V newValue) {
        entries.checkValue(newValue);
        value = newValue;
        intent = Intent.PUT;
    }

    @Override
    public void remove() {
        // What was only just created has never reached the writer.
        intent = !found && !reachesWriter && intent == Intent.PUT ? Intent.NONE : Intent.REMOVE;
        reachesWriter |= intent == Intent.REMOVE;
        value = null;
        loader = null;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.unwrap(this, type);
    }

    void loaded(@Nullable V loaded) {
        if (loaded != null) {
            setValue(loaded);
            intent = Intent.LOAD;
            reachesWriter = true;
        } else if (found || entries.expiry.remembersAbsences()) {
            value = null;
            intent = Intent.MISSING;
        }
    }

    /**
     * Puts the value, or removes the key if there is none, where the mode allows. Returns null if the key was absent,
     * else its old value if that is wanted, else {@link Entries#PRESENT}.
     */
    @Nullable
    Object write(@Nullable V newValue, Mode mode, boolean wantsOld) {
        if (newValue == null) {
            remove();
        } else if (mode != (found ? Mode.ADD : Mode.REPLACE)) {
            setValue(newValue);
        }
        if (!found) {
            return null;
        }
        return wantsOld ? oldValue() : Entries.PRESENT;
    }

    /** Encodes the new value. One that cannot be stored never reaches the writer, and takes the old one with it. */
    void prepare() {
        if (intent == Intent.PUT || intent == Intent.LOAD) {
            try {
                Item item = new Item();
                entries.encodeValue(newValue(), item);
                encoded = item;
            } catch (CacheException e) {
                failure = e;
            }
        }
    }

    /** Returns whether the cache writer has to see this. */
    boolean isForWriter() {
        return failure == null && (intent == Intent.PUT || intent == Intent.REMOVE);
    }

    /** Gives the change up, because the writer did not take it. */
    void abandon() {
        intent = Intent.NONE;
    }

    /**
     * Writes to the store, counts, and queues the event. Returns what went wrong, if anything.
     *
     * @param written whether a writer has taken the change, so that the old value is stale in any case
     */
    @Nullable
    RuntimeException commit(boolean written, Statistics statistics, Listeners<K, V> listeners, Outbox outbox) {
        if (intent == Intent.READ) {
            entries.accessed(storedKey, old);
        }
        if (intent == Intent.NONE || intent == Intent.READ) {
            if (!knownAbsent) {
                removeUnreadable();
            }
            return null;
        }
        listeners.pace(outbox);
        if (lease == null) {
            lock(true);
        }
        Listeners.Turn turn = listeners.turn(storedKey);
        try (turn) {
            return store(requireNonNull(lease), written, statistics, listeners, outbox);
        }
    }

    private @Nullable RuntimeException store(
            Lease held, boolean written, Statistics statistics, Listeners<K, V> listeners, Outbox outbox) {
        if (intent == Intent.MISSING && entries.expiry.remembersAbsences()) {
            if (held.put(entries.expiry.absence()).applied()) {
                if (found) {
                    removed(Outcome.DELETED, statistics, listeners, outbox);
                }
                return null;
            }
        } else if (encoded != null) {
            // A value that is only queued has no deadline to keep.
            stamp(encoded, !found || !held.found());
            Outcome outcome = held.put(encoded);
            if (outcome.applied()) {
                if (intent == Intent.PUT) {
                    statistics.wrote(outcome, encoded.ttl());
                }
                if (found || encoded.ttl() > 0) {
                    listeners.queue(
                            found ? EventType.UPDATED : EventType.CREATED,
                            storedKey,
                            encoded,
                            found ? old : null,
                            outbox);
                }
                return null;
            }
            // The caller of a read asked for a value, not for room.
            failure = intent == Intent.LOAD && !found ? null : entries.refusal(outcome, encoded);
            if (!written && intent == Intent.PUT && outcome == Outcome.FULL) {
                return failure;
            }
        }
        if (found) {
            removed(held.delete(), statistics, listeners, outbox);
        }
        removeUnreadable();
        return failure;
    }

    private void stamp(Item item, boolean creates) {
        if (lifetime != Expiry.USUAL) {
            entries.expiry.stampFor(item, lifetime);
        } else if (counts) {
            entries.expiry.stampCounter(item, creates);
        } else {
            entries.expiry.stamp(item, creates || renews);
        }
    }

    private void removed(Outcome outcome, Statistics statistics, Listeners<K, V> listeners, Outbox outbox) {
        statistics.wrote(outcome, 0);
        listeners.queue(EventType.REMOVED, storedKey, old, old, outbox);
    }

    /** Also forgets an absence. */
    private void removeUnreadable() {
        if (!found && lease != null && lease.found()) {
            lease.delete();
        }
    }
}
