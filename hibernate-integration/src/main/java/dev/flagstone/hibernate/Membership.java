package dev.flagstone.hibernate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.sql.model.MutationType;
import org.jspecify.annotations.Nullable;

/** How a cached collection of entities depends on the rows of its elements, which can change without it. */
final class Membership {
    /** An owner that is not known stands for all. */
    private static final List<@Nullable Object> ALL = Collections.singletonList(null);

    final Role role;

    private final CollectionPersister collection;
    private final EntityMappingType element;

    /** Whether columns of an element, other than the key, decide if it belongs or where it stands. */
    private final boolean isSelective;

    private final boolean elementSetsKey;
    private final boolean elementChangesKey;

    /** The element's reference to its owner, if the key is written from that and no other attribute. */
    private final @Nullable AttributeMapping reference;

    private Membership(CollectionPersister collection, EntityMappingType element, Role role) {
        PluralAttributeMapping attribute = collection.getAttributeMapping();
        this.role = role;
        this.collection = collection;
        this.element = element;
        this.isSelective = attribute.getOrderByFragment() != null
                || attribute.getManyToManyOrderByFragment() != null
                || attribute.hasWhereRestrictions()
                || element.hasWhereRestrictions()
                || (collection.hasIndex()
                        && (collection.isInverse()
                                || attribute.getIndexDescriptor() instanceof EntityValuedModelPart
                                || attribute.getIndexMetadata().getIndexPropertyName() != null));
        List<ModelPart> onKey = collection.isOneToMany() ? partsOnKey(collection, element) : List.of();
        this.elementSetsKey = collection.isOneToMany() && (collection.isInverse() || !onKey.isEmpty());
        List<ModelPart> updating = onKey.stream()
                .filter(part -> part instanceof AttributeMapping each
                        && each.getAttributeMetadata().isUpdatable())
                .toList();
        this.elementChangesKey = !updating.isEmpty();
        String mappedBy = collection.getMappedByProperty();
        AttributeMapping named = mappedBy == null || mappedBy.isEmpty() ? null : element.findAttributeMapping(mappedBy);
        this.reference = named instanceof EntityValuedModelPart
                        && collection.isOneToMany()
                        && isKeyedById(collection)
                        && named.getAttributeMetadata().isInsertable()
                        && updating.stream().allMatch(named::equals)
                ? named
                : null;
    }

    /** Returns null for a collection of values. */
    static @Nullable Membership of(CollectionPersister collection, Role role) {
        return collection.getAttributeMapping().getElementDescriptor() instanceof EntityValuedModelPart part
                ? new Membership(collection, part.getEntityMappingType(), role)
                : null;
    }

    /** A collection's key is its owner's id, unless it refers to another column. */
    static boolean isKeyedById(CollectionPersister collection) {
        return collection
                .getAttributeMapping()
                .getKeyDescriptor()
                .getTargetPart()
                .isEntityIdentifierMapping();
    }

    String elementRoot() {
        return element.getRootEntityDescriptor().getEntityName();
    }

    /** Returns whether the collection takes its elements from other owners without those knowing. */
    static boolean takesElements(CollectionPersister collection) {
        return collection.isOneToMany() && !collection.isInverse();
    }

    boolean takesElements() {
        return takesElements(collection);
    }

    /** Returns whether a statement on an element's row can change any owner's collection. */
    boolean dependsOn(Row row) {
        return row.persister.isTypeOrSuperType(element)
                && (row.type == MutationType.DELETE || (elementSetsKey && mayInsert(row)) || rearranges(row));
    }

    /** A stateless session's upsert is an update to Hibernate. */
    private static boolean mayInsert(Row row) {
        return row.type == MutationType.INSERT || (row.type == MutationType.UPDATE && !row.session.isEventSource());
    }

    private boolean rearranges(Row row) {
        return row.type == MutationType.UPDATE && (elementChangesKey || isSelective);
    }

    /** Returns whether the statement is known or feared to give the element another owner. */
    boolean moves(Row row) {
        return row.type == MutationType.UPDATE && (reference == null || row.mayChange(reference));
    }

    /** Returns the ids of the owners whose collection it changes, if it {@link #dependsOn} it. Null stands for all. */
    List<@Nullable Object> ownersChangedBy(Row row) {
        if (reference == null) {
            return ALL;
        }
        Object now = row.now(reference);
        Object before = row.type == MutationType.DELETE || rearranges(row) ? row.before(reference) : null;
        if (before == Row.UNKNOWN || now == Row.UNKNOWN) {
            return ALL;
        }
        List<@Nullable Object> owners = new ArrayList<>(2);
        if (row.type != MutationType.UPDATE || isSelective || before != now) {
            for (Object owner : new Object[] {before, now}) {
                if (owner != null) {
                    owners.add(collection
                            .getOwnerEntityPersister()
                            .getIdentifierMapping()
                            .getIdentifier(owner));
                }
            }
        }
        return Collections.unmodifiableList(owners);
    }

    /** Returns whether an entity or another collection shows the foreign key that a one-to-many collection writes. */
    static boolean showsKeyOf(CollectionPersister writer, Object other) {
        return other instanceof CollectionPersister collection
                ? !Collections.disjoint(keyColumns(writer), keyColumns(collection))
                : !writer.isInverse()
                        && !partsOnKey(writer, (EntityMappingType) other).isEmpty();
    }

    /** Returns the id and attributes of an entity, its subclasses included, that lie on a collection's key. */
    private static List<ModelPart> partsOnKey(CollectionPersister collection, EntityMappingType entity) {
        List<ModelPart> parts = new ArrayList<>(List.of(entity.getIdentifierMapping()));
        entity.getAttributeMappings().forEach(parts::add);
        entity.visitSubTypeAttributeMappings(parts::add);
        Set<String> key = keyColumns(collection);
        // Hibernate gives the element of a one-sided collection a virtual attribute, which is not cached.
        parts.removeIf(part -> part instanceof PluralAttributeMapping
                || (part instanceof AttributeMapping attribute
                        && attribute.getAttributeName().endsWith("Backref"))
                || Collections.disjoint(key, columns(part)));
        return parts;
    }

    private static Set<String> keyColumns(CollectionPersister collection) {
        return columns(collection.getAttributeMapping().getKeyDescriptor().getKeyPart());
    }

    private static Set<String> columns(ModelPart part) {
        Set<String> columns = new HashSet<>();
        part.forEachSelectable((position, column) -> columns.add(Tables.nameOf(column.getSelectionExpression())));
        return columns;
    }
}
