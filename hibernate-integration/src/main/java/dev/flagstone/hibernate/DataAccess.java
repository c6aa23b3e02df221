package dev.flagstone.hibernate;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Hibernate's calls on one role. They are the same for every access type, and no write puts anything. */
abstract class DataAccess implements CachedDomainDataAccess {
    private static final SoftLock LOCK = new SoftLock() {};

    final SecondLevel cache;

    private final DomainDataRegion region;
    private final AccessType accessType;
    private final Once<Role> role;

    private DataAccess(SecondLevel cache, DomainDataRegion region, AccessType accessType, Supplier<Role> binding) {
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
        return !cache.impact().tenants.seesAll(session) && Work.of(session).fill((CacheKey) key, value);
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
        Work.of(session).change(changes -> changes.add(role().record));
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
            evicted.add(role().record);
        } else {
            evicted.add((CacheKey) key);
        }
        cache.evict(evicted);
    }

    @Override
    public final void evictAll() {
        cache.clear(List.of(role()));
    }

    static final class OfEntity extends DataAccess implements EntityDataAccess {
        OfEntity(SecondLevel cache, DomainDataRegion region, AccessType accessType, Supplier<Role> binding) {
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

    static final class OfNaturalId extends DataAccess implements NaturalIdDataAccess {
        private final String entity;

        OfNaturalId(
                SecondLevel cache,
                DomainDataRegion region,
                AccessType accessType,
                Supplier<Role> binding,
                String entity) {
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

    static final class OfCollection extends DataAccess implements CollectionDataAccess {
        private final String name;

        OfCollection(
                SecondLevel cache,
                DomainDataRegion region,
                AccessType accessType,
                Supplier<Role> binding,
                String name) {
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
}
