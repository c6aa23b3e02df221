package dev.flagstone.hibernate;

import java.util.List;
import java.util.function.Supplier;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Hibernate's calls on one role. They are the same for every access type, and no write puts anything. */
abstract class DataAccess implements CachedDomainDataAccess {
    static final SoftLock LOCK = new SoftLock() {};

    final SecondLevel cache;

    private final DomainDataRegion region;
    private final AccessType accessType;
    private final Once<Role> role;

    DataAccess(SecondLevel cache, DomainDataRegion region, AccessType accessType, Supplier<Role> binding) {
        this.cache = cache;
        this.region = region;
        this.accessType = accessType;
        this.role = new Once<>(binding);
    }

    final Role role() {
        return role.get();
    }

    @Override
    public final DomainDataRegion getRegion() {
        return region;
    }

    @Override
    public final AccessType getAccessType() {
        return accessType;
    }

    @Override
    public @Nullable Object get(@Nullable SharedSessionContractImplementor session, Object key) {
        if (session != null && History.isReadBy(session)) {
            return null;
        }
        Work work = session == null ? null : Work.of(session);
        Object state = cache.lookups.get((CacheKey) key, work);
        if (work != null) {
            work.lastHit = state != null ? (CacheKey) key : null;
        }
        return state;
    }

    @Override
    public final boolean contains(Object key) {
        return cache.lookups.get((CacheKey) key, null) != null;
    }

    @Override
    public boolean putFromLoad(SharedSessionContractImplementor session, Object key, Object value, Object version) {
        return !cache.impact().tenants.seesAll(session)
                && !History.isReadBy(session)
                && Work.of(session).fill((CacheKey) key, value);
    }

    @Override
    public final boolean putFromLoad(
            SharedSessionContractImplementor session, Object key, Object value, Object version, boolean minimal) {
        return putFromLoad(session, key, value, version);
    }

    @Override
    public SoftLock lockItem(SharedSessionContractImplementor session, Object key, Object version) {
        remove(session, key);
        return LOCK;
    }

    @Override
    public void unlockItem(SharedSessionContractImplementor session, Object key, SoftLock lock) {}

    @Override
    public final void remove(SharedSessionContractImplementor session, Object key) {
        Work work = Work.of(session);
        work.locked = null;
        work.change(changes -> cache.impact().ofEntry((CacheKey) key, session, changes));
    }

    final boolean insert(SharedSessionContractImplementor session, Object key) {
        // Only a row that was deleted behind Hibernate's back can have left an entry, which is not worth a whole role.
        Work.of(session).change(changes -> {
            if (!changes.isFull()) {
                changes.add((CacheKey) key);
            }
        });
        return false;
    }

    @Override
    public final void removeAll(SharedSessionContractImplementor session) {
        Work.of(session).change(changes -> changes.clear(role()));
    }

    @Override
    public final SoftLock lockRegion() {
        return LOCK;
    }

    @Override
    public final void unlockRegion(SoftLock lock) {
        // Most often a transaction has changed the role, and is about to release it.
        if (!cache.threads.haveWritten(role().record)) {
            evictAll();
        }
    }

    /** Hibernate names no tenant when it evicts for the application. */
    @Override
    public void evict(Object key) {
        WriteSet evicted = new WriteSet();
        if (cache.impact().tenants.exist) {
            evicted.clear(role());
        } else {
            evicted.add((CacheKey) key);
        }
        cache.evict(evicted);
    }

    @Override
    public final void evictAll() {
        cache.clear(List.of(role()));
    }
}
