package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SessionFactoryImplementor;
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
        void add(@Nullable Object value, KeyText key);
    }

    private final SessionFactoryImplementor factory;

    IdKeys(SessionFactoryImplementor factory) {
        this.factory = factory;
    }

    /** @throws CodecException if the type has no canonical form */
    Keys of(Type type) {
        return keys(part(type));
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
        return keys((value, key) -> {
            for (int i = 0; i < parts.length; i++) {
                if (value instanceof Object[] values && values.length == parts.length) {
                    parts[i].add(values[i], key);
                } else if (value instanceof Map<?, ?> values && values.containsKey(names.get(i))) {
                    parts[i].add(values.get(names.get(i)), key);
                } else if (parts.length == 1 || value == null) {
                    parts[i].add(value, key);
                } else {
                    throw new CodecException("it needs a value for each of " + names + ".");
                }
            }
        });
    }

    private static Keys keys(Part part) {
        return (id, tenant, session) -> {
            KeyText key = new KeyText();
            part.add(id, key);
            key.tenant(tenant);
            if (key.beginSpelling()) {
                part.add(id, key);
            }
            return key.toBytes();
        };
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
        return (value, key) -> {
            for (int i = 0; i < parts.length; i++) {
                parts[i].add(value == null ? null : type.getPropertyValue(value, i), key);
            }
        };
    }

    /** The value is an entity, a proxy, or, in an id class or a snapshot from the database, the foreign key itself. */
    @SuppressWarnings("removal") // Nothing else gives the type of a property path.
    private Part association(EntityType type) {
        EntityPersister target = factory.getMappingMetamodel().getEntityDescriptor(type.getAssociatedEntityName());
        String property = type.isReferenceToIdentifierProperty() ? null : type.getRHSUniqueKeyPropertyName();
        Part foreignKey = part(property == null ? target.getIdentifierType() : target.getPropertyType(property));
        return (value, key) -> {
            LazyInitializer proxy = HibernateProxy.extractLazyInitializer(value);
            if (value == null || (proxy == null && !target.isInstance(value))) {
                foreignKey.add(value, key);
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
            foreignKey.add(referenced, key);
        };
    }
}
