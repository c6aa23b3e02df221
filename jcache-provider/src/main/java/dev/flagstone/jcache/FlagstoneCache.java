package dev.flagstone.jcache;

import static java.util.Objects.requireNonNull;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * A JSR-107 cache on a Flagstone store. A processor, loader or writer holds the lock of its own key alone, and may use
 * the cache for other keys. A value that is too large or cannot be copied draws a {@link CacheException}, and removes the
 * value that it was to replace.
 */
public final class FlagstoneCache<K, V> implements Cache<K, V> {
    /** Spring calls this on every hit of {@code @Cacheable(sync = true)}, and it only reads an entry that exists. */
    private static final String SPRING_LOADER =
            "org.springframework.cache.jcache.JCacheCache$ValueLoaderEntryProcessor";

    final CacheSettings settings;

    private final FlagstoneCacheManager manager;
    private final Parts<K, V> parts;
    private final Entries<K, V> entries;
    private final Changes<K, V> changes;
    private final Statistics statistics;
    private final @Nullable Loading<K, V> readThrough;
    private final Class<K> keyType;
    private final Class<V> valueType;
    private volatile boolean closed;

    FlagstoneCache(
            FlagstoneCacheManager manager,
            FlagstoneConfiguration<K, V> configuration,
            CacheSettings settings,
            Store store) {
        this.manager = manager;
        this.settings = settings;
        keyType = configuration.getKeyType();
        valueType = configuration.getValueType();
        parts = new Parts<>(this, manager, configuration, settings, store);
        entries = parts.entries;
        changes = parts.changes;
        statistics = parts.statistics;
        readThrough = configuration.isReadThrough() ? parts.loading : null;
        try {
            parts.start();
        } catch (RuntimeException e) {
            parts.close(() -> {});
            throw e;
        }
    }

    @Override
    public @Nullable V get(K key) {
        checkKey(key);
        V value = read(key);
        return value != null || readThrough == null ? value : readThrough.load(key);
    }

    private @Nullable V read(K key) {
        long start = statistics.gets.start();
        V value = entries.get(key);
        statistics.read(value != null);
        statistics.gets.stop(start, 1);
        return value;
    }

    @Override
    public Map<K, V> getAll(Set<? extends K> keys) {
        checkKeys(keys);
        Map<K, V> values = new LinkedHashMap<>(keys.size() + keys.size() / 3 + 1);
        List<K> missed = new ArrayList<>();
        BiConsumer<K, @Nullable V> results = (key, value) -> {
            if (value != null) {
                values.put(key, value);
            } else if (readThrough != null) {
                missed.add(key);
            }
        };
        if (parts.batches != null) {
            parts.batches.getAll(keys, results);
        } else {
            for (K key : keys) {
                results.accept(key, read(key));
            }
        }
        if (readThrough != null) {
            readThrough.loadAll(missed, false, values::put);
        }
        return values;
    }

    @Override
    public boolean containsKey(K key) {
        checkKey(key);
        return entries.contains(key);
    }

    @Override
    public void loadAll(Set<? extends K> keys, boolean replaceExistingValues, @Nullable CompletionListener listener) {
        checkKeys(keys);
        Loading<K, V> loading = parts.loading;
        if (loading != null) {
            List<K> copy = List.copyOf(keys);
            manager.loaders.execute(() -> loading.loadAllAndTell(copy, replaceExistingValues, listener));
        } else if (listener != null) {
            listener.onCompletion();
        }
    }

    @Override
    public void put(K key, V value) {
        checkEntry(key, value);
        changes.write(key, value, Mode.SET, false);
    }

    @Override
    public @Nullable V getAndPut(K key, V value) {
        checkEntry(key, value);
        return exchange(key, value, Mode.SET);
    }

    @Override
    public boolean putIfAbsent(K key, V value) {
        checkEntry(key, value);
        return counted(changes.write(key, value, Mode.ADD, false)) == null;
    }

    @Override
    public boolean replace(K key, V value) {
        checkEntry(key, value);
        return counted(changes.write(key, value, Mode.REPLACE, false)) != null;
    }

    @Override
    public @Nullable V getAndReplace(K key, V value) {
        checkEntry(key, value);
        return exchange(key, value, Mode.REPLACE);
    }

    @Override
    public boolean replace(K key, V oldValue, V newValue) {
        checkEntry(key, oldValue);
        entries.checkValue(newValue);
        return writeIfEqual(key, oldValue, newValue);
    }

    @Override
    public boolean remove(K key) {
        checkKey(key);
        return changes.write(key, null, Mode.SET, false) != null;
    }

    @Override
    public boolean remove(K key, V oldValue) {
        checkEntry(key, oldValue);
        return writeIfEqual(key, oldValue, null);
    }

    @Override
    public @Nullable V getAndRemove(K key) {
        checkKey(key);
        return exchange(key, null, Mode.SET);
    }

