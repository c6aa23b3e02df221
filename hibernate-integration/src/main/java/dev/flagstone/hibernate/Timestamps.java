package dev.flagstone.hibernate;

import java.util.Arrays;
import java.util.Collection;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.TimestampsCache;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.stat.spi.StatisticsImplementor;
import org.jspecify.annotations.Nullable;

/** Hibernate's view of {@link Tables}. It takes reports of changes, and holds no times. */
final class Timestamps implements TimestampsCache, TimestampsRegion {
    private final SecondLevel cache;

    Timestamps(SecondLevel cache) {
        this.cache = cache;
    }

    @Override
    public void preInvalidate(String[] spaces, SharedSessionContractImplementor session) {
        Work.of(session).change(changes -> cache.tables.written(Arrays.asList(spaces), changes));
        count(spaces, session);
    }

    /** Hibernate calls this as a transaction ends, whose release does it. An application may call it at any time. */
    @Override
    public void invalidate(String[] spaces, SharedSessionContractImplementor session) {
        if (spaces.length > 0) {
            WriteSet changes = new WriteSet();
            cache.tables.written(Arrays.asList(spaces), changes);
            changes.commons.removeIf(cache.threads::haveWritten);
            cache.writers.invalidate(changes);
            count(spaces, session);
        }
    }

    private static void count(String[] spaces, SharedSessionContractImplementor session) {
        StatisticsImplementor statistics = session.getFactory().getStatistics();
        for (int i = 0; i < spaces.length && statistics.isStatisticsEnabled(); i++) {
            statistics.updateTimestampsCachePut();
        }
    }

    @Override
    public boolean isUpToDate(String[] spaces, Long timestamp, SharedSessionContractImplementor session) {
        return false;
    }

    @Override
    public boolean isUpToDate(Collection<String> spaces, Long timestamp, SharedSessionContractImplementor session) {
        return false;
    }

    /** Says "just changed", since Hibernate would take null for "never". */
    @Override
    public @Nullable Object getFromCache(Object space, SharedSessionContractImplementor session) {
        return Long.MAX_VALUE;
    }

    @Override
    public void putIntoCache(Object space, Object timestamp, SharedSessionContractImplementor session) {
        preInvalidate(new String[] {space.toString()}, session);
    }

    @Override
    public TimestampsRegion getRegion() {
        return this;
    }

    @Override
    public String getName() {
        return RegionFactory.DEFAULT_UPDATE_TIMESTAMPS_REGION_UNQUALIFIED_NAME;
    }

    @Override
    public RegionFactory getRegionFactory() {
        return cache.regionFactory;
    }

    /** To forget when a table changed is to take it as changed now. */
    @Override
    public void clear() {
        WriteSet changes = new WriteSet();
        cache.tables.written(cache.impact().mappedTables(), changes);
        cache.evict(changes);
    }

    @Override
    public void destroy() {}
}
