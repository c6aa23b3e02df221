package dev.flagstone.jcache;

import dev.flagstone.core.Stores;
import dev.flagstone.core.codec.AllowedClasses;
import dev.flagstone.core.codec.Codec;
import dev.flagstone.core.codec.KeyCodec;
import dev.flagstone.core.codec.ValueCodec;
import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.RemoteSettings;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Usage;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.integration.CacheWriter;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** Puts a cache together from its configuration, keeps the two in step, and takes it apart. */
final class Parts<K, V> {
    /** What Spring stores for a null result and for several arguments. Its users do not know that it does. */
    private static final List<String> OF_SPRING =
            List.of(Entries.SPRING_NULL, "org.springframework.cache.interceptor.SimpleKey");

    final Statistics statistics;
    final Entries<K, V> entries;
    final Changes<K, V> changes;
    final BulkWrites<K, V> bulkWrites;
    final @Nullable Batches<K, V> batches;
    final Loading<K, V> loading;
    final @Nullable Refreshing<K, V> refreshing;
    final Counters<K, V> counters;
    final Metrics metrics;

    private final FlagstoneConfiguration<K, V> configuration;
    private final Closeables closeables = new Closeables();
    private final Listeners<K, V> listeners;
    private final Exposure configurationBean;
    private final Exposure statisticsBean;
    private final Exposure metricsBean;
    private final @Nullable WriteBehind<K, V> queue;
    private final Stores stores;
    private final CacheSettings settings;

    /** The stores beside that of the entries. Guarded by this. */
    private final List<Store> besides = new ArrayList<>();

    private volatile @Nullable Locks locks;
    private boolean closed;

    Parts(
            Cache<K, V> cache,
            FlagstoneCacheManager manager,
            FlagstoneConfiguration<K, V> configuration,
            CacheSettings settings,
            Store store) {
        checkIntegration(configuration, settings.name());
        this.configuration = configuration;
        this.settings = settings;
        this.stores = manager.stores;
        statistics = new Statistics(store);
        statisticsBean =
                new Exposure(statistics, "javax.cache:type=CacheStatistics", manager.getURI(), settings.name());
        configurationBean = new Exposure(
                new ConfigurationBean(this::configuration),
                "javax.cache:type=CacheConfiguration",
                manager.getURI(),
                settings.name());
        try {
            RemoteSettings remote = manager.settings.remote();
            LongSupplier millis = remote != null
                    ? System::currentTimeMillis
                    : () -> Math.floorDiv(manager.clock.getAsLong(), 1_000_000);
            Expiry expiry = new Expiry(closeables.make(configuration.getExpiryPolicyFactory()), settings, millis);
            entries = remote == null
                    ? localEntries(manager, settings, store, expiry)
                    : remoteEntries(manager, remote, settings, store, expiry);
            batches = remote == null ? null : new Batches<>(entries);
            listeners = new Listeners<>(cache, entries, manager.getClassLoader());
            Writing<K, V> writing = writing(manager);
            queue = writing instanceof WriteBehind<K, V> behind ? behind : null;
            changes = new Changes<>(entries, writing, listeners, statistics);
            counters = new Counters<>(entries, changes);
            metrics = new Metrics(this::usage, remote != null, this::queuedWrites, manager.clock);
            metricsBean = new Exposure(
                    new StandardMBean(metrics, FlagstoneCacheMXBean.class, true),
                    "dev.flagstone:type=Cache",
                    manager.getURI(),
                    settings.name());
            bulkWrites = new BulkWrites<>(entries, changes, batches, statistics);
            var loaders = configuration.getCacheLoaderFactory();
            var filters = configuration.getKeyFilterFactory();
            loading = new Loading<>(
                    loaders == null ? null : closeables.make(loaders),
                    filters == null ? null : closeables.make(filters),
                    changes,
                    metrics);
            refreshing = settings.refreshAfter() == null
                    ? null
                    : new Refreshing<>(entries, changes, loading, manager, cache::isClosed);
        } catch (RuntimeException e) {
            closeables.close();
            throw e;
        }
    }

