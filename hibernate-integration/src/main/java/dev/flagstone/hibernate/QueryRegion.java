package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.cache.spi.QueryResultsCache;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** A region of query results. It stands in for Hibernate's query cache, which would ask for each table in turn. */
final class QueryRegion extends RegionOfRoles implements QueryResultsRegion {
    final QueryResultsCache results = new Results();

    private final Once<Role> role;

    QueryRegion(SecondLevel cache, String name) {
        super(cache, name);
        this.role = new Once<>(
                () -> roleMaker.make(name + "@queries", cache.encodings().queries()));
    }

    @Override
    List<Role> roles() {
        return List.of(role.get());
    }

    @Override
    boolean isCurrent(Item value, Role role, long roleVersion) {
        return role.isValue(value, cache.servers.rules) && roleVersion <= Records.stamp(value);
    }

    /** A result cannot be checked without its tables, so none is found this way. */
    @Override
    public @Nullable Object getFromCache(Object key, SharedSessionContractImplementor session) {
        return null;
    }

    @Override
    public void putIntoCache(Object key, Object value, SharedSessionContractImplementor session) {}

    private final class Results implements QueryResultsCache {
        @Override
        public QueryResultsRegion getRegion() {
            return QueryRegion.this;
        }

        @Override
        public boolean put(QueryKey query, List<?> result, SharedSessionContractImplementor session) {
            session.getEventListenerManager().cachePutStart();
            try {
                Work work = Work.of(session);
                // The next hit on this result may look for its entities.
                work.sendFills();
                return work.fillResult(key(query, session), result);
            } finally {
                session.getEventListenerManager().cachePutEnd();
            }
        }

        @Override
        public @Nullable List<?> get(QueryKey query, Set<String> spaces, SharedSessionContractImplementor session) {
            return find(query, spaces, session);
        }

        @Override
        public @Nullable List<?> get(QueryKey query, String[] spaces, SharedSessionContractImplementor session) {
            return find(query, Arrays.asList(spaces), session);
        }

        private @Nullable List<?> find(
                QueryKey query, @Nullable Collection<String> spaces, SharedSessionContractImplementor session) {
            Object result = null;
            session.getEventListenerManager().cacheGetStart();
            try {
                Work work = Work.of(session);
                CacheKey key = key(query, session);
                result = cache.lookups.getResult(key, cache.tables.readBy(spaces), work);
                work.lastHit = result != null ? key : null;
                return (List<?>) result;
            } finally {
                session.getEventListenerManager().cacheGetEnd(result != null);
            }
        }

        private CacheKey key(QueryKey query, SharedSessionContractImplementor session) {
            return role.get().key(query, session.getTenantIdentifier(), session);
        }
    }
}
