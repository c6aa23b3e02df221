package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.sql.results.jdbc.internal.CachedJdbcValuesMetadata;
import org.hibernate.type.BasicType;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.java.JavaType;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.hibernate.type.internal.BasicTypeImpl;
import org.hibernate.type.spi.TypeConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * The names and types of a native query's columns, which Hibernate caches so that a hit needs no {@code ResultSet}. A
 * hit extracts nothing, so only a column's Java type must come back exactly, and as the same object.
 */
final class Columns {
    private final TypeConfiguration types;
    private final UserObjects objects;
    private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();

    Columns(TypeConfiguration types, UserObjects objects) {
        this.types = types;
        this.objects = objects;
    }

    void write(CachedJdbcValuesMetadata metadata, StateWriter out) {
        Internals.Metadata parts = Internals.open(metadata);
        out.writeCount(parts.names().length);
        for (int i = 0; i < parts.names().length; i++) {
            out.write(parts.names()[i]);
            BasicType<?> type = parts.types()[i];
            if (type == null) {
                out.write(null);
            } else {
                JavaType<?> javaType = type.getJavaTypeDescriptor();
                out.write(out.isConstant(javaType) ? javaType : registeredName(javaType));
                out.writeNumber(type.getJdbcType().getDefaultSqlTypeCode());
            }
        }
        int[] positions = parts.positions();
        out.writeByte(positions == null ? 0 : 1);
        if (positions != null) {
            out.writeCount(positions.length);
            for (int position : positions) {
                out.writeNumber(position);
            }
        }
    }

    CachedJdbcValuesMetadata read(StateReader in) {
        int count = in.readCount();
        @Nullable String[] names = new String[count];
        @Nullable BasicType<?>[] columns = new BasicType<?>[count];
        for (int i = 0; i < count; i++) {
            names[i] = (String) in.read();
            Object type = in.read();
            if (type != null) {
                JavaType<?> javaType = type instanceof String name ? javaType(name) : (JavaType<?>) type;
                columns[i] = new BasicTypeImpl<>(javaType, jdbcType(in.readInt()));
            }
        }
        int[] positions = null;
        if (in.readIndex(2) == 1) {
            positions = new int[in.readCount()];
            for (int i = 0; i < positions.length; i++) {
                positions[i] = in.readInt();
            }
        }
        return Internals.metadata(new Internals.Metadata(names, columns, positions));
    }

    /** The types of JDBC's dates may all say that they are for {@code java.util.Date}. */
    private String registeredName(JavaType<?> type) {
        for (Class<?> named : List.of(type.getJavaTypeClass(), Timestamp.class, java.sql.Date.class, Time.class)) {
            if (types.getJavaTypeRegistry().findDescriptor(named) == type) {
                classes.putIfAbsent(named.getName(), named);
                return named.getName();
            }
        }
        throw new CodecException("Cannot store a column of "
                + type.getJavaTypeClass().getTypeName() + ": its JavaType is neither mapped nor registered.");
    }

    private JavaType<?> javaType(String name) {
        return types.getJavaTypeRegistry().resolveDescriptor(classes.computeIfAbsent(name, objects::resolve));
    }

    /** Those that are made for each column, such as an array's, are not registered. */
    private JdbcType jdbcType(int code) {
        return Objects.requireNonNullElseGet(
                types.getJdbcTypeRegistry().findDescriptor(code),
                () -> types.getJdbcTypeRegistry().getDescriptor(SqlTypes.JAVA_OBJECT));
    }
}
