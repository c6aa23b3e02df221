package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.metamodel.model.domain.NavigableRole;

/** A region of entities, natural ids and collections. */
final class DomainRegion extends RegionOfRoles implements DomainDataRegion {
    final Map<String, EntityAccess> entities = new HashMap<>();
    final Map<String, NaturalIdAccess> naturalIds = new HashMap<>();
    final Map<String, CollectionAccess> collections = new HashMap<>();

    DomainRegion(SecondLevel cache, DomainDataRegionConfig config) {
        super(cache, config.getRegionName());
        for (DomainDataCachingConfig entity : config.getEntityCaching()) {
            String name = entity.getNavigableRole().getFullPath();
            entities.put(
                    name,
                    new EntityAccess(
                            cache,
                            this,
                            entity.getAccessType(),
                            () -> roleMaker.make(name, cache.encodings().entity(cache.entity(name)))));
        }
        for (DomainDataCachingConfig naturalId : config.getNaturalIdCaching()) {
            String name = naturalId.getNavigableRole().getFullPath();
            naturalIds.put(
                    name,
                    new NaturalIdAccess(
                            cache,
                            this,
                            naturalId.getAccessType(),
                            () -> roleMaker.make(
                                    name + "@natural-id", cache.encodings().naturalId(cache.entity(name))),
                            name));
        }
        for (DomainDataCachingConfig collection : config.getCollectionCaching()) {
            String name = collection.getNavigableRole().getFullPath();
            collections.put(
                    name,
                    new CollectionAccess(
                            cache,
                            this,
                            collection.getAccessType(),
                            () -> roleMaker.make(name, cache.encodings().collection(cache.collection(name))),
                            name));
        }
    }

    @Override
    List<Role> roles() {
        return Stream.<Map<String, ? extends DataAccess>>of(entities, naturalIds, collections)
                .flatMap(accesses -> accesses.values().stream())
                .map(DataAccess::role)
                .toList();
    }

    @Override
    boolean isCurrent(Item value, Role role, long roleVersion) {
        return cache.lookups.holds(value, role, roleVersion);
    }

    @Override
    public EntityDataAccess getEntityDataAccess(NavigableRole role) {
        return find(entities, role);
    }

    @Override
    public NaturalIdDataAccess getNaturalIdDataAccess(NavigableRole role) {
        return find(naturalIds, role);
    }

    @Override
    public CollectionDataAccess getCollectionDataAccess(NavigableRole role) {
        return find(collections, role);
    }

    private <T> T find(Map<String, T> accesses, NavigableRole role) {
        T access = accesses.get(role.getFullPath());
        if (access == null) {
            throw new IllegalArgumentException(role.getFullPath() + " is not cached in the region " + getName());
        }
        return access;
    }
}
