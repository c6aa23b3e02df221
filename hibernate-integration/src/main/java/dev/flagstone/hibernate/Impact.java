package dev.flagstone.hibernate;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.model.MutationOperationGroup;
import org.hibernate.sql.model.MutationType;
import org.jspecify.annotations.Nullable;

/**
 * Works out which records a statement changes. Where it cannot tell the entry, it takes the whole role. It goes by
 * tables, so it also finds what Hibernate leaves to the application: the other side of an association, and a second
 * entity on the same table. Thread-safe.
 */
final class Impact {
    /** A cached role, and the tables that its own state lies in. */
    private record Cached(Role role, Set<String> tables, Object owner) {}

    /** What the rows of one entity or collection bear on, besides themselves. */
    private record Reach(List<String> spaces, List<Role> cleared, List<Membership> memberships) {}

    final Tenants tenants;

    private final Tables tables;
    private final List<Cached> cached = new ArrayList<>();
    private final List<Membership> memberships = new ArrayList<>();
    private final Map<String, Role> entities = new HashMap<>();
    private final Map<String, Role> naturalIds = new HashMap<>();
    private final Map<String, Role> collections = new HashMap<>();
    private final Map<String, Set<Role>> rolesByTable = new HashMap<>();
    private final Map<String, Set<String>> hierarchies = new HashMap<>();
    private final Set<String> mappedTables = new HashSet<>();
    private final Map<Object, Reach> reaches = new ConcurrentHashMap<>();

    Impact(SessionFactoryImplementor factory, List<DomainRegion> regions, Tables tables) {
        this.tables = tables;
        this.tenants = new Tenants(factory);
        MappingMetamodel model = factory.getMappingMetamodel();
        model.forEachEntityDescriptor(entity -> hierarchies
                .computeIfAbsent(entity.getRootEntityName(), root -> new HashSet<>())
                .addAll(names(Stream.concat(
                        Stream.of(entity.getPropertySpaces()), Stream.of(entity.getSynchronizedQuerySpaces())))));
        hierarchies.values().forEach(mappedTables::addAll);
        model.forEachCollectionDescriptor(role -> mappedTables.addAll(tablesOf(role)));

        for (DomainRegion region : regions) {
            region.entities.forEach((name, access) -> entities.put(name, access.role()));
            region.naturalIds.forEach((name, access) -> naturalIds.put(name, access.role()));
            region.collections.forEach((name, access) -> collections.put(name, access.role()));
        }
        for (Map<String, Role> roles : List.of(entities, naturalIds)) {
            roles.forEach((name, role) -> {
                EntityPersister root = model.getEntityDescriptor(name);
                cached.add(new Cached(role, hierarchies.getOrDefault(name, Set.of()), root));
                tenants.add(role, root);
            });
        }
        collections.forEach((name, role) -> {
            CollectionPersister collection = model.getCollectionDescriptor(name);
            cached.add(new Cached(role, tablesOf(collection), collection));
            tenants.add(role, collection.getOwnerEntityPersister());
            Membership membership = Membership.of(collection, role);
            if (membership != null) {
                memberships.add(membership);
                dependsOn(role, hierarchies.getOrDefault(membership.elementRoot(), Set.of()));
            }
        });
        cached.forEach(each -> dependsOn(each.role, each.tables));
    }

    /** Where the elements have a table for each class, Hibernate names the text of their union. */
    private Set<String> tablesOf(CollectionPersister collection) {
        String[] spaces = collection.getCollectionSpaces();
        return spaces[0].startsWith("(")
                        && collection.getAttributeMapping().getElementDescriptor()
                                instanceof EntityValuedModelPart element
                ? hierarchies.getOrDefault(
                        element.getEntityMappingType().getRootEntityDescriptor().getEntityName(), Set.of())
                : names(Stream.of(spaces));
    }

    private void dependsOn(Role role, Set<String> names) {
        names.forEach(table ->
                rolesByTable.computeIfAbsent(table, unused -> new HashSet<>()).add(role));
    }

    private static Set<String> names(Stream<String> spaces) {
        return spaces.map(Tables::nameOf).collect(toSet());
    }

    Set<String> mappedTables() {
        return mappedTables;
    }

    void ofEverything(WriteSet changes) {
        tables.written(mappedTables, changes);
        cached.forEach(each -> changes.add(each.role.record));
    }

    /** A native statement that names no table may have changed any. */
    void ofTables(@Nullable Collection<String> spaces, WriteSet changes) {
        if (spaces == null || spaces.isEmpty()) {
            ofEverything(changes);
            return;
        }
        tables.written(spaces, changes);
        for (String space : spaces) {
            rolesByTable.getOrDefault(Tables.nameOf(space), Set.of()).forEach(role -> changes.add(role.record));
        }
    }

