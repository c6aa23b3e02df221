package dev.flagstone.jcache;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;

/** Hands every event to one action. */
final class Listener<K, V>
        implements CacheEntryCreatedListener<K, V>,
                CacheEntryUpdatedListener<K, V>,
                CacheEntryRemovedListener<K, V>,
                CacheEntryExpiredListener<K, V>,
                AutoCloseable {
    private final Consumer<CacheEntryEvent<? extends K, ? extends V>> action;
    volatile boolean closed;

    Listener(Consumer<CacheEntryEvent<? extends K, ? extends V>> action) {
        this.action = action;
    }

    static <K, V> Listener<K, V> on(
            Cache<K, V> cache, boolean synchronous, Consumer<CacheEntryEvent<? extends K, ? extends V>> action) {
        Listener<K, V> listener = new Listener<>(action);
        register(cache, synchronous, listener);
        return listener;
    }

    static <K, V> void register(Cache<K, V> cache, boolean synchronous, CacheEntryListener<K, V> listener) {
        cache.registerCacheEntryListener(
                new MutableCacheEntryListenerConfiguration<>(() -> listener, null, true, synchronous));
    }

    /** Returns a list that fills with lines such as {@code UPDATED key old>new}. */
    static List<String> record(Cache<?, ?> cache, boolean synchronous) {
        List<String> lines = Collections.synchronizedList(new ArrayList<>());
        on(
                cache,
                synchronous,
                event -> lines.add(event.getEventType() + " " + event.getKey() + " " + event.getOldValue() + ">"
                        + event.getValue()));
        return lines;
    }

    @Override
    public void onCreated(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
        events.forEach(action);
    }

    @Override
    public void onUpdated(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
        events.forEach(action);
    }

    @Override
    public void onRemoved(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
        events.forEach(action);
    }

    @Override
    public void onExpired(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
        events.forEach(action);
    }

    @Override
    public void close() {
        closed = true;
    }
}
