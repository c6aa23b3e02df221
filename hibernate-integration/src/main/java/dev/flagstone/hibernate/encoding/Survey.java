package dev.flagstone.hibernate.encoding;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.hibernate.Version;
import org.hibernate.annotations.SQLJoinTableRestriction;
import org.hibernate.annotations.SQLOrder;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.property.access.internal.PropertyAccessStrategyBackRefImpl;
import org.hibernate.type.AnyType;
import org.hibernate.type.BasicType;
import org.hibernate.type.CollectionType;
import org.hibernate.type.ComponentType;
import org.hibernate.type.CustomType;
import org.hibernate.type.EntityType;
import org.hibernate.type.StandardBasicTypes;
import org.hibernate.type.Type;
import org.hibernate.type.descriptor.converter.spi.JpaAttributeConverter;
import org.jspecify.annotations.Nullable;

/**
 * A walk through the part of a mapping that some state depends on. It notes all that gives the state its meaning, in an
 * order that is the same in every JVM, and gathers the constants and classes that the state may hold.
 */
@SuppressWarnings("removal") // Only the older types say how Hibernate takes state apart.
final class Survey {
    private final SessionFactoryImplementor factory;
    private final StringBuilder notes = new StringBuilder();
    private final List<Object> constants = new ArrayList<>(
            List.of(LazyPropertyInitializer.UNFETCHED_PROPERTY, PropertyAccessStrategyBackRefImpl.UNKNOWN));
    private final ValueClasses values = new ValueClasses(notes, constants);

    Survey(SessionFactoryImplementor factory) {
        this.factory = factory;
        var zone = factory.getSessionFactoryOptions().getJdbcTimeZone();
        note(Version.getVersionString(), zone == null ? null : zone.getID());
    }

    /** Returns an entity and its subclasses, by name. */
    static List<EntityPersister> hierarchy(EntityPersister root) {
        return new TreeSet<>(root.getSubclassEntityNames())
                .stream()
                        .map(name -> root.getFactory().getMappingMetamodel().getEntityDescriptor(name))
                        .toList();
    }