    void ofEntry(CacheKey key, SharedSessionContractImplementor session, WriteSet changes) {
        if (tenants.mayHaveOtherCopies(key.role, session)) {
            changes.add(key.role.record);
        } else {
            changes.add(key);
        }
    }

    private void ofId(Role role, @Nullable Object id, SharedSessionContractImplementor session, WriteSet changes) {
        if (id == null) {
            changes.add(role.record);
        } else {
            ofEntry(role.key(id, session.getTenantIdentifier(), session), session, changes);
        }
    }

    /** The subject is what Hibernate passes with a row: most often the entity, or for a collection its key or element. */
    void ofRow(
            MutationOperationGroup group,
            @Nullable Object subject,
            SharedSessionContractImplementor session,
            WriteSet changes) {
        Object target = group.getMutationTarget().getTargetPart();
        MutationType type = group.getMutationType();
        Work work = Work.of(session);
        // Within a transaction, a stateful session reports its own natural ids and collections.
        boolean isReported = session.isEventSource() && work.isInTransaction();
        Reach reach = reaches.computeIfAbsent(target, this::reachOf);
        tables.written(reach.spaces, changes);
        reach.cleared.forEach(role -> changes.add(role.record));
        if (target instanceof PluralAttributeMapping attribute) {
            Role role = collections.get(attribute.getCollectionDescriptor().getRole());
            if (role != null && !isReported) {
                // A stateless session removes a collection, by its key, before it writes it again.
                if (!session.isEventSource() && type == MutationType.DELETE) {
                    ofId(role, subject, session, changes);
                } else if (!work.isInTransaction()) {
                    changes.add(role.record);
                }
            }
            return;
        }

        EntityPersister persister = ((EntityMappingType) target).getEntityPersister();
        Object entity = subject != null && persister.isInstance(subject) ? subject : null;
        CacheKey locked = work.locked;
        work.locked = null;
        Role role = entities.get(persister.getRootEntityName());
        if (role != null) {
            Object id = entity == null ? null : persister.getIdentifier(entity, session);
            if (type != MutationType.INSERT && id == null && locked != null && locked.role == role) {
                ofEntry(locked, session, changes);
            } else if (type != MutationType.INSERT) {
                ofId(role, id, session, changes);
            }
        }
        Role naturalId = naturalIds.get(persister.getRootEntityName());
        if (naturalId != null && !isReported && type != MutationType.INSERT) {
            if (type == MutationType.DELETE || persister.getNaturalIdMapping().isMutable()) {
                changes.add(naturalId.record);
            }
        }
        for (Membership membership : reach.memberships) {
            for (Object owner : membership.ownersChangedBy(type, persister, entity, session)) {
                ofId(membership.role, owner, session, changes);
            }
        }
    }

    private Reach reachOf(Object target) {
        if (target instanceof PluralAttributeMapping attribute) {
            CollectionPersister collection = attribute.getCollectionDescriptor();
            List<String> spaces = List.copyOf(tablesOf(collection));
            Stream<Cached> others = sharingTables(spaces).filter(other -> other.owner != collection);
            if (collection.isOneToMany()) {
                others = others.filter(other -> Membership.showsKeyOf(collection, other.owner));
            }
            return new Reach(spaces, others.map(Cached::role).toList(), List.of());
        }
        EntityPersister entity = ((EntityMappingType) target).getEntityPersister();
        String root = entity.getRootEntityName();
        List<String> spaces = Arrays.asList(entity.getPropertySpaces());
        List<Membership> ofThis = memberships.stream()
                .filter(each -> each.elementRoot().equals(root))
                .toList();
        Set<Role> cleared = new HashSet<>();
        names(spaces.stream()).forEach(table -> cleared.addAll(rolesByTable.getOrDefault(table, Set.of())));
        cleared.remove(entities.get(root));
        cleared.remove(naturalIds.get(root));
        ofThis.forEach(membership -> cleared.remove(membership.role));
        // An entity may write a collection's link table too, as a secondary table.
        sharingTables(spaces)
                .filter(other -> other.owner instanceof CollectionPersister collection && !collection.isOneToMany())
                .forEach(other -> cleared.add(other.role));
        return new Reach(spaces, List.copyOf(cleared), ofThis);
    }

    private Stream<Cached> sharingTables(List<String> spaces) {
        Set<String> written = names(spaces.stream());
        return cached.stream().filter(each -> !Collections.disjoint(each.tables, written));
    }
}
