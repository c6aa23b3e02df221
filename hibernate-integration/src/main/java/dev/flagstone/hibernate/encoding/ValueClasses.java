package dev.flagstone.hibernate.encoding;

import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Date;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Survey} that looks into the classes of values. A copy of a value that was made before its class
 * gained a field would read with that field empty, though the database may have it.
 */
final class ValueClasses {
    private final StringBuilder notes;
    private final List<Object> constants;
    private final Set<Class<?>> described = new HashSet<>();
    private final Set<Class<?>> allowed = new LinkedHashSet<>();

    ValueClasses(StringBuilder notes, List<Object> constants) {
        this.notes = notes;
        this.constants = constants;
    }

    Set<Class<?>> classes() {
        return allowed;
    }

    void allow(Class<?> type) {
        allowed.add(type);
    }

    /** Notes a type with its arguments, constants and fields, and allows all their classes. */
    void describe(@Nullable Type type) {
        if (type instanceof Class<?> named) {
            notes.append(named.getName()).append(' ');
            if (described.add(named)) {
                allow(named);
                describeContent(named);
            }
        } else if (type instanceof ParameterizedType generic) {
            describe(generic.getRawType());
            describeAll(generic.getActualTypeArguments());
        } else if (type instanceof GenericArrayType array) {
            describe(array.getGenericComponentType());
        } else if (type instanceof WildcardType wildcard) {
            describeAll(wildcard.getUpperBounds());
        }
    }

    private void describeContent(Class<?> type) {
        if (type.isArray()) {
            describe(type.getComponentType());
        } else if (type.isEnum()) {
            for (Object constant : type.getEnumConstants()) {
                notes.append(((Enum<?>) constant).name()).append(' ');
                constants.add(constant);
            }
        } else if (type == InetAddress.class) {
            allow(Inet4Address.class);
            allow(Inet6Address.class);
        } else if (Date.class.isAssignableFrom(type) || Calendar.class.isAssignableFrom(type)) {
            // JDBC reads one in the JVM's zone, so in another zone it would stand for another value.
            notes.append(ZoneId.systemDefault().normalized());
        } else if (type.getClassLoader() != null && type.getClassLoader() != ClassLoader.getPlatformClassLoader()) {
            try {
                describeFields(type);
            } catch (TypeNotPresentException | NoClassDefFoundError e) {
                // It mentions a library that is absent, whose classes no value can hold.
            }
        }
        notes.append(";\n");
    }

    private void describeFields(Class<?> type) {
        Field[] fields = type.getDeclaredFields();
        Arrays.sort(fields, Comparator.comparing(Field::getName));
        for (Field field : fields) {
            if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0 && !field.isSynthetic()) {
                notes.append(field.getName()).append(':');
                describe(field.getGenericType());
            }
        }
        describe(type.getGenericSuperclass());
        if (type.isSealed()) {
            describeAll(type.getPermittedSubclasses());
        }
    }

    private void describeAll(Type[] types) {
        for (Type type : types) {
            describe(type);
        }
    }
}
