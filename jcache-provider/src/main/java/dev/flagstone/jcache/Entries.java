package dev.flagstone.jcache;

import dev.flagstone.core.Scratch;
import dev.flagstone.core.codec.CodecException;
import dev.flagstone.core.codec.KeyCodec;
import dev.flagstone.core.codec.ValueCodec;
import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Usage;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.cache.CacheException;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** A cache's store in terms of its keys and values, and the operations that are one call of it. */
sealed class Entries<K, V> permits RemoteEntries {
    /** Stands for an old value that nobody asked for. */
    static final Object PRESENT = new Object();

    /** What a read gives for a key that the loader is known not to have. */
    static final Object ABSENT = new Object();

    /** What Spring stores for a null result. It passes for any value type, since its users know nothing of it. */
    static final String SPRING_NULL = "org.springframework.cache.support.NullValue";

    final String name;
    final Store store;
    final Expiry expiry;
    final Statistics statistics;

    private final KeyCodec keys;
    private final ValueCodec values;
    private final Class<?> keyType;
    private final Class<?> valueType;

    /** Set once, before the cache is in use. */
    private @Nullable WriteBehind<K, V> queue;

    Entries(
            String name,
            Store store,
            Configuration<K, V> configuration,
            KeyCodec keys,
            ValueCodec values,
            Expiry expiry,
            Statistics statistics) {
        this.name = name;
        this.store = store;
        this.keys = keys;
        this.values = values;
        this.keyType = boxed(configuration.getKeyType());
        this.valueType = boxed(configuration.getValueType());
        this.expiry = expiry;
        this.statistics = statistics;
    }

    private static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    void checkKey(@Nullable Object key) {
        if (!keyType.isInstance(key)) {
            throw wrongType("key", key, keyType);
        }
    }

    void checkValue(@Nullable Object value) {
        if (!valueType.isInstance(value)
                && (value == null || !value.getClass().getName().equals(SPRING_NULL))) {
            throw wrongType("value", value, valueType);
        }
    }

    private RuntimeException wrongType(String role, @Nullable Object given, Class<?> wanted) {
        return given == null
                ? new NullPointerException(describe("a " + role + " cannot be null"))
                : new ClassCastException(describe("a " + role + " must be a " + wanted.getTypeName() + ", not a "
                        + given.getClass().getTypeName()));
    }

    /** Has a miss look among the writes that wait there. */
    void lookInto(WriteBehind<K, V> queue) {
        this.queue = queue;
    }

    boolean hasQueue() {
        return queue != null;
    }

    /** Copies the key's write that the cache writer has yet to see, if there is one. */
    boolean findQueued(Key key, Item into) {
        return queue != null && queue.find(key, into);
    }

    /** Returns the value, null or {@link #ABSENT}. {@code whenDue} is lent the key if it is time for a refresh. */
    @Nullable
    Object get(K key, @Nullable Consumer<Key> whenDue) {
        try (Scratch scratch = Scratch.borrow()) {
            encodeKey(key, scratch.key);
            return use(store.get(scratch.key, scratch.item), scratch.key, scratch.item, whenDue);
        }
    }

    /** Completes a {@link #get}, given what the store has answered. */
    @Nullable
    Object use(boolean found, Key key, Item item, @Nullable Consumer<Key> whenDue) {
        if (!found && !findQueued(key, item)) {
            return null;
        }
        if (Forms.isAbsence(item)) {
            return ABSENT;
        }
        if (Forms.isWrapped(item, Forms.DATED) && expiry.isDue(Forms.unwrap(item)) && whenDue != null) {
            whenDue.accept(key);
        }
        V value = readValue(item);
        if (value != null && found) {
            accessed(key, item);
        }
        return value;
    }

    boolean contains(K key) {
        try (Scratch scratch = Scratch.borrow()) {
            encodeKey(key, scratch.key);
            if (queue == null && !expiry.remembersAbsences() && !mayBeUnreadable()) {
                return store.peek(scratch.key, null);
            }
            return (store.peek(scratch.key, scratch.item) || findQueued(scratch.key, scratch.item))
                    && holdsValue(scratch.item);
        }
    }

    /** Returns whether only decoding an item tells if it counts as present. */
    boolean mayBeUnreadable() {
        return false;
    }

    private boolean holdsValue(Item item) {
        return mayBeUnreadable() ? readValue(item) != null : !Forms.isAbsence(item);
    }

    /** Returns whether a put need not know that it replaces an absence, whose deadline it must not keep. */
    boolean putsBlindly() {
        return !expiry.remembersAbsences() || expiry.isUniform();
    }

    /** Returns whether nobody would notice an absence that is counted as a removed entry. */
    boolean removesBlindly() {
        return !expiry.remembersAbsences() || !statistics.isEnabled();
    }

    /** Does what {@link Change#write} does, without a lock. */
    @Nullable
    Object write(K key, @Nullable V value, Mode mode, boolean wantsOld, long lifetime) {
        try (Scratch scratch = Scratch.borrow()) {
            encodeKey(key, scratch.key);
            Item old = wantsOld ? new Item() : null;
            Outcome outcome = value == null ? remove(scratch, old) : put(scratch, value, mode, old, lifetime);
            if (outcome == Outcome.CREATED || outcome == Outcome.NOT_FOUND) {
                return null;
            }
            return old != null ? readValue(old) : PRESENT;
        }
    }

