package dev.flagstone.jcache;

import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;

/** A system of record that can refuse keys, and be held up after it has read a row. */
final class Database implements CacheLoader<String, String>, CacheWriter<String, String> {
    final Map<String, String> rows = new ConcurrentHashMap<>();
    final Set<String> refused = ConcurrentHashMap.newKeySet();
    final List<Integer> batchSizes = new CopyOnWriteArrayList<>();
    final AtomicInteger loads = new AtomicInteger();
    volatile UnaryOperator<String> afterRead = UnaryOperator.identity();
    volatile Runnable beforeWrite = () -> {};

    MutableConfiguration<String, String> readThrough(MutableConfiguration<String, String> configuration) {
        return configuration.setCacheLoaderFactory(() -> this).setReadThrough(true);
    }

    MutableConfiguration<String, String> writeThrough(MutableConfiguration<String, String> configuration) {
        return configuration.setCacheWriterFactory(() -> this).setWriteThrough(true);
    }

    @Override
    public String load(String key) {
        loads.incrementAndGet();
        return afterRead.apply(rows.get(checked(key)));
    }

    @Override
    public Map<String, String> loadAll(Iterable<? extends String> keys) {
        Map<String, String> loaded = new HashMap<>();
        keys.forEach(key -> loaded.put(key, load(key)));
        batchSizes.add(loaded.size());
        return loaded;
    }

    @Override
    public void write(Cache.Entry<? extends String, ? extends String> entry) {
        beforeWrite.run();
        rows.put(checked(entry.getKey()), entry.getValue());
    }

    @Override
    public void delete(Object key) {
        rows.remove(checked(key.toString()));
    }

    @Override
    public void writeAll(Collection<Cache.Entry<? extends String, ? extends String>> entries) {
        takeEach(entries, this::write);
    }

    @Override
    public void deleteAll(Collection<?> keys) {
        takeEach(keys, this::delete);
    }

    /** Leaves what failed in the collection, as JSR-107 asks. */
    private <T> void takeEach(Collection<T> work, Consumer<T> action) {
        batchSizes.add(work.size());
        IllegalStateException failure = null;
        for (Iterator<T> each = work.iterator(); each.hasNext(); ) {
            try {
                action.accept(each.next());
                each.remove();
            } catch (IllegalStateException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private String checked(String key) {
        if (refused.contains(key)) {
            throw new IllegalStateException("The database refuses " + key);
        }
        return key;
    }
}
