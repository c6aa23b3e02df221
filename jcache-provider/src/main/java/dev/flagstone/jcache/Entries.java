package dev.flagstone.jcache;

import dev.flagstone.core.Scratch;
import dev.flagstone.core.codec.CodecException;
import dev.flagstone.core.codec.KeyCodec;
import dev.flagstone.core.codec.ValueCodec;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.lang.invoke.MethodType;
import javax.cache.CacheException;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** A cache's store in terms of its keys and values, and the operations that are one call of it. */
sealed class Entries<K, V> permits RemoteEntries {
    /** Stands for an old value that nobody asked for. */
    static final Object PRESENT = new Object();

    final String name;
    final Store store;
    final Expiry expiry;
    final Statistics statistics;

    private final KeyCodec keys;
    private final ValueCodec values;
    private final Class<?> keyType;
    private final Class<?> valueType;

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
        if (!valueType.isInstance(value)) {
            throw wrongType("value", value, valueType);
        }
    }

    private RuntimeException wrongType(String role, @Nullable Object given, Class<?> wanted) {
        return given == null
                ? new NullPointerException(describe("a " + role + " cannot be null"))
                : new ClassCastException(describe("a " + role + " must be a " + wanted.getTypeName() + ", not a "
                        + given.getClass().getTypeName()));
    }

    @Nullable
    V get(K key) {
        try (Scratch scratch = Scratch.borrow()) {
            encodeKey(key, scratch.key);
            if (!store.get(scratch.key, scratch.item)) {
                return null;
            }
            return use(scratch.key, scratch.item);
        }
    }

    /** Returns the value of an item that a get has found, or null if it counts as absent. */
    @Nullable
    V use(Key key, Item item) {
        V value = readValue(item);
        if (value != null) {
            accessed(key, item);
        }
        return value;
    }

    boolean contains(K key) {
        try (Scratch scratch = Scratch.borrow()) {
            encodeKey(key, scratch.key);
            return store.peek(scratch.key, null);
        }
    }

    /** Does what {@link Change#write} does, without a lock. */
    @Nullable
    Object write(K key, @Nullable V value, Mode mode, boolean wantsOld) {
        try (Scratch scratch = Scratch.borrow()) {
            encodeKey(key, scratch.key);
            Item old = wantsOld ? new Item() : null;
            Outcome outcome = value == null ? delete(scratch.key, old) : put(scratch, value, mode, old);
            if (outcome == Outcome.CREATED || outcome == Outcome.NOT_FOUND) {
                return null;
            }
            return old != null ? readValue(old) : PRESENT;
        }
    }

    private Outcome delete(Key key, @Nullable Item old) {
        Outcome outcome = store.delete(key, Store.ANY_VERSION, old);
        statistics.wrote(outcome, 0);
        return outcome;
    }

    private Outcome put(Scratch scratch, V value, Mode mode, @Nullable Item old) {
        try {
            encodeValue(value, scratch.item);
        } catch (CacheException e) {
            if (mode != Mode.ADD) {
                delete(scratch.key, null);
            }
            throw e;
        }
        expiry.stamp(scratch.item);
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

    /** Returns how many entries there are. */
    long count() {
        return store.usage().entries();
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
        return decodeValue(item);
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
