package dev.flagstone.hibernate;

import static java.util.stream.Collectors.toSet;

import dev.flagstone.engine.Ledger.Address;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.MappingMetamodel;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.NaturalIdMapping;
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
    private record Reach(List<String> spaces, List<Role> cleared, List<Membership> memberships, Set<String> cascades) {}

    final Tenants tenants;

    private final Tables tables;
    private final Cascades cascades;
    private final List<Cached> cached = new ArrayList<>();
    private final List<Membership> memberships = new ArrayList<>();
    private final Map<String, Role> entities = new HashMap<>();
    private final Map<String, Role> naturalIds = new HashMap<>();
    private final Map<String, Role> collections = new HashMap<>();
    private final Map<String, Set<Role>> rolesByTable = new HashMap<>();
    private final Map<String, Set<String>> hierarchies = new HashMap<>();
    private final Set<String> mappedTables = new HashSet<>();
    private final Map<Object, Reach> reaches = new ConcurrentHashMap<>();

    Impact(SessionFactoryImplementor factory, List<DomainRegion> regions, Tables tables, Cascades cascades) {
        this.tables = tables;
        this.cascades = cascades;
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
        cached.forEach(each -> changes.clear(each.role));
    }

    /** A native statement that names no table may have changed any. */
    void ofTables(@Nullable Collection<String> spaces, boolean mayDelete, WriteSet changes) {
        if (spaces == null || spaces.isEmpty()) {
            ofEverything(changes);
            return;
        }
        Set<String> names = names(spaces.stream());
        ofAnyRows(names, changes);
        if (mayDelete) {
            ofAnyRows(cascades.from(names, Set.of()), changes);
        }
    }

    private void ofAnyRows(Set<String> names, WriteSet changes) {
        if (!names.isEmpty()) {
            tables.written(names, changes);
            names.forEach(name -> rolesByTable.getOrDefault(name, Set.of()).forEach(changes::clear));
        }
    }

    void ofEntry(CacheKey key, SharedSessionContractImplementor session, WriteSet changes) {
        if (tenants.mayHaveOtherCopies(key.role, session)) {
            changes.clear(key.role);
        } else {
            changes.add(key);
        }
    }

    private void ofId(Role role, @Nullable Object id, SharedSessionContractImplementor session, WriteSet changes) {
        if (id == null) {
            changes.clear(role);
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
        Reach reach = reaches.computeIfAbsent(target, this::reachOf);
        tables.written(reach.spaces, changes);
        reach.cleared.forEach(changes::clear);
        if (target instanceof PluralAttributeMapping attribute) {
            ofCollectionRow(attribute.getCollectionDescriptor(), type, subject, session, changes);
            return;
        }
        boolean isReported = session.isEventSource() && Work.of(session).isInTransaction();
        Row row = new Row(type, ((EntityMappingType) target).getEntityPersister(), subject, session, isReported);
        ofEntity(row, changes);
        ofNaturalId(row, changes);
        reach.memberships.forEach(membership -> ofElement(row, membership, changes));
        if (type == MutationType.DELETE) {
            ofAnyRows(reach.cascades, changes);
        }
    }

    private void ofCollectionRow(
            CollectionPersister collection,
            MutationType type,
            @Nullable Object subject,
            SharedSessionContractImplementor session,
            WriteSet changes) {
        Role role = collections.get(collection.getRole());
        if (role == null) {
            return;
        }
        // Within a transaction, a stateful session reports the collection itself.
        if (!session.isEventSource() && type == MutationType.DELETE) {
            // A stateless one removes it, by its key, before it writes it again.
            ofId(role, subject, session, changes);
        } else if (!Work.of(session).isInTransaction()) {
            changes.clear(role);
        } else if (type == MutationType.INSERT
                && Membership.takesElements(collection)
                && !changes.hasInserted(subject instanceof Map.Entry<?, ?> entry ? entry.getValue() : subject)) {
            changes.clear(role);
        }
    }

    private void ofEntity(Row row, WriteSet changes) {
        Work work = Work.of(row.session);
        CacheKey locked = work.locked;
        work.locked = null;
        Role role = entities.get(row.persister.getRootEntityName());
        if (role == null || row.type == MutationType.INSERT) {
            return;
        }
        if (row.id == null && locked != null && locked.role == role) {
            ofEntry(locked, row.session, changes);
        } else {
            ofId(role, row.id, row.session, changes);
        }
    }

    private void ofNaturalId(Row row, WriteSet changes) {
        Role role = naturalIds.get(row.persister.getRootEntityName());
        if (role == null || row.type == MutationType.INSERT) {
            return;
        }
        NaturalIdMapping naturalId = row.persister.getNaturalIdMapping();
        if (!row.isReported && (row.type == MutationType.DELETE || naturalId.isMutable())) {
            changes.clear(role);
        } else if (naturalId.isMutable()) {
            follow(row, role, naturalId.getNaturalIdAttributes().stream().anyMatch(row::mayChange), changes);
        }
    }

    private void ofElement(Row row, Membership membership, WriteSet changes) {
        if (row.type == MutationType.INSERT && row.entity != null && membership.takesElements()) {
            changes.insert(row.entity);
        }
        if (membership.dependsOn(row)) {
            membership.ownersChangedBy(row).forEach(owner -> ofId(membership.role, owner, row.session, changes));
            if (row.type != MutationType.INSERT && row.isReported) {
                follow(row, membership.role, membership.moves(row), changes);
            }
        }
    }

    /** The entries were chosen by the state that the session has loaded, which another may have changed since. */
    private void follow(Row row, Role role, boolean moves, WriteSet changes) {
        if (row.id != null) {
            Address trail = role.trail(hash(row.id, entities.get(row.persister.getRootEntityName())));
            changes.presume(trail, new Moves.Premise(role, Work.of(row.session).sinceOpened()));
            if (moves) {
                changes.move(trail, role);
            }
        }
    }

    /** Returns a hash that is the same in every JVM. */
    private static int hash(Object id, @Nullable Role entity) {
        if (id instanceof Number || id instanceof UUID || id instanceof String) {
            return id.toString().toLowerCase(Locale.ROOT).hashCode();
        }
        return entity == null ? 0 : Arrays.hashCode(entity.key(id, null, null).bytes);
    }

    private Reach reachOf(Object target) {
        if (target instanceof PluralAttributeMapping attribute) {
            CollectionPersister collection = attribute.getCollectionDescriptor();
            List<String> spaces = List.copyOf(tablesOf(collection));
            Stream<Cached> others = sharingTables(spaces).filter(other -> other.owner != collection);
            if (collection.isOneToMany()) {
                others = others.filter(other -> Membership.showsKeyOf(collection, other.owner));
            }
            return new Reach(spaces, others.map(Cached::role).toList(), List.of(), Set.of());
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
        return new Reach(
                spaces,
                List.copyOf(cleared),
                ofThis,
                cascades.from(names(spaces.stream()), hierarchies.getOrDefault(root, Set.of())));
    }

    private Stream<Cached> sharingTables(List<String> spaces) {
        Set<String> written = names(spaces.stream());
        return cached.stream().filter(each -> !Collections.disjoint(each.tables, written));
    }
}