    /** Going on without the writer would lose each write in silence. */
    private static void checkIntegration(FlagstoneConfiguration<?, ?> configuration, String name) {
        if (configuration.isWriteThrough() && configuration.getCacheWriterFactory() == null) {
            throw new IllegalArgumentException("Cache " + name + " is write-through, but has no CacheWriter factory");
        }
        if (configuration.isReadThrough() && configuration.getCacheLoaderFactory() == null) {
            throw new IllegalArgumentException("Cache " + name + " is read-through, but has no CacheLoader factory");
        }
    }

    @SuppressWarnings("unchecked") // A writer for supertypes only reads what it is given.
    private @Nullable Writing<K, V> writing(FlagstoneCacheManager manager) {
        var writers = configuration.getCacheWriterFactory();
        Duration delay = settings.writeBehind();
        if (writers == null && delay != null) {
            String problem = entries.describe("it has write-behind, but no CacheWriter factory");
            if (configuration.overrides().containsKey("write-behind")) {
                throw new IllegalArgumentException(problem);
            }
            // It may well come from the defaults, and be meant for other caches.
            Background.LOG.log(Level.WARNING, problem + ", so its writes go nowhere else");
        }
        if (writers == null || (delay == null && !configuration.isWriteThrough())) {
            return null;
        }
        CacheWriter<K, V> writer = (CacheWriter<K, V>) closeables.make(writers);
        if (delay == null) {
            return new WriteThrough<>(writer);
        }
        Journal journal = isRemote() ? new Journal(beside("queued", false), beside("writer", false), delay) : null;
        WriteBehind<K, V> behind = new WriteBehind<>(entries, writer, journal, delay, manager);
        entries.lookInto(behind);
        return behind;
    }

    private boolean isRemote() {
        return entries instanceof RemoteEntries;
    }

    private synchronized Store beside(String purpose, boolean neverBypassed) {
        if (closed) {
            throw new IllegalStateException("Cache " + settings.name() + " is closed");
        }
        Store store = stores.openBeside(settings, purpose, neverBypassed);
        besides.add(store);
        return isRemote() ? new TranslatingStore(store, settings.name()) : store;
    }

    /** Few caches ever have a lock, so their store is opened late. */
    Locks locks() {
        Locks opened = locks;
        return opened != null ? opened : openLocks();
    }

    private synchronized Locks openLocks() {
        Locks opened = locks != null ? locks : new Locks(beside("locks", true), settings.name(), isRemote());
        locks = opened;
        return opened;
    }

    private Usage usage() {
        return isRemote() && "".equals(settings.keyPrefix()) ? new Usage(-1, -1, -1, -1) : entries.usage();
    }

    private long queuedWrites() {
        return queue == null ? 0 : queue.size();
    }

    /** Makes the queued writes, and refuses further ones. Returns the failure if some are lost. */
    @Nullable
    RuntimeException drain() {
        return queue == null ? null : queue.drain();
    }

    /** Registers listeners and MXBeans, once the cache that they will see is whole. */
    synchronized void start() {
        configuration.getCacheEntryListenerConfigurations().forEach(listeners::add);
        statistics.enable(configuration.isStatisticsEnabled());
        statisticsBean.set(configuration.isStatisticsEnabled());
        configurationBean.set(configuration.isManagementEnabled());
        exposeMetrics();
    }

    private void exposeMetrics() {
        metricsBean.set(configuration.isStatisticsEnabled() || configuration.isManagementEnabled());
    }

