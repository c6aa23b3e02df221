package dev.flagstone.jcache;

import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CompletionListener;
import org.jspecify.annotations.Nullable;

/** Fills a cache from its loader. A key is locked while it loads, so it loads once, and a write meanwhile wins. */
final class Loading<K, V> {
    private final CacheLoader<K, V> loader;
    private final Changes<K, V> changes;

    Loading(CacheLoader<K, V> loader, Changes<K, V> changes) {
        this.loader = loader;
        this.changes = changes;
    }

    /** Asks the loader, and stores nothing. */
    @Nullable
    V fetch(K key) {
        return call(() -> loader.load(key));
    }

    /** Returns the value of a key that was just missed. */
    @Nullable
    V load(K key) {
        Change<K, V> change = changes.of(key);
        change.readThrough(this::fetch);
        return changes.apply(change, Change::getValue);
    }

    /** Loads the keys that are absent, or all of them, and hands each value that they then have to {@code values}. */
    void loadAll(Collection<? extends K> keys, boolean replace, @Nullable BiConsumer<K, V> values) {
        Failures failures = new Failures();
        changes.applyAll(keys.stream().map(changes::of).toList(), batch -> load(batch, replace, values), failures);
        failures.throwFirst();
    }

    private void load(List<Change<K, V>> batch, boolean replace, @Nullable BiConsumer<K, V> values) {
        List<Change<K, V>> wanted =
                batch.stream().filter(change -> replace || !change.found()).toList();
        List<K> wantedKeys = wanted.stream().map(Change::getKey).collect(Collectors.toList());
        Map<K, V> loaded = wanted.isEmpty() ? null : call(() -> loader.loadAll(wantedKeys));
        if (loaded != null) {
            wanted.forEach(change -> change.loaded(loaded.get(change.getKey())));
        }
        if (values != null) {
            for (Change<K, V> change : batch) {
                V value = change.getValue();
                if (value != null) {
                    values.accept(change.getKey(), value);
                }
            }
        }
    }

    void loadAllAndTell(Collection<? extends K> keys, boolean replace, @Nullable CompletionListener listener) {
        try {
            loadAll(keys, replace, null);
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

    private static <T> @Nullable T call(Callable<T> load) {
        try {
            return load.call();
        } catch (Exception e) {
            throw e instanceof CacheLoaderException already ? already : new CacheLoaderException(e);
        }
    }
}
