package dev.flagstone.jcache;

import static java.util.Objects.requireNonNull;

import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CompletionListener;
import org.jspecify.annotations.Nullable;

/** Fills a cache from a loader. A key is locked while it loads, so it loads once, and a write meanwhile wins. */
final class Loading<K, V> {
    private final @Nullable CacheLoader<K, V> cacheLoader;
    private final @Nullable Predicate<? super K> filter;
    private final Changes<K, V> changes;
    private final Metrics metrics;

    Loading(
            @Nullable CacheLoader<K, V> cacheLoader,
            @Nullable Predicate<? super K> filter,
            Changes<K, V> changes,
            Metrics metrics) {
        this.cacheLoader = cacheLoader;
        this.filter = filter;
        this.changes = changes;
        this.metrics = metrics;
    }

    /** Returns the loader of the cache's configuration. */
    @Nullable
    Function<K, @Nullable V> configured() {
        return cacheLoader == null ? null : cacheLoader::load;
    }

    /** Returns the value of a key that was just missed. */
    @Nullable
    V load(K key, Function<? super K, ? extends @Nullable V> loader) {
        if (!mayExist(key)) {
            return null;
        }
        Change<K, V> change = changes.of(key);
        change.readThrough(() -> fill(change, loader));
        return changes.apply(change, Change::getValue);
    }

    /** Has the change load its key if that is absent and its value is asked for. */
    void offer(Change<K, V> change, Function<? super K, ? extends @Nullable V> loader) {
        change.readThrough(() -> {
            if (mayExist(change.getKey())) {
                fill(change, loader);
            }
        });
    }

    /** Tells a locked change what the loader has for its key. */
    void fill(Change<K, V> change, Function<? super K, ? extends @Nullable V> loader) {
        change.loaded(this.<@Nullable V>timed(() -> loader.apply(change.getKey())));
    }

    /** Hands over the value of each key that was just missed, if it has one. */
    void loadMissed(Collection<? extends K> keys, BiConsumer<K, V> values) {
        loadAll(keys, change -> !change.found() && !change.isKnownAbsent(), values);
    }

    void loadAllAndTell(Collection<? extends K> keys, boolean replace, @Nullable CompletionListener listener) {
        try {
            loadAll(keys, change -> replace || !change.found(), null);
        } catch (RuntimeException | Error e) {
            if (listener != null) {
                listener.onException(e instanceof Exception exception ? exception : new CacheLoaderException(e));
            } else {
                Background.LOG.log(Level.WARNING, "A loadAll without a CompletionListener failed", e);
            }
            return;
        }
        if (listener != null) {
            listener.onCompletion();
        }
    }

    private void loadAll(
            Collection<? extends K> keys, Predicate<Change<K, V>> needsLoad, @Nullable BiConsumer<K, V> values) {
        Failures failures = new Failures();
        changes.applyAll(
                keys.stream().filter(this::mayExist).map(changes::of).toList(),
                batch -> {
                    fillAll(batch.stream()
                            .filter(change -> needsLoad.test(change) && !change.isQueued())
                            .toList());
                    if (values != null) {
                        handOver(batch, values);
                    }
                },
                failures);
        failures.throwFirst();
    }

    private void fillAll(List<Change<K, V>> wanted) {
        if (wanted.isEmpty()) {
            return;
        }
        List<K> keys = wanted.stream().map(Change::getKey).collect(Collectors.toList());
        Map<K, V> loaded = this.<@Nullable Map<K, V>>timed(
                () -> requireNonNull(cacheLoader).loadAll(keys));
        for (Change<K, V> change : wanted) {
            V value = loaded == null ? null : loaded.get(change.getKey());
            // JSR-107 has loadAll keep an entry that the loader knows nothing of.
            if (value != null || !change.found()) {
                change.loaded(value);
            }
        }
    }

    private void handOver(List<Change<K, V>> batch, BiConsumer<K, V> values) {
        for (Change<K, V> change : batch) {
            V value = change.getValue();
            if (value != null) {
                values.accept(change.getKey(), value);
            }
        }
    }

    private boolean mayExist(K key) {
        return filter == null || filter.test(key);
    }

    private <T extends @Nullable Object> T timed(Callable<T> load) {
        long start = metrics.now();
        boolean failed = true;
        try {
            T loaded = load.call();
            failed = false;
            return loaded;
        } catch (Exception e) {
            throw e instanceof CacheLoaderException already ? already : new CacheLoaderException(e);
        } finally {
            metrics.loaded(start, failed);
        }
    }
}
