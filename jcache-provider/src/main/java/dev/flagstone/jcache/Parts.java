package dev.flagstone.jcache;

import dev.flagstone.core.Stores;
import dev.flagstone.core.codec.AllowedClasses;
import dev.flagstone.core.codec.Codec;
import dev.flagstone.core.codec.KeyCodec;
import dev.flagstone.core.codec.ValueCodec;
import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.RemoteSettings;
import dev.flagstone.engine.Store;
import java.util.List;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/** Puts a cache together from its configuration, keeps the two in step, and takes it apart. */
final class Parts<K, V> {
    final Statistics statistics;
    final Entries<K, V> entries;
    final Changes<K, V> changes;
    final BulkWrites<K, V> bulkWrites;
    final @Nullable Batches<K, V> batches;
    final @Nullable Loading<K, V> loading;

    private final FlagstoneConfiguration<K, V> configuration;
    private final Closeables closeables = new Closeables();
    private final Listeners<K, V> listeners;
    private final Exposure configurationBean;
    private final Exposure statisticsBean;
    private boolean closed;

    @SuppressWarnings("unchecked") // A writer for supertypes only reads what it is given.
    Parts(
            Cache<K, V> cache,
            FlagstoneCacheManager manager,
            FlagstoneConfiguration<K, V> configuration,
            CacheSettings settings,
            Store store) {
        checkIntegration(configuration, settings.name());
        this.configuration = configuration;
        statistics = new Statistics(store);
        statisticsBean = new Exposure(statistics, "CacheStatistics", manager.getURI(), settings.name());
        configurationBean = new Exposure(
                new ConfigurationBean(this::configuration), "CacheConfiguration", manager.getURI(), settings.name());
        try {
            Expiry expiry = new Expiry(closeables.make(configuration.getExpiryPolicyFactory()), settings);
            RemoteSettings remote = manager.settings.remote();
            entries = remote == null
                    ? localEntries(manager, settings, store, expiry)
                    : remoteEntries(manager, remote, settings, store, expiry);
            batches = remote == null ? null : new Batches<>(entries);
            listeners = new Listeners<>(cache, entries, manager.getClassLoader());
            var writers = configuration.isWriteThrough() ? configuration.getCacheWriterFactory() : null;
            var writer = writers == null ? null : new WriteThrough<>((CacheWriter<K, V>) closeables.make(writers));
            changes = new Changes<>(entries, writer, listeners, statistics);
            bulkWrites = new BulkWrites<>(entries, changes, batches, statistics);
            var loaders = configuration.getCacheLoaderFactory();
            loading = loaders == null ? null : new Loading<>(closeables.make(loaders), changes);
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

    /** Registers listeners and MXBeans, once the cache that they will see is whole. */
    synchronized void start() {
        configuration.getCacheEntryListenerConfigurations().forEach(listeners::add);
        statistics.enable(configuration.isStatisticsEnabled());
        statisticsBean.set(configuration.isStatisticsEnabled());
        configurationBean.set(configuration.isManagementEnabled());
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
        AllowedClasses allowed =
                AllowedClasses.of(remote.allowedClasses(), configuration.getKeyType(), configuration.getValueType());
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
        }
    }

    synchronized void enableManagement(boolean enabled) {
        if (!closed) {
            configuration.setManagementEnabled(enabled);
            configurationBean.set(enabled);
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
            removed = listeners.remove(null);
            Stores.close(entries.store);
            freeName.run();
        }
        removed.forEach(Subscription::close);
        closeables.close();
    }
}
