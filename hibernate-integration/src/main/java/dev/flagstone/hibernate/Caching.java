package dev.flagstone.hibernate;

import java.util.List;
import java.util.Set;
import org.hibernate.SessionFactory;
import org.hibernate.SessionFactoryObserver;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.internal.EnabledCaching;
import org.hibernate.cache.spi.QueryResultsCache;
import org.hibernate.cache.spi.TimestampsCache;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Hibernate's own cache service, with Flagstone's query cache in place of its own. */
@SuppressWarnings("serial") // Every Hibernate service is Serializable, and none is serialized.
final class Caching extends EnabledCaching {
    final SecondLevel cache;

    Caching(SessionFactoryImplementor factory, SecondLevel cache) {
        super(factory);
        this.cache = cache;
    }

    static SecondLevel of(SharedSessionContractImplementor session) {
        return ((Caching) session.getFactory().getCache()).cache;
    }

    /** The observer is added only now, so that it follows the one that makes the schema. */
    @Override
    public void prime(Set<DomainDataRegionConfig> regions) {
        super.prime(regions);
        getSessionFactory().addObserver(new SessionFactoryObserver() {
            @Override
            public void sessionFactoryCreated(SessionFactory factory) {
                QueryResultsCache queries = getDefaultQueryResultsCache();
                cache.start(queries == null ? List.of() : ((QueryRegion) queries.getRegion()).roles());
            }
        });
    }

    @Override
    public TimestampsCache getTimestampsCache() {
        return cache.timestamps;
    }

    @Override
    public @Nullable QueryResultsCache getDefaultQueryResultsCache() {
        return ours(super.getDefaultQueryResultsCache());
    }

    @Override
    public @Nullable QueryResultsCache getQueryResultsCache(@Nullable String region) {
        return ours(super.getQueryResultsCache(region));
    }

    @Override
    public @Nullable QueryResultsCache getQueryResultsCacheStrictly(@Nullable String region) {
        return ours(super.getQueryResultsCacheStrictly(region));
    }

    private static @Nullable QueryResultsCache ours(@Nullable QueryResultsCache hibernates) {
        return hibernates == null ? null : ((QueryRegion) hibernates.getRegion()).results;
    }

    @Override
    public void close() {
        super.close();
        cache.regionFactory.close(getSessionFactory());
    }
}
