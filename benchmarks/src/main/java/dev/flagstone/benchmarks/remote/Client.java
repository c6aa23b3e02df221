package dev.flagstone.benchmarks.remote;

import java.util.Set;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** A blocking client of a cache on a server. A put returns once the server has acknowledged it. */
interface Client {
    @Nullable
    Object get(String key) throws Exception;

    /** Returns the values that were found. */
    Iterable<?> getAll(Set<String> keys) throws Exception;

    void put(String key, Object value) throws Exception;

    void close() throws Exception;

    static Client of(Cache<String, Object> cache, Runnable afterClose) {
        return new Client() {
            @Override
            public @Nullable Object get(String key) {
                return cache.get(key);
            }

            @Override
            public Iterable<?> getAll(Set<String> keys) {
                return cache.getAll(keys).values();
            }

            @Override
            public void put(String key, Object value) {
                cache.put(key, value);
            }

            @Override
            public void close() {
                cache.getCacheManager().close();
                afterClose.run();
            }
        };
    }
}
