package dev.flagstone.hibernate;

import java.util.function.Supplier;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Hibernate's calls on the entities of one hierarchy. */
final class EntityAccess extends DataAccess implements EntityDataAccess {
    EntityAccess(SecondLevel cache, DomainDataRegion region, AccessType accessType, Supplier<Role> binding) {
        super(cache, region, accessType, binding);
    }

    @Override
    public Object generateCacheKey(
            Object id, EntityPersister root, SessionFactoryImplementor factory, @Nullable String tenant) {
        return role().key(id, tenant, null);
    }

    @Override
    public @Nullable Object getCacheKeyId(Object key) {
        return ((CacheKey) key).id;
    }

    /** Hibernate also locks what it only reads. If it does write, {@link Statements} sees that. */
    @Override
    public SoftLock lockItem(SharedSessionContractImplementor session, Object key, Object version) {
        Work.of(session).locked = (CacheKey) key;
        return LOCK;
    }

    @Override
    public void unlockItem(SharedSessionContractImplementor session, Object key, SoftLock lock) {
        Work.of(session).locked = null;
    }

    @Override
    public boolean insert(SharedSessionContractImplementor session, Object key, Object value, Object version) {
        return insert(session, key);
    }

    @Override
    public boolean afterInsert(SharedSessionContractImplementor session, Object key, Object value, Object version) {
        return false;
    }

    @Override
    public boolean update(
            SharedSessionContractImplementor session, Object key, Object value, Object version, Object previous) {
        remove(session, key);
        return false;
    }

    @Override
    public boolean afterUpdate(
            SharedSessionContractImplementor session,
            Object key,
            Object value,
            Object version,
            Object previous,
            SoftLock lock) {
        return false;
    }
}
