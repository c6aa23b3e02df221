package dev.flagstone.core.codec;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The declared type of the place where a part of a key goes. A canonical key does not say whether a set was a {@code
 * TreeSet}, so the field that held it must.
 */
record Slot(Type type) {
    static final Slot ANY = new Slot(Object.class);

    Slot {
        while (type instanceof WildcardType || type instanceof TypeVariable) {
            type = type instanceof WildcardType wildcard
                    ? wildcard.getUpperBounds()[0]
                    : ((TypeVariable<?>) type).getBounds()[0];
        }
    }

    Class<?> raw() {
        if (type instanceof GenericArrayType) {
            return component().raw().arrayType();
        }
        return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    }

    Slot component() {
        if (type instanceof GenericArrayType array) {
            return new Slot(array.getGenericComponentType());
        }
        return type instanceof Class<?> array && array.isArray() ? new Slot(array.getComponentType()) : ANY;
    }

    /** Only of the JDK's containers is it known which argument is the type of the elements. */
    Slot argument(int index) {
        return type instanceof ParameterizedType generic
                        && Storable.isOfJdk(raw())
                        && index < generic.getActualTypeArguments().length
                ? new Slot(generic.getActualTypeArguments()[index])
                : ANY;
    }

    /** Returns an equal value that may go here. */
    @SuppressWarnings({"rawtypes", "unchecked", "JavaUtilDate"})
    Object fit(Object value) throws ReflectiveOperationException {
        Class<?> raw = raw();
        if (raw.isPrimitive() || raw.isInstance(value)) {
            return value;
        }
        if (value instanceof Date date && Date.class.isAssignableFrom(raw)) {
            return raw.getConstructor(long.class).newInstance(date.getTime());
        }
        if (value instanceof Collection elements && Collection.class.isAssignableFrom(raw)) {
            Collection copy = (Collection)
                    (raw == EnumSet.class
                            ? EnumSet.noneOf(enumOf(elements))
                            : raw.isAssignableFrom(TreeSet.class) ? new TreeSet<>() : newInstance());
            copy.addAll(elements);
            return copy;
        }
        if (value instanceof Map entries && Map.class.isAssignableFrom(raw)) {
            Map copy = (Map)
                    (raw == EnumMap.class
                            ? new EnumMap(enumOf(entries.keySet()))
                            : raw.isAssignableFrom(TreeMap.class) ? new TreeMap<>() : newInstance());
            copy.putAll(entries);
            return copy;
        }
        if (value instanceof Map.Entry entry && raw == AbstractMap.SimpleEntry.class) {
            return new AbstractMap.SimpleEntry<>(entry);
        }
        throw new CodecException(
                "it has a " + value.getClass().getTypeName() + " where a " + raw.getTypeName() + " belongs.");
    }

    @SuppressWarnings("rawtypes")
    private Class enumOf(Collection<?> constants) {
        return constants.isEmpty()
                ? argument(0).raw()
                : ((Enum<?>) constants.iterator().next()).getDeclaringClass();
    }

    private Object newInstance() throws ReflectiveOperationException {
        try {
            return raw().getConstructor().newInstance();
        } catch (NoSuchMethodException e) {
            throw new CodecException(
                    raw().getTypeName()
                            + " has no public constructor without arguments. Declare the field as a List, Set or Map.",
                    e);
        }
    }
}
