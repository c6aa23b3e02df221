package dev.flagstone.jcache;

import static java.util.Objects.requireNonNull;

import dev.flagstone.core.Stores;
import dev.flagstone.core.codec.ObjectCodec;
import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.Settings;
import dev.flagstone.engine.Store;
import dev.flagstone.transport.ServerException;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.LongSupplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** The caches of one URI and class loader. A cache that the settings declare is created when it is first asked for. */
public final class FlagstoneCacheManager implements CacheManager {
    /** How many refreshes and calls of {@link Cache#loadAll} run at a time. */
    private static final int LOADER_THREADS = 8;

    final Settings settings;
    final ObjectCodec objects;
    final ExecutorService loaders;
    final Stores stores;
    final LongSupplier clock;

    private final FlagstoneCachingProvider provider;
    private final URI uri;
    private final ClassLoader classLoader;
    private final Properties properties;
    private final Map<String, FlagstoneCache<?, ?>> caches = new ConcurrentHashMap<>();

    /** Guarded by this, as is the making of a cache. */
    private final Set<String> declaredButUnmade;

    /** Guarded by this. The factories of a cache may ask for it while it is being made, and must not make another. */
    private final Set<String> beingMade = new TreeSet<>();

    private volatile boolean closed;

    FlagstoneCacheManager(
            FlagstoneCachingProvider provider,
            URI uri,
            ClassLoader classLoader,
            Properties properties,
            Settings settings,
            LongSupplier clock) {
        this.provider = provider;
        this.uri = uri;
        this.classLoader = classLoader;
        this.properties = properties;
        this.settings = settings;
        this.clock = clock;
        this.stores = new Stores(settings, clock);
        this.objects = new ObjectCodec(classLoader);
        this.loaders = Background.pool("flagstone-loader", LOADER_THREADS, classLoader);
        this.declaredButUnmade = new TreeSet<>(settings.declaredCaches());
    }

    @Override
    public CachingProvider getCachingProvider() {
        return provider;
    }

    @Override
    public URI getURI() {
        return uri;
    }

    @Override
    public ClassLoader getClassLoader() {
        return classLoader;
    }

    @Override
    public Properties getProperties() {
        return properties;
    }

    @Override
    public synchronized <K, V, C extends Configuration<K, V>> Cache<K, V> createCache(
            String cacheName, C configuration) {
        checkName(cacheName);
        requireNonNull(configuration, "configuration");
        if (caches.containsKey(cacheName) || !beingMade.add(cacheName)) {
            throw new CacheException("The cache " + cacheName + " exists already");
        }
        try {
            FlagstoneCache<K, V> cache = make(cacheName, configuration);
            caches.put(cacheName, cache);
            declaredButUnmade.remove(cacheName);
            return cache;
        } finally {
            beingMade.remove(cacheName);
        }
    }

    private <K, V> FlagstoneCache<K, V> make(String cacheName, Configuration<K, V> configuration) {
        FlagstoneConfiguration<K, V> effective = FlagstoneConfiguration.copyOf(configuration);
        CacheSettings cacheSettings = settings.cache(cacheName, effective.overrides());
        effective.complete(cacheSettings);
        Store store = stores.open(cacheSettings, effective.isStoreByValue());
        FlagstoneCache<K, V> cache = null;
        try {
            cache = new FlagstoneCache<>(this, effective, cacheSettings, store);
        } finally {
            if (cache == null) {
                Stores.close(store);
            }
        }
        return cache;
    }

    @Override
    public <K, V> @Nullable Cache<K, V> getCache(String cacheName, Class<K> keyType, Class<V> valueType) {
        checkName(cacheName);
        requireNonNull(keyType, "keyType");
        requireNonNull(valueType, "valueType");
        FlagstoneCache<K, V> cache = findOrMake(cacheName, keyType, valueType);
        if (cache != null) {
            cache.checkTypes(keyType, valueType);
        }
        return cache;
    }

    @Override
    public <K, V> @Nullable Cache<K, V> getCache(String cacheName) {
        checkName(cacheName);
        return findOrMake(cacheName, Object.class, Object.class);
    }

    @SuppressWarnings("unchecked") // The caller names the types; the cache checks each key and value.
    private <K, V> @Nullable FlagstoneCache<K, V> findOrMake(String name, Class<?> keyType, Class<?> valueType) {
        FlagstoneCache<?, ?> cache = caches.get(name);
        if (cache == null) {
            synchronized (this) {
                if (beingMade.contains(name)) {
                    return null;
                } else if (declaredButUnmade.contains(name)) {
                    createCache(name, new FlagstoneConfiguration<>());
                } else if (settings.createMissingCaches() && !caches.containsKey(name)) {
                    createCache(name, new FlagstoneConfiguration<K, V>().setTypes((Class<K>) keyType, (Class<V>)
                                    valueType));
                }
                cache = caches.get(name);
            }
        }
        return (FlagstoneCache<K, V>) cache;
    }

    @Override
    public synchronized Iterable<String> getCacheNames() {
        checkOpen();
        List.copyOf(declaredButUnmade).forEach(this::getCache);
        return Collections.unmodifiableSet(new TreeSet<>(caches.keySet()));
    }

    /** Also removes what the servers hold of the cache, whether or not it is open in this manager. */
    @Override
    public void destroyCache(String cacheName) {
        checkName(cacheName);
        FlagstoneCache<?, ?> cache;
        synchronized (this) {
            declaredButUnmade.remove(cacheName);
            cache = caches.get(cacheName);
        }
        if (cache != null) {
            cache.drain();
            cache.close();
        }
        try {
            stores.wipe(cache != null ? cache.settings : settings.cache(cacheName, Map.of()));
        } catch (ServerException e) {
            throw TranslatingStore.translate(cacheName, e);
        }
    }

    @Override
    public void enableManagement(String cacheName, boolean enabled) {
        FlagstoneCache<?, ?> cache = (FlagstoneCache<?, ?>) getCache(cacheName);
        if (cache != null) {
            cache.enableManagement(enabled);
        }
    }

    @Override
    public void enableStatistics(String cacheName, boolean enabled) {
        FlagstoneCache<?, ?> cache = (FlagstoneCache<?, ?>) getCache(cacheName);
        if (cache != null) {
            cache.enableStatistics(enabled);
        }
    }

    @Override
    public void close() {
        // A cache writer may need any of the caches for its last writes.
        List.copyOf(caches.values()).forEach(FlagstoneCache::drain);
        synchronized (this) {
            closed = true;
        }
        provider.closed(this);
        List.copyOf(caches.values()).forEach(FlagstoneCache::close);
        // A load that is still queued finds its cache closed, and tells its listener so.
        loaders.shutdown();
        stores.close();
        objects.close();
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.unwrap(this, type);
    }

    void closed(FlagstoneCache<?, ?> cache) {
        caches.remove(cache.getName(), cache);
    }

    private void checkName(String cacheName) {
        checkOpen();
        requireNonNull(cacheName, "cacheName");
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The cache manager " + uri + " is closed");
        }
    }
}