    @SuppressWarnings("unchecked") // The old value was asked for.
    private @Nullable V exchange(K key, @Nullable V value, Mode mode) {
        return (V) counted(changes.write(key, value, mode, true));
    }

    private @Nullable Object counted(@Nullable Object old) {
        statistics.read(old != null);
        return old;
    }

    private boolean writeIfEqual(K key, V expected, @Nullable V value) {
        return changes.apply(changes.of(key), change -> {
            // The copy of an array is never the caller's array, so its content has to count.
            boolean equal = Objects.deepEquals(expected, counted(change.getValue()));
            if (equal) {
                change.write(value, Mode.SET, false);
            }
            return equal;
        });
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> map) {
        checkOpen();
        map.forEach(this::checkEntry);
        parts.bulkWrites.putAll(map);
    }

    @Override
    public void removeAll(Set<? extends K> keys) {
        checkKeys(keys);
        parts.bulkWrites.removeAll(keys);
    }

    @Override
    public void removeAll() {
        checkOpen();
        parts.bulkWrites.removeAll();
    }

    @Override
    public void clear() {
        checkOpen();
        entries.store.clear();
    }

    @Override
    public <T> @Nullable T invoke(K key, EntryProcessor<K, V, T> processor, @Nullable Object... arguments) {
        checkKey(key);
        requireNonNull(processor, "processor");
        Change<K, V> change = changes.of(key);
        if (readThrough != null) {
            change.readThrough(readThrough::fetch);
        }
        boolean readsOnly = processor.getClass().getName().equals(SPRING_LOADER) && change.look();
        return changes.apply(change, !readsOnly, entry -> {
            statistics.read(entry.found());
            try {
                return processor.process(entry, arguments);
            } catch (Exception e) {
                throw asProcessorFailure(e);
            }
        });
    }

    @Override
    public <T> Map<K, EntryProcessorResult<T>> invokeAll(
            Set<? extends K> keys, EntryProcessor<K, V, T> processor, @Nullable Object... arguments) {
        checkKeys(keys);
        requireNonNull(processor, "processor");
        Map<K, EntryProcessorResult<T>> results = new HashMap<>();
        for (K key : keys) {
            try {
                T result = invoke(key, processor, arguments);
                if (result != null) {
                    results.put(key, () -> result);
                }
            } catch (CacheException e) {
                results.put(key, () -> {
                    throw asProcessorFailure(e);
                });
            }
        }
        return results;
    }

    private static EntryProcessorException asProcessorFailure(Exception e) {
        return e instanceof EntryProcessorException already ? already : new EntryProcessorException(e);
    }

    @Override
    public Iterator<Entry<K, V>> iterator() {
        checkOpen();
        return new EntryIterator<>(
                entries,
                statistics,
                (key, stored) ->
                        changes.apply(changes.ofStored(key, stored), change -> change.write(null, Mode.SET, false)));
    }

    @Override
    public void registerCacheEntryListener(CacheEntryListenerConfiguration<K, V> configuration) {
        checkOpen();
        parts.register(requireNonNull(configuration, "configuration"));
    }

    @Override
    public void deregisterCacheEntryListener(CacheEntryListenerConfiguration<K, V> configuration) {
        checkOpen();
        parts.deregister(requireNonNull(configuration, "configuration"));
    }

    @Override
    public <C extends Configuration<K, V>> C getConfiguration(Class<C> type) {
        return Unwrapping.unwrap(parts.configuration(), type);
    }

    @Override
    public String getName() {
        return entries.name;
    }

    @Override
    public CacheManager getCacheManager() {
        return manager;
    }

    /** Closes the cache. Entries in this process are freed, and entries on servers stay. */
    @Override
    public void close() {
        closed = true;
        parts.close(() -> manager.closed(this));
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.unwrap(this, type);
    }

    void enableStatistics(boolean enabled) {
        parts.enableStatistics(enabled);
    }

    void enableManagement(boolean enabled) {
        parts.enableManagement(enabled);
    }

    void checkTypes(Class<?> askedKeyType, Class<?> askedValueType) {
        if (askedKeyType != keyType || askedValueType != valueType) {
            throw new ClassCastException(
                    entries.describe("it maps " + keyType.getTypeName() + " to " + valueType.getTypeName() + ", not "
                            + askedKeyType.getTypeName() + " to " + askedValueType.getTypeName()));
        }
    }

    private void checkEntry(K key, V value) {
        checkKey(key);
        entries.checkValue(value);
    }

    private void checkKey(K key) {
        checkOpen();
        entries.checkKey(key);
    }

    private void checkKeys(Set<? extends K> keys) {
        checkOpen();
        requireNonNull(keys, "keys").forEach(entries::checkKey);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("Cache " + getName() + " is closed");
        }
    }
}
