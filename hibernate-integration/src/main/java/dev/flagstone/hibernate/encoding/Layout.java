package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.cache.spi.entry.CacheEntry;
import org.hibernate.cache.spi.entry.CollectionCacheEntry;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.results.jdbc.internal.CachedJdbcValuesMetadata;
import org.hibernate.type.ComponentType;
import org.hibernate.type.EntityType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** The order of the values in one kind of state. Structured entries have the same bytes as others. */
interface Layout {
    void write(Object state, StateWriter out);

    Object read(StateReader in);

    /** The number of the subclass, the version, and a value for each property. */
    final class Entity implements Layout {
        private final EntityPersister[] subclasses;
        private final int[] widths;
        private final Map<String, Integer> numbers = new HashMap<>();

        Entity(List<EntityPersister> hierarchy) {
            subclasses = hierarchy.toArray(EntityPersister[]::new);
            widths = hierarchy.stream()
                    .mapToInt(entity -> entity.getPropertyTypes().length)
                    .toArray();
            hierarchy.forEach(entity -> numbers.put(entity.getEntityName(), numbers.size()));
        }

        @Override
        public void write(Object state, StateWriter out) {
            EntityPersister any = subclasses[0];
            CacheEntry entry = (CacheEntry) any.getCacheEntryStructure().destructure(state, any.getFactory());
            Integer number = numbers.get(entry.getSubclass());
            Serializable[] values = entry.getDisassembledState();
            if (number == null || values.length != widths[number]) {
                throw new CodecException("Cannot store a " + entry.getSubclass() + ": it is not as it is mapped.");
            }
            out.writeCount(number);
            out.write(entry.getVersion());
            for (Serializable value : values) {
                out.write(value);
            }
        }

        @Override
        public Object read(StateReader in) {
            int number = in.readIndex(subclasses.length);
            Object version = in.read();
            @Nullable Serializable[] values = new Serializable[widths[number]];
            in.readAll(values);
            EntityPersister subclass = subclasses[number];
            return subclass.getCacheEntryStructure()
                    .structure(Internals.entityEntry(values, subclass.getEntityName(), version));
        }
    }

    /** An array of the elements, with their keys or ids between them if they have any. */
    record Collection(CollectionPersister role) implements Layout {
        @Override
        public void write(Object state, StateWriter out) {
            Object entry = role.getCacheEntryStructure().destructure(state, role.getFactory());
            out.write(((CollectionCacheEntry) entry).getState());
        }

        @Override
        public Object read(StateReader in) {
            if (!(in.read() instanceof Serializable[] elements)) {
                throw StateReader.corrupt();
            }
            return role.getCacheEntryStructure().structure(Internals.collectionEntry(elements));
        }
    }

    /** The id that a natural id stands for. Hibernate does not take this one apart. */
    record Resolution(EntityPersister root) implements Layout {
        @Override
        public void write(Object id, StateWriter out) {
            if (root.isInstance(id)) {
                throw new CodecException("Cannot store an id that is the entity itself. Give it an @IdClass.");
            }
            refuseEntities(root.getIdentifierType(), id);
            out.write(id);
        }

        @Override
        public Object read(StateReader in) {
            Object id = in.read();
            if (id == null) {
                throw StateReader.corrupt();
            }
            return id;
        }

        /** A copy of one would belong to no session, and never be invalidated. */
        private void refuseEntities(Type type, @Nullable Object value) {
            if (value == null) {
                return;
            }
            if (type instanceof EntityType association
                    && root.getFactory()
                            .getMappingMetamodel()
                            .getEntityDescriptor(association.getAssociatedEntityName())
                            .isInstance(value)) {
                throw new CodecException("Cannot store an id that holds a " + association.getAssociatedEntityName()
                        + ". Use @MapsId, so that it holds only that entity's id.");
            }
            if (type instanceof ComponentType component) {
                for (int i = 0; i < component.getSubtypes().length; i++) {
                    refuseEntities(component.getSubtypes()[i], component.getPropertyValue(value, i));
                }
            }
        }
    }

    /** A query's results: perhaps its columns, then its rows and the number of results. */
    record Rows(Columns columns) implements Layout {
        @Override
        public void write(Object state, StateWriter out) {
            List<?> rows = (List<?>) state;
            if (!rows.isEmpty() && rows.get(0) instanceof CachedJdbcValuesMetadata metadata) {
                out.writeByte(1);
                columns.write(metadata, out);
                rows = rows.subList(1, rows.size());
            } else {
                out.writeByte(0);
            }
            out.writeCount(rows.size());
            rows.forEach(out::write);
        }

        @Override
        public Object read(StateReader in) {
            Object metadata = in.readIndex(2) == 1 ? columns.read(in) : null;
            int count = in.readCount();
            List<@Nullable Object> rows = new ArrayList<>(count + 1);
            if (metadata != null) {
                rows.add(metadata);
            }
            for (int i = 0; i < count; i++) {
                rows.add(in.read());
            }
            if (!rows.isEmpty()
                    && !(rows.get(rows.size() - 1) instanceof Integer results && results >= 0 && results < count)) {
                throw StateReader.corrupt();
            }
            return rows;
        }
    }
}
