package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.type.BasicType;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.ValueBinder;
import org.hibernate.type.descriptor.WrapperOptions;
import org.hibernate.type.descriptor.converter.spi.BasicValueConverter;
import org.hibernate.type.descriptor.java.JavaType;
import org.hibernate.type.descriptor.java.SerializableJavaType;
import org.jspecify.annotations.Nullable;

/**
 * One column of an id, as the database gets it. A value of a class that {@link KeyText} does not know, such as a user
 * type's, is bound to a statement that only takes note of it.
 */
final class IdColumn implements IdKeys.Part {
    /** Equal values of these can be written in many ways. */
    private static final Set<Integer> SHAPELESS = Set.of(
            SqlTypes.ARRAY,
            SqlTypes.BLOB,
            SqlTypes.CLOB,
            SqlTypes.NCLOB,
            SqlTypes.JAVA_OBJECT,
            SqlTypes.JSON,
            SqlTypes.SQLXML,
            SqlTypes.STRUCT,
            SqlTypes.GEOMETRY,
            SqlTypes.GEOGRAPHY);

    private final JavaType<?> javaType;
    private final Class<?> javaClass;
    private final @Nullable BasicValueConverter<Object, ?> converter;
    private final ValueBinder<Object> binder;
    private final WrapperOptions options;
    private final boolean ordinal;

    /** Whether any number may stand for the id as it is. Converting 1.5 to a {@code Long} would make it another id. */
    private final boolean numeric;

    @SuppressWarnings("unchecked") // Each is given only values of the type.
    IdColumn(BasicType<?> type, SessionFactoryImplementor factory) {
        javaType = type.getJavaTypeDescriptor();
        javaClass = javaType.getJavaTypeClass();
        converter = (BasicValueConverter<Object, ?>) type.getValueConverter();
        binder = (ValueBinder<Object>) type.getJdbcValueBinder();
        ordinal = SqlTypes.isIntegral(type.getJdbcType().getDdlTypeCode());
        numeric = converter == null && Number.class.isAssignableFrom(javaClass);
        if (type.getJdbcJavaType() instanceof SerializableJavaType
                || (type.getJdbcJavaType().getJavaTypeClass() != String.class
                        && SHAPELESS.contains(type.getJdbcType().getDefaultSqlTypeCode()))) {
            throw noCanonicalForm(javaClass.getTypeName());
        }
        // The factory's options throw when asked for a session, which every user type is, and few need.
        options = proxy(
                WrapperOptions.class,
                (self, method, arguments) -> method.getName().equals("getSession")
                        ? null
                        : method.invoke(factory.getWrapperOptions(), arguments));
    }

    static CodecException noCanonicalForm(String type) {
        return new CodecException("its key holds a " + type + ", which has no canonical form, so equal ids could be"
                + " different keys. Map it to a number, string, UUID, date or time, perhaps with a converter, or do not"
                + " cache it.");
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // It is what the column holds.
    public void add(@Nullable Object id, List<@Nullable Object> columns) {
        Object value = id;
        if (value != null && !javaClass.isInstance(value) && !(numeric && isExact(value))) {
            value = javaType.wrap(value, options);
        }
        if (converter != null) {
            value = converter.toRelationalValue(value);
        }
        if (value instanceof Enum<?> constant) {
            value = ordinal ? constant.ordinal() : constant.name();
        }
        columns.add(KeyText.knows(value) ? value : bound(value));
    }

    /** A floating-point number has a text of its own, so it is converted to or from the id's type first. */
    private boolean isExact(Object value) {
        return value instanceof Number
                && !(value instanceof Double || value instanceof Float)
                && javaClass != Double.class
                && javaClass != Float.class;
    }

    private @Nullable Object bound(@Nullable Object value) {
        List<Object[]> calls = new ArrayList<>(1);
        PreparedStatement statement = proxy(PreparedStatement.class, (self, method, arguments) -> {
            if (!method.getName().startsWith("set") || method.getParameterCount() < 2) {
                throw noCanonicalForm(javaClass.getTypeName());
            }
            calls.add(method.getName().equals("setNull") ? new Object[2] : arguments);
            return null;
        });
        try {
            binder.bind(statement, value, 1, options);
        } catch (SQLException e) {
            throw new CodecException("a " + javaClass.getTypeName() + " could not be bound.", e);
        }
        if (calls.size() == 1 && calls.get(0)[1] instanceof Date date) {
            return local(date, calls.get(0));
        }
        if (calls.size() == 1 && KeyText.knows(calls.get(0)[1])) {
            return calls.get(0)[1];
        }
        throw noCanonicalForm(javaClass.getTypeName());
    }

    @SuppressWarnings("JavaUtilDate")
    private static Object local(Date date, Object[] call) {
        ZoneId zone = call[call.length - 1] instanceof Calendar calendar
                ? calendar.getTimeZone().toZoneId()
                : ZoneId.systemDefault();
        Instant moment = date instanceof Timestamp time ? time.toInstant() : Instant.ofEpochMilli(date.getTime());
        LocalDateTime local = LocalDateTime.ofInstant(moment, zone);
        if (date instanceof java.sql.Date) {
            return local.toLocalDate();
        }
        return date instanceof Time ? local.toLocalTime() : new KeyText.LocalMoment(local, moment);
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(IdColumn.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
