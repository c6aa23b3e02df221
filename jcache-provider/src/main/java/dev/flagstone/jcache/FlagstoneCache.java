package dev.flagstone.jcache;

import static java.util.Objects.requireNonNull;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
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

    private static final Duration LONGEST = Duration.ofDays(36_500);

    final CacheSettings settings;

    private final FlagstoneCacheManager manager;
    private final Parts<K, V> parts;
    private final Entries<K, V> entries;
    private final Changes<K, V> changes;
    private final Statistics statistics;
    private final @Nullable Function<K, @Nullable V> readThrough;
    private final @Nullable Consumer<Key> refresh;
    private final Class<K> keyType;
    private final Class<V> valueType;
    private final RunningLoads runningLoads = new RunningLoads();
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
        readThrough = configuration.isReadThrough() ? parts.loading.configured() : null;
        refresh = readThrough == null ? null : refreshBy(readThrough);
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
        Object read = read(key, refresh);
        return read != null || readThrough == null ? valueOf(read) : parts.loading.load(key, readThrough);
    }

    /**
     * Like a read-through {@link #get(Object) get} with this loader: callers who miss together, in whichever JVM, load
     * once. The loader returns null if there is no such key. With {@code refresh-after} it may run on another thread.
     *
     * @throws javax.cache.integration.CacheLoaderException around what the loader throws
     */
    public @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader) {
        checkKey(key);
        Object read = read(key, refreshBy(requireNonNull(loader, "loader")));
        return read != null ? valueOf(read) : parts.loading.load(key, loader);
    }

    private @Nullable Consumer<Key> refreshBy(Function<? super K, ? extends @Nullable V> loader) {
        return parts.refreshing == null ? null : parts.refreshing.by(loader);
    }

    private @Nullable Object read(K key, @Nullable Consumer<Key> whenDue) {
        long start = statistics.gets.start();
        Object read = entries.get(key, whenDue);
        statistics.read(valueOf(read) != null);
        statistics.gets.stop(start, 1);
        return read;
    }

    @SuppressWarnings("unchecked") // What else a read gives is a value.
    private @Nullable V valueOf(@Nullable Object read) {
        return read == Entries.ABSENT ? null : (V) read;
    }

    @Override
    public Map<K, V> getAll(Set<? extends K> keys) {
        checkKeys(keys);
        Map<K, V> values = new LinkedHashMap<>(keys.size() + keys.size() / 3 + 1);
        List<K> missed = new ArrayList<>();
        BiConsumer<K, @Nullable Object> results = (key, read) -> {
            V value = valueOf(read);
            if (value != null) {
                values.put(key, value);
            } else if (read == null && readThrough != null) {
                missed.add(key);
            }
        };
        if (parts.batches != null) {
            parts.batches.getAll(keys, refresh, results);
        } else {
            for (K key : keys) {
                results.accept(key, read(key, refresh));
            }
        }
        if (!missed.isEmpty()) {
            parts.loading.loadMissed(missed, values::put);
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
        if (loading.configured() != null) {
            List<K> copy = List.copyOf(keys);
            manager.loaders.execute(
                    () -> runningLoads.run(() -> loading.loadAllAndTell(copy, replaceExistingValues, listener)));
        } else if (listener != null) {
            listener.onCompletion();
        }
    }

    @Override
    public void put(K key, V value) {
        checkEntry(key, value);
        changes.write(key, value, Mode.SET, false);
    }

    /**
     * Puts a value that lives for {@code ttl} at most, in place of the cache's {@code ttl} or expiry policy.
     *
     * @throws IllegalArgumentException unless it is from a millisecond to 36,500 days
     */
    public void put(K key, V value, Duration ttl) {
        checkEntry(key, value);
        changes.write(key, value, Mode.SET, false, millis("ttl", ttl));
    }

    /**
     * Adds to the key's {@link Long}, atomically, and returns the sum. An absent key counts as 0, or as what a
     * read-through cache loads for it. The sum may be negative, and wraps around as a {@code long} does.
     *
     * @throws ClassCastException if the key holds another type, or the cache cannot hold a {@code Long}
     */
    public long increment(K key, long delta) {
        checkKey(key);
        return parts.counters.add(key, delta, readThrough == null ? null : this::offerLoader);
    }

    /** Like {@link #increment}, but subtracts. It does not stop at 0, so only one caller is ever told 0. */
    public long decrement(K key, long delta) {
        return increment(key, -delta);
    }

    /**
     * Takes the key's lock, unless it is held, for {@code lease} at most. Such a lock keeps out only other callers of
     * this method, and has nothing to do with the key's entry.
     *
     * @throws IllegalArgumentException unless the lease is from a millisecond to 36,500 days
     */
    public Optional<FlagstoneLock> tryLock(K key, Duration lease) {
        checkKey(key);
        long millis = millis("lease", lease);
        return parts.locks().tryLock(entries.encodeKey(key, new Key()), millis);
    }

    /** Returns a live view of the cache's size, loads and queued writes. */
    public FlagstoneCacheMXBean metrics() {
        return parts.metrics;
    }

    private long millis(String role, Duration duration) {
        if (requireNonNull(duration, role).compareTo(LONGEST) > 0 || duration.isNegative() || duration.toMillis() < 1) {
            throw new IllegalArgumentException(
                    entries.describe("a " + role + " must be from 1 ms to 36,500 days, not " + duration));
        }
        return duration.toMillis();
    }

    private void offerLoader(Change<K, V> change) {
        if (readThrough != null) {
            parts.loading.offer(change, readThrough);
        }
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
        offerLoader(change);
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

    /**
     * Closes the cache, once its queued writes are made. Entries in this process are freed; those on servers stay.
     *
     * @throws javax.cache.integration.CacheWriterException after closing, if queued writes are lost
     */
    @Override
    public void close() {
        RuntimeException loss = parts.drain();
        closed = true;
        runningLoads.closeAfterThem(() -> parts.close(() -> manager.closed(this)));
        Failures.throwIfAny(loss);
    }

    /** Only logs a loss, and leaves {@link #close} none to throw: JSR-107 has a manager ignore that. */
    void drain() {
        parts.drain();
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