    private Outcome remove(Scratch scratch, @Nullable Item old) {
        // A blind delete does not tell what it took, and forgetting an absence removes no entry.
        while (expiry.remembersAbsences() && store.peek(scratch.key, scratch.item) && Forms.isAbsence(scratch.item)) {
            if (store.delete(scratch.key, scratch.item.version(), null).applied()) {
                return Outcome.NOT_FOUND;
            }
        }
        return delete(scratch.key, old);
    }

    private Outcome delete(Key key, @Nullable Item old) {
        Outcome outcome = store.delete(key, Store.ANY_VERSION, old);
        statistics.wrote(outcome, 0);
        return outcome;
    }

    private Outcome put(Scratch scratch, V value, Mode mode, @Nullable Item old, long lifetime) {
        try {
            encodeValue(value, scratch.item);
        } catch (CacheException e) {
            if (mode != Mode.ADD) {
                delete(scratch.key, null);
            }
            throw e;
        }
        if (lifetime == Expiry.USUAL) {
            expiry.stamp(scratch.item);
        } else {
            expiry.stampFor(scratch.item, lifetime);
        }
        Outcome outcome = store.put(scratch.key, scratch.item, mode, Store.ANY_VERSION, old);
        return settle(scratch.key, scratch.item, mode, outcome);
    }

    /** Counts a put, or throws why the store has refused it. */
    Outcome settle(Key key, Item item, Mode mode, Outcome outcome) {
        if (outcome == Outcome.FULL || outcome == Outcome.TOO_LARGE) {
            if (outcome == Outcome.TOO_LARGE && mode != Mode.ADD) {
                delete(key, null);
            }
            throw refusal(outcome, item);
        }
        statistics.wrote(outcome, item.ttl());
        return outcome;
    }

    /** Returns how many entries there are, without remembered absences. */
    long count() {
        return expiry.remembersAbsences() || mayBeUnreadable()
                ? scan(item -> !Forms.isAbsence(item)).entries()
                : usage().entries();
    }

    Usage usage() {
        return store.usage();
    }

    /** Adds up the items that pass a test. */
    Usage scan(Predicate<Item> counts) {
        Cursor cursor = store.scan();
        Key key = new Key();
        Item item = new Item();
        long entries = 0;
        long bytes = 0;
        while (cursor.next(key, item)) {
            if (counts.test(item)) {
                entries++;
                bytes += key.length() + item.length();
            }
        }
        return new Usage(entries, bytes, 0, 0);
    }

    /** Tells the expiry of a read of the item. */
    void accessed(Key key, Item item) {
        long ttl = expiry.onAccess();
        if (ttl != Item.KEEP_TTL && ttl != item.ttl()) {
            store.touch(key, item.version(), ttl);
        }
    }

    Key encodeKey(K key, Key into) {
        try {
            keys.encode(key, into);
            return into;
        } catch (CodecException e) {
            throw new CacheException(describe("the key cannot be used. " + e.getMessage()), e);
        }
    }

    void encodeValue(V value, Item into) {
        try {
            values.encode(value, into);
        } catch (CodecException e) {
            throw failure(e);
        }
        if (into.length() > store.maxValueSize()) {
            throw refusal(Outcome.TOO_LARGE, into);
        }
    }

    /** Decodes a key that the store held. Returns null if its entry counts as absent. */
    @Nullable
    K readKey(Key key) {
        return decodeKey(key);
    }

    /** Decodes a value that the store held. Returns null if its entry counts as absent. */
    @Nullable
    V readValue(Item item) {
        return Forms.isAbsence(item) ? null : decodeValue(item);
    }

    @SuppressWarnings("unchecked") // Its type was checked when it was stored.
    K decodeKey(Key key) {
        try {
            return (K) keys.decode(key);
        } catch (CodecException e) {
            throw failure(e);
        }
    }

    @SuppressWarnings("unchecked") // Its type was checked when it was stored.
    V decodeValue(Item item) {
        if (Forms.isWrapped(item, Forms.DATED)) {
            // Listeners share their items.
            item = Forms.copy(item, new Item());
            Forms.unwrap(item);
        }
        try {
            return (V) values.decode(item);
        } catch (CodecException e) {
            throw failure(e);
        }
    }

    /** Says why a write was {@link Outcome#TOO_LARGE} or {@link Outcome#FULL}. */
    CacheException refusal(Outcome outcome, Item item) {
        if (outcome == Outcome.TOO_LARGE) {
            return new CacheException(describe("a value of " + item.length() + " bytes is over the limit of "
                    + store.maxValueSize() + ", which is max-value-size or half of max-memory"));
        }
        return new CacheException(describe("there is no room for the entry, and nothing that may be evicted. Remove "
                + "entries, raise max-memory or max-entries, or choose an eviction other than none."));
    }

    private CacheException failure(CodecException cause) {
        return new CacheException(describe(String.valueOf(cause.getMessage())), cause);
    }

    String describe(String problem) {
        return "Cache " + name + ": " + problem;
    }
}
