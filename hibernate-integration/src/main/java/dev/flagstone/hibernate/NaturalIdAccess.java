package dev.flagstone.hibernate;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Hibernate's calls on the natural ids of one hierarchy. */
final class NaturalIdAccess extends DataAccess implements NaturalIdDataAccess {
    private final String entity;

    NaturalIdAccess(
            SecondLevel cache, DomainDataRegion region, AccessType accessType, Supplier<Role> binding, String entity) {
        super(cache, region, accessType, binding);
        this.entity = entity;
    }

    /**
     * For each entity that it loads, even from this cache, Hibernate asks for the natural id only to learn whether
     * to put it. That is not worth a round trip: a fill finds out for itself, in a batch.
     */
    @Override
    public @Nullable Object get(@Nullable SharedSessionContractImplementor session, Object key) {
        return session != null && isKnownTo(session, (CacheKey) key) ? null : super.get(session, key);
    }

    @Override
    public boolean putFromLoad(SharedSessionContractImplementor session, Object key, Object value, Object version) {
        boolean followsHit = Work.of(session).lastHit != null && isKnownTo(session, (CacheKey) key);
        return !followsHit && super.putFromLoad(session, key, value, version);
    }

    private boolean isKnownTo(SharedSessionContractImplementor session, CacheKey key) {
        if (cache.servers.ledger.isLocal()) {
            return false;
        }
        PersistenceContext context = session.getPersistenceContextInternal();
        CacheKey hit = Work.of(session).lastHit;
        return !context.getLoadContexts().isLoadingFinished()
                || (hit != null
                        && hit.id != null
                        && hit.role.name.equals(entity)
                        && Objects.deepEquals(
                                key.id,
                                context.getNaturalIdResolutions()
                                        .findCachedNaturalIdById(hit.id, cache.entity(entity))));
    }

    @Override
    public Object generateCacheKey(Object values, EntityPersister root, SharedSessionContractImplementor session) {
        return role().key(values, session.getTenantIdentifier(), session);
    }

    @Override
    public @Nullable Object getNaturalIdValues(Object key) {
        return ((CacheKey) key).id;
    }

    /**
     * Only Hibernate evicts these, for rows that are gone: each after the commit that deleted it, which the release
     * of that commit can do in one trip.
     */
    @Override
    public void evict(Object key) {
        List<Transaction> open = cache.threads.current();
        if (!open.isEmpty() && open.get(open.size() - 1).hasWritten()) {
            open.get(open.size() - 1).changes().add((CacheKey) key);
        } else {
            WriteSet evicted = new WriteSet();
            evicted.add((CacheKey) key);
            cache.writers.invalidate(evicted);
        }
    }

    @Override
    public boolean insert(SharedSessionContractImplementor session, Object key, Object value) {
        // The natural id may be taken over from a row that this transaction has deleted.
        return update(session, key, value);
    }

    @Override
    public boolean afterInsert(SharedSessionContractImplementor session, Object key, Object value) {
        return false;
    }

    @Override
    public boolean update(SharedSessionContractImplementor session, Object key, Object value) {
        remove(session, key);
        return false;
    }

    @Override
    public boolean afterUpdate(SharedSessionContractImplementor session, Object key, Object value, SoftLock lock) {
        return false;
    }
}
