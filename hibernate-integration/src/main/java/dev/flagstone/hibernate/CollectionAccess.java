package dev.flagstone.hibernate;

import java.util.function.Supplier;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/** Hibernate's calls on one role of collections. */
final class CollectionAccess extends DataAccess implements CollectionDataAccess {
    private final String name;

    CollectionAccess(
            SecondLevel cache, DomainDataRegion region, AccessType accessType, Supplier<Role> binding, String name) {
        super(cache, region, accessType, binding);
        this.name = name;
    }

    @Override
    public Object generateCacheKey(
            Object id, CollectionPersister role, SessionFactoryImplementor factory, @Nullable String tenant) {
        return role().key(id, tenant, null);
    }

    @Override
    public @Nullable Object getCacheKeyId(Object key) {
        return ((CacheKey) key).id;
    }

    /** The application names the owner's id, which is not the key of every collection. */
    @Override
    public void evict(Object key) {
        if (Membership.isKeyedById(cache.collection(name))) {
            super.evict(key);
        } else {
            evictAll();
        }
    }
}
