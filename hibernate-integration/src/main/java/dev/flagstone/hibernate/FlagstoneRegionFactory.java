package dev.flagstone.hibernate;

import dev.flagstone.core.Stores;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.cfg.spi.DomainDataRegionBuildingContext;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.support.RegionNameQualifier;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Flagstone as Hibernate's second-level cache: {@code hibernate.cache.region.factory_class=flagstone}. Its settings are
 * those that begin with {@code hibernate.cache.flagstone.}.
 *
 * <p>A session that opens after a transaction's {@code commit()} has returned never gets that transaction's old data
 * from this cache, in any JVM, and no session gets uncommitted data from it.
 */
@SuppressWarnings("serial") // Every Hibernate service is Serializable, and none is serialized.
public final class FlagstoneRegionFactory implements RegionFactory {
    static final String SHORT_NAME = "flagstone";

    private final Rules rules;
    private final LongSupplier clock;

    /** One service registry, and so one region factory, may serve several session factories. */
    private final Map<SessionFactoryImplementor, SecondLevel> caches = new ConcurrentHashMap<>();

    private volatile @Nullable String regionPrefix;

    public FlagstoneRegionFactory() {
        this(new Rules());
    }

    FlagstoneRegionFactory(Rules rules) {
        this(rules, Stores.SYSTEM_CLOCK);
    }

    FlagstoneRegionFactory(Rules rules, LongSupplier clock) {
        this.rules = rules;
        this.clock = clock;
    }

    SecondLevel open(SessionFactoryImplementor factory) {
        Statements.checkInstalled(factory);
        SecondLevel cache = new SecondLevel(this, factory, rules, clock);
        caches.put(factory, cache);
        return cache;
    }

    void close(SessionFactoryImplementor factory) {
        SecondLevel cache = caches.remove(factory);
        if (cache != null) {
            cache.close();
        }
    }

    private SecondLevel cacheOf(SessionFactoryImplementor factory) {
        SecondLevel cache = caches.get(factory);
        if (cache == null) {
            throw notInstalled();
        }
        return cache;
    }

    static CacheException notInstalled() {
        return new CacheException("Flagstone cannot see Hibernate's writes, so it would serve old rows. Hibernate must "
                + "find the files in META-INF/services of flagstone-hibernate (a shaded jar must merge them), and no "
                + "other library may replace its JdbcServices, MutationExecutorService or CacheImplementor.");
    }

    @Override
    public void start(SessionFactoryOptions options, Map<String, Object> settings) {
        if (caches.isEmpty()) {
            throw notInstalled();
        }
        regionPrefix = options.getCacheRegionPrefix();
    }

    @Override
    public void stop() {
        List.copyOf(caches.keySet()).forEach(this::close);
    }

    @Override
    public DomainDataRegion buildDomainDataRegion(
            DomainDataRegionConfig config, DomainDataRegionBuildingContext context) {
        return cacheOf(context.getSessionFactory()).region(config);
    }

    @Override
    public QueryResultsRegion buildQueryResultsRegion(String name, SessionFactoryImplementor factory) {
        return new QueryRegion(cacheOf(factory), name);
    }

    @Override
    public TimestampsRegion buildTimestampsRegion(String name, SessionFactoryImplementor factory) {
        return cacheOf(factory).timestamps;
    }

    @Override
    public CacheTransactionSynchronization createTransactionContext(SharedSessionContractImplementor session) {
        return new Work(Caching.of(session), session);
    }

    @Override
    public AccessType getDefaultAccessType() {
        return AccessType.READ_WRITE;
    }

    /** A fill finds out for itself whether it is needed. */
    @Override
    public boolean isMinimalPutsEnabledByDefault() {
        return false;
    }

    @Override
    public String qualify(String regionName) {
        return RegionNameQualifier.INSTANCE.qualify(regionPrefix, regionName);
    }

    /** Nothing here depends on it. */
    @Override
    public long nextTimestamp() {
        return System.currentTimeMillis();
    }
}
