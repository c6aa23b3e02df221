package dev.flagstone.jcache;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.flagstone.core.Stores;
import dev.flagstone.core.settings.Settings;
import dev.flagstone.core.settings.SettingsException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.OptionalFeature;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** Flagstone's JSR-107 provider. A manager's URI names its settings file; the default URI means {@code flagstone.conf}. */
public final class FlagstoneCachingProvider implements CachingProvider {
    private static final URI DEFAULT_URI = URI.create(FlagstoneCachingProvider.class.getName());

    /** On Java 17 a record's generated {@code equals} would keep Flagstone's class loader alive. */
    private record Scope(URI uri, ClassLoader loader) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Scope scope && uri.equals(scope.uri) && loader == scope.loader;
        }

        @Override
        public int hashCode() {
            return uri.hashCode();
        }
    }

    private final Map<Scope, FlagstoneCacheManager> managers = new HashMap<>();
    private final LongSupplier clock;

    public FlagstoneCachingProvider() {
        this(Stores.SYSTEM_CLOCK);
    }

    FlagstoneCachingProvider(LongSupplier nanos) {
        this.clock = nanos;
    }

    /**
     * {@inheritDoc}
     *
     * @throws CacheException if the settings file does not open, or a setting is unknown or bad
     */
    @Override
    public synchronized CacheManager getCacheManager(
            @Nullable URI uri, @Nullable ClassLoader classLoader, @Nullable Properties properties) {
        Scope scope = scope(uri, classLoader);
        FlagstoneCacheManager manager = managers.get(scope);
        if (manager == null || manager.isClosed()) {
            manager = open(scope, requireNonNullElseGet(properties, this::getDefaultProperties));
            managers.put(scope, manager);
        }
        return manager;
    }

    private FlagstoneCacheManager open(Scope scope, Properties properties) {
        Settings settings = settings(scope, properties);
        try {
            return new FlagstoneCacheManager(this, scope.uri(), scope.loader(), properties, settings, clock);
        } catch (SettingsException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    private static Settings settings(Scope scope, Properties properties) {
        try {
            URI file = scope.uri().equals(DEFAULT_URI) ? null : scope.uri();
            return Settings.load(file, properties, "flagstone.", scope.loader());
        } catch (SettingsException e) {
            throw new CacheException(e.getMessage(), e);
        }
    }

    @Override
    public CacheManager getCacheManager(@Nullable URI uri, @Nullable ClassLoader classLoader) {
        return getCacheManager(uri, classLoader, null);
    }

    @Override
    public CacheManager getCacheManager() {
        return getCacheManager(null, null, null);
    }

    @Override
    public ClassLoader getDefaultClassLoader() {
        return FlagstoneCachingProvider.class.getClassLoader();
    }

    @Override
    public URI getDefaultURI() {
        return DEFAULT_URI;
    }

    @Override
    public Properties getDefaultProperties() {
        return new Properties();
    }

    @Override
    public void close() {
        closeWhere(scope -> true);
    }

    @Override
    public void close(@Nullable ClassLoader classLoader) {
        ClassLoader loader = scope(null, classLoader).loader();
        closeWhere(scope -> scope.loader() == loader);
    }

    @Override
    public void close(@Nullable URI uri, @Nullable ClassLoader classLoader) {
        closeWhere(scope(uri, classLoader)::equals);
    }

    /** Answers for the default manager, which can store by reference unless it has servers. */
    @Override
    public synchronized boolean isSupported(OptionalFeature feature) {
        Scope scope = scope(null, null);
        FlagstoneCacheManager manager = managers.get(scope);
        Settings settings = manager != null ? manager.settings : settings(scope, getDefaultProperties());
        return feature == OptionalFeature.STORE_BY_REFERENCE && settings.remote() == null;
    }

    synchronized void closed(FlagstoneCacheManager manager) {
        managers.values().remove(manager);
    }

    private void closeWhere(Predicate<Scope> chosen) {
        List<FlagstoneCacheManager> closing;
        synchronized (this) {
            closing =
                    managers.keySet().stream().filter(chosen).map(managers::get).toList();
        }
        closing.forEach(FlagstoneCacheManager::close);
    }

    private Scope scope(@Nullable URI uri, @Nullable ClassLoader classLoader) {
        return new Scope(
                requireNonNullElse(uri, DEFAULT_URI), requireNonNullElseGet(classLoader, this::getDefaultClassLoader));
    }
}