    private Entries<K, V> localEntries(
            FlagstoneCacheManager manager, CacheSettings settings, Store store, Expiry expiry) {
        KeyCodec keys = KeyCodec.byReference();
        ValueCodec values = ValueCodec.byReference();
        if (configuration.isStoreByValue()) {
            Codec<?> own = ownCodec(configuration.getCodecFactory(), settings.codec());
            keys = KeyCodec.byValue(manager.objects);
            values = own != null ? ValueCodec.custom(own) : ValueCodec.byValue(manager.objects, settings.valueLimit(0));
        } else if (configuration.getCodecFactory() != null) {
            throw new IllegalArgumentException(
                    "Cache " + settings.name() + " stores by reference, so it has no use for a codec");
        }
        return new Entries<>(settings.name(), store, configuration, keys, values, expiry, statistics);
    }

    private Entries<K, V> remoteEntries(
            FlagstoneCacheManager manager, RemoteSettings remote, CacheSettings settings, Store store, Expiry expiry) {
        List<String> patterns = new ArrayList<>(remote.allowedClasses());
        patterns.addAll(OF_SPRING);
        AllowedClasses allowed = AllowedClasses.of(patterns, configuration.getKeyType(), configuration.getValueType());
        Codec<?> ownKeys = ownCodec(configuration.getKeyCodecFactory(), settings.keyCodec());
        KeyCodec keys = ownKeys != null
                ? KeyCodec.custom(ownKeys)
                : KeyCodec.canonical(manager.getClassLoader(), allowed, configuration.getKeyType());
        int limit = settings.valueLimit(store.maxValueSize());
        Codec<?> own = ownCodec(configuration.getCodecFactory(), settings.codec());
        ValueCodec values = own != null
                ? ValueCodec.remote(own, limit, settings.compressAbove())
                : ValueCodec.remote(manager.objects, limit, settings.compressAbove(), allowed);
        return new RemoteEntries<>(settings.name(), store, configuration, keys, values, expiry, statistics);
    }

    private @Nullable Codec<?> ownCodec(@Nullable Factory<? extends Codec<?>> inCode, @Nullable Class<?> named) {
        Factory<? extends Codec<?>> codecs = inCode;
        if (codecs == null && named != null) {
            codecs = () -> instantiate(named);
        }
        return codecs == null ? null : closeables.make(codecs);
    }

    private static Codec<?> instantiate(Class<?> type) {
        try {
            return (Codec<?>) type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new CacheException("Cannot create the codec " + type.getName(), e);
        }
    }

    /** Returns a copy. */
    synchronized FlagstoneConfiguration<K, V> configuration() {
        return new FlagstoneConfiguration<>(configuration);
    }

    synchronized void enableStatistics(boolean enabled) {
        if (!closed) {
            configuration.setStatisticsEnabled(enabled);
            statistics.enable(enabled);
            statisticsBean.set(enabled);
            exposeMetrics();
        }
    }

    synchronized void enableManagement(boolean enabled) {
        if (!closed) {
            configuration.setManagementEnabled(enabled);
            configurationBean.set(enabled);
            exposeMetrics();
        }
    }

    synchronized void register(CacheEntryListenerConfiguration<K, V> listener) {
        if (!closed) {
            configuration.addCacheEntryListenerConfiguration(listener);
            try {
                listeners.add(listener);
            } catch (RuntimeException e) {
                configuration.removeCacheEntryListenerConfiguration(listener);
                throw e;
            }
        }
    }

    void deregister(CacheEntryListenerConfiguration<K, V> listener) {
        List<Subscription<K, V>> removed;
        synchronized (this) {
            configuration.removeCacheEntryListenerConfiguration(listener);
            removed = listeners.remove(listener);
        }
        removed.forEach(Subscription::close);
    }

    /** Runs {@code freeName} as soon as a new cache could take the name, since the listeners may need long to finish. */
    void close(Runnable freeName) {
        List<Subscription<K, V>> removed;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            statisticsBean.set(false);
            configurationBean.set(false);
            metricsBean.set(false);
            removed = listeners.remove(null);
            Stores.close(entries.store);
            besides.forEach(Stores::close);
            freeName.run();
        }
        removed.forEach(Subscription::close);
        closeables.close();
    }
}
