package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import javax.cache.Cache;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** An event for one listener. It decodes on demand, so what nobody reads costs nothing, and each has its own copies. */
@SuppressWarnings("serial") // Serializable only by descent from EventObject, which drops its source.
final class Event<K, V> extends CacheEntryEvent<K, V> {
    private static final long serialVersionUID = 1L;
    private static final long OBJECT_BYTES = 700;

    private final Entries<K, V> entries;
    private final Key storedKey;
    private final Item item;
    private @Nullable Item oldItem;
    private boolean fromElsewhere;

    private @Nullable K key;
    private @Nullable V value;
    private @Nullable V oldValue;

    Event(Cache<K, V> source, Entries<K, V> entries, EventType type, Key key, Item item, @Nullable Item oldItem) {
        super(source, type);
        this.entries = entries;
        this.storedKey = key;
        this.item = item;
        this.oldItem = oldItem;
    }

    /** Marks an event whose bytes this cache has not written, and may not be able to read. */
    Event<K, V> fromElsewhere() {
        fromElsewhere = true;
        return this;
    }

    boolean isFromElsewhere() {
        return fromElsewhere;
    }

    /** Returns false if the entry counts as absent here. If only its old value does, that is not available. */
    synchronized boolean isReadable() {
        if (!fromElsewhere) {
            return true;
        }
        key = entries.readKey(storedKey);
        value = key == null ? null : entries.readValue(item);
        if (value != null && oldItem != null && oldItem != item) {
            oldValue = entries.readValue(oldItem);
            oldItem = oldValue == null ? null : oldItem;
        }
        return value != null;
    }

    /** Returns about how much heap this holds. */
    long heapBytes() {
        return OBJECT_BYTES + storedKey.length() + item.length() + (oldItem == null ? 0 : oldItem.length());
    }

    @Override
    public synchronized K getKey() {
        if (key == null) {
            key = entries.decodeKey(storedKey);
        }
        return key;
    }

    @Override
    public synchronized V getValue() {
        if (value == null) {
            value = entries.decodeValue(item);
        }
        return value;
    }

    @Override
    public synchronized @Nullable V getOldValue() {
        if (oldValue == null && oldItem != null) {
            oldValue = oldItem == item ? getValue() : entries.decodeValue(oldItem);
        }
        return oldValue;
    }

    @Override
    public synchronized boolean isOldValueAvailable() {
        return oldItem != null;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.unwrap(this, type);
    }
}
