package dev.flagstone.jcache;

import javax.cache.Cache;

/** A key and its value, as an iterator or a cache writer gets them. */
public final class FlagstoneEntry<K, V> implements Cache.Entry<K, V> {
    private final K key;
    private final V value;

    FlagstoneEntry(K key, V value) {
        this.key = key;
        this.value = value;
    }

    @Override
    public K getKey() {
        return key;
    }

    @Override
    public V getValue() {
        return value;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.unwrap(this, type);
    }

    @Override
    public String toString() {
        return key + "=" + value;
    }
}