    static byte[] sha256(String text) {
        ByteBuffer bytes = ByteBuffer.allocate(Character.BYTES * text.length());
        bytes.asCharBuffer().put(text);
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes.array());
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256.", e);
        }
    }

    /** A query's key does not say which entities its rows are read as, so its results depend on all. */
    Survey everything() {
        List<EntityPersister> entities = new ArrayList<>();
        factory.getMappingMetamodel().forEachEntityDescriptor(entities::add);
        entities.sort(Comparator.comparing(EntityPersister::getEntityName));
        for (EntityPersister entity : entities) {
            entity(entity);
            note(entity.useShallowQueryCacheLayout(), entity.storeDiscriminatorInShallowQueryCacheLayout());
        }
        List<CollectionPersister> roles = new ArrayList<>();
        factory.getMappingMetamodel().forEachCollectionDescriptor(roles::add);
        roles.sort(Comparator.comparing(CollectionPersister::getRole));
        for (CollectionPersister role : roles) {
            collection(role);
            note(role.useShallowQueryCacheLayout());
        }
        // A native query may have columns of these, which cannot be told apart by their class.
        for (var type : List.of(StandardBasicTypes.DATE, StandardBasicTypes.TIME, StandardBasicTypes.TIMESTAMP)) {
            type(factory.getTypeConfiguration().getBasicTypeRegistry().resolve(type));
        }
        return this;
    }

    void entity(EntityPersister entity) {
        identity(entity);
        note(entity.getDiscriminatorSQLValue(), entity.isVersioned(), entity.isLazyPropertiesCacheable());
        note(Arrays.toString(entity.getPropertyLaziness()));
        if (entity.getDiscriminatorMapping() != null) {
            basic(entity.getDiscriminatorMapping().getJdbcMapping());
        }
        properties(entity.getPropertyNames(), entity.getPropertyTypes());
        entity.forEachAttributeMapping(this::attribute);
    }

    Survey naturalId(EntityPersister root) {
        identity(root);
        for (AttributeMapping attribute : root.getNaturalIdMapping().getNaturalIdAttributes()) {
            type(root.getPropertyTypes()[attribute.getStateArrayPosition()]);
            attribute(attribute);
        }
        return this;
    }

    Survey collection(CollectionPersister role) {
        PluralAttributeMapping mapping = role.getAttributeMapping();
        note(role.getRole(), role.getCollectionType().getClass().getName());
        note(
                Arrays.stream(role.getCollectionSpaces())
                        .map(Survey::table)
                        .sorted()
                        .toList(),
                mapping.getIndexMetadata().getListIndexBase());
        clauses(mapping.getPropertyAccess().getGetter().getMember() instanceof AnnotatedElement member ? member : null);
        for (Type type : Arrays.asList(
                role.getKeyType(), role.getIndexType(), role.getIdentifierType(), role.getElementType())) {
            type(type);
        }
        if (role.getElementType() instanceof EntityType element) {
            clauses(target(element).getMappedClass());
        }
        columns(mapping.getKeyDescriptor());
        columns(mapping.getIndexDescriptor());
        columns(mapping.getElementDescriptor());
        return this;
    }

    long fingerprint() {
        return ByteBuffer.wrap(sha256(notes.toString())).getLong();
    }

    Vocabulary vocabulary(UserObjects objects) {
        return new Vocabulary(constants, objects);
    }

    Set<Class<?>> classes() {
        return values.classes();
    }

    private void identity(EntityPersister entity) {
        note(entity.getEntityName(), entity.getMappedTableDetails().getTableName());
        values.allow(entity.getMappedClass());
        clauses(entity.getMappedClass());
        type(entity.getIdentifierType());
        columns(entity.getIdentifierMapping());
    }

    private void properties(String[] names, Type[] types) {
        note(Arrays.toString(names));
        for (Type type : types) {
            type(type);
        }
    }

    private void type(@Nullable Type type) {
        if (type instanceof BasicType<?> basic) {
            basic(basic);
        } else if (type instanceof ComponentType component) {
            note(component.getClass().getName(), component.getReturnedClass().getName());
            if (component.getClass() == ComponentType.class || component.isEmbedded()) {
                values.allow(component.getReturnedClass());
            } else {
                // A composite user type may cache its value whole.
                values.describe(component.getReturnedClass());
            }
            properties(component.getPropertyNames(), component.getSubtypes());
        } else if (type instanceof EntityType association) {
            note(
                    association.getAssociatedEntityName(),
                    association.getRHSUniqueKeyPropertyName(),
                    association.isOneToOne());
            type(target(association).getIdentifierType());
        } else if (type instanceof CollectionType collection) {
            note(collection.getRole());
            type(factory.getMappingMetamodel()
                    .getCollectionDescriptor(collection.getRole())
                    .getKeyType());
        } else if (type instanceof AnyType any) {
            values.allow(AnyType.ObjectTypeCacheEntry.class);
            properties(any.getPropertyNames(), any.getSubtypes());
        } else {
            note(type == null ? null : type.getClass().getName());
        }
    }

    private void basic(JdbcMapping type) {
        note(
                type.getJavaTypeDescriptor().getClass().getName(),
                type.getJdbcType().getDefaultSqlTypeCode());
        constants.add(type.getJavaTypeDescriptor());
        values.describe(type.getJavaTypeDescriptor().getJavaType());
        values.describe(type.getJdbcJavaType().getJavaType());
        if (type.getValueConverter() instanceof JpaAttributeConverter<?, ?> converter) {
            note(converter.getConverterJavaType().getJavaTypeClass().getName());
        }
        if (type instanceof BasicType<?> basic) {
            note(basic.isMutable());
        }
        if (type instanceof CustomType<?> custom) {
            note(custom.getUserType().getClass().getName());
            // What it disassembles a value to is most often the value's class, or one of these.
            Arrays.stream(custom.getUserType().getClass().getDeclaredClasses()).forEach(values::allow);
        }
    }

    private void attribute(AttributeMapping attribute) {
        note(attribute.getAttributeName());
        if (!attribute.isPluralAttributeMapping()) {
            columns(attribute);
        }
    }

    private void columns(@Nullable ModelPart part) {
        if (part == null) {
            return;
        }
        part.forEachSelectable((index, column) -> note(
                table(column.getContainingTableExpression()),
                column.getSelectionExpression(),
                column.getCustomReadExpression()));
        if (part instanceof EmbeddableValuedModelPart embedded) {
            EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
            if (type.isPolymorphic()) {
                Set<String> subtypes = new TreeSet<>();
                type.getConcreteEmbeddableTypes()
                        .forEach(subtype -> subtypes.add(String.valueOf(subtype.getDiscriminatorValue())));
                note(subtypes);
            }
            type.forEachAttributeMapping(this::attribute);
        }
    }

    /** The union of a hierarchy's tables lists its columns in another order on the node that makes the schema. */
    private static String table(String expression) {
        return expression.startsWith("(") ? "" : expression;
    }

    /** These choose and order rows, and Hibernate's model does not give them back. */
    private void clauses(@Nullable AnnotatedElement element) {
        Set<String> clauses = new TreeSet<>();
        for (Annotation annotation : element == null ? new Annotation[0] : element.getAnnotations()) {
            if (annotation instanceof SQLRestriction where) {
                clauses.add("where " + where.value());
            } else if (annotation instanceof SQLJoinTableRestriction where) {
                clauses.add("join where " + where.value());
            } else if (annotation instanceof SQLOrder order) {
                clauses.add("order " + order.value());
            } else if (annotation instanceof jakarta.persistence.OrderBy order) {
                clauses.add("order by " + order.value());
            }
        }
        note(clauses);
    }

    private EntityPersister target(EntityType association) {
        return factory.getMappingMetamodel().getEntityDescriptor(association.getAssociatedEntityName());
    }

    private void note(@Nullable Object... facts) {
        notes.append(Arrays.toString(facts)).append('\n');
    }
}
