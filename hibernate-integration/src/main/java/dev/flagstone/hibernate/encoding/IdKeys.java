package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.SingularAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.hibernate.type.BasicType;
import org.hibernate.type.ComponentType;
import org.hibernate.type.EntityType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Makes keys from ids, natural ids and the keys of collections, by taking them apart into their columns. Hibernate's own
 * way of doing that needs a session, which the makers of most keys do not pass.
 */
final class IdKeys {
    /** Adds the columns of one value. */
    interface Part {
        void add(@Nullable Object value, List<@Nullable Object> columns);
    }

    private final SessionFactoryImplementor factory;

    IdKeys(SessionFactoryImplementor factory) {
        this.factory = factory;
    }

    /** @throws CodecException if the type has no canonical form */
    Keys of(Type type, ModelPart mapping) {
        return keys(part(type), List.of(mapping));
    }

    /** Hibernate passes a natural id as an array, as a map by attribute, or, if it is simple, as it is. */
    Keys ofNaturalId(EntityPersister entity) {
        List<SingularAttributeMapping> attributes = entity.getNaturalIdMapping().getNaturalIdAttributes();
        List<String> names = attributes.stream()
                .map(SingularAttributeMapping::getAttributeName)
                .toList();
        Part[] parts = attributes.stream()
                .map(attribute -> part(entity.getPropertyTypes()[attribute.getStateArrayPosition()]))
                .toArray(Part[]::new);
        return keys(
                (@Nullable Object value, List<@Nullable Object> columns) -> {
                    for (int i = 0; i < parts.length; i++) {
                        if (value instanceof Object[] values && values.length == parts.length) {
                            parts[i].add(values[i], columns);
                        } else if (value instanceof Map<?, ?> values && values.containsKey(names.get(i))) {
                            parts[i].add(values.get(names.get(i)), columns);
                        } else if (parts.length == 1 || value == null) {
                            parts[i].add(value, columns);
                        } else {
                            throw new CodecException("it needs a value for each of " + names + ".");
                        }
                    }
                },
                attributes);
    }

    /** Columns go by their names, so that a deployment that renames an attribute still invalidates the other's rows. */
    private static Keys keys(Part part, List<? extends ModelPart> mappings) {
        List<String> names = new ArrayList<>();
        for (ModelPart mapping : mappings) {
            mapping.forEachSelectable(
                    (index, column) -> names.add(column.getSelectionExpression().toLowerCase(Locale.ROOT)));
        }
        int[] order = IntStream.range(0, names.size())
                .boxed()
                .sorted(Comparator.comparing(names::get))
                .mapToInt(Integer::intValue)
                .toArray();
        return (id, tenant, session) -> {
            List<@Nullable Object> columns = new ArrayList<>(order.length);
            part.add(id, columns);
            return KeyText.of(
                    order.length > 1 && order.length == columns.size() ? reordered(columns, order) : columns, tenant);
        };
    }

    private static List<@Nullable Object> reordered(List<@Nullable Object> columns, int[] order) {
        List<@Nullable Object> sorted = new ArrayList<>(order.length);
        for (int index : order) {
            sorted.add(columns.get(index));
        }
        return sorted;
    }

    private Part part(Type type) {
        if (type instanceof BasicType<?> basic) {
            return new IdColumn(basic, factory);
        }
        if (type instanceof ComponentType component) {
            return composite(component);
        }
        if (type instanceof EntityType association) {
            return association(association);
        }
        throw IdColumn.noCanonicalForm(type.getName());
    }

    private Part composite(ComponentType type) {
        Part[] parts = Arrays.stream(type.getSubtypes()).map(this::part).toArray(Part[]::new);
        return (@Nullable Object value, List<@Nullable Object> columns) -> {
            for (int i = 0; i < parts.length; i++) {
                parts[i].add(value == null ? null : type.getPropertyValue(value, i), columns);
            }
        };
    }

    /** The value is an entity, a proxy, or, in an id class or a snapshot from the database, the foreign key itself. */
    @SuppressWarnings("removal") // Nothing else gives the type of a property path.
    private Part association(EntityType type) {
        EntityPersister target = factory.getMappingMetamodel().getEntityDescriptor(type.getAssociatedEntityName());
        String property = type.isReferenceToIdentifierProperty() ? null : type.getRHSUniqueKeyPropertyName();
        Part foreignKey = part(property == null ? target.getIdentifierType() : target.getPropertyType(property));
        return (@Nullable Object value, List<@Nullable Object> columns) -> {
            LazyInitializer proxy = HibernateProxy.extractLazyInitializer(value);
            if (value == null || (proxy == null && !target.isInstance(value))) {
                foreignKey.add(value, columns);
                return;
            }
            Object referenced;
            if (property != null) {
                referenced = target.getPropertyValue(proxy == null ? value : proxy.getImplementation(), property);
            } else {
                referenced = proxy == null
                        ? target.getIdentifierMapping().getIdentifier(value)
                        : proxy.getInternalIdentifier();
            }
            if (referenced == null) {
                throw new CodecException("it refers to a " + target.getEntityName() + " that is not saved.");
            }
            foreignKey.add(referenced, columns);
        };
    }
}
