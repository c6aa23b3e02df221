package dev.flagstone.core.codec;

import java.io.IOException;
import java.io.NotActiveException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Takes a record or another class of the application apart into its fields, and makes an equal object of them. */
final class KeyClass {
    static final String ADVICE = "Make the key of strings, numbers, records or other plain values.";

    /** A superclass's first, and then by name. None is static, transient or synthetic. */
    final List<Field> fields = new ArrayList<>();

    private final Class<?> type;
    private final Constructor<?> constructor;
    private final List<Method> readObjects = new ArrayList<>();
    private boolean leavesOutFields;

    KeyClass(Class<?> type) {
        this.type = type;
        if (Storable.isOfJdk(type) || type.isHidden() || type.isEnum() || Modifier.isAbstract(type.getModifiers())) {
            throw refusal("has no form that is the same in every JVM. " + ADVICE);
        }
        try {
            if (type.getMethod("equals", Object.class).getDeclaringClass() == Object.class) {
                throw refusal("has no equals method, so no copy of it would be the same key. " + ADVICE);
            }
            inspect(type);
            constructor = type.isRecord() ? canonicalConstructor() : bareConstructor();
            constructor.setAccessible(true);
        } catch (ReflectiveOperationException e) {
            throw new CodecException(type.getTypeName() + " cannot be rebuilt: " + e, e);
        }
    }

    /** Returns the values of the {@link #fields}, if they tell this key from all others. */
    @SuppressWarnings("ReturnValueIgnored")
    @Nullable
    Object[] split(Object key) throws ReflectiveOperationException {
        if (!type.isRecord()) {
            // A hash code that is kept on first use would make two forms of one key.
            key.hashCode();
        }
        @Nullable Object[] values = new Object[fields.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = fields.get(i).get(key);
        }
        if (leavesOutFields && !equalsItsCopy(key, values)) {
            throw refusal("does not equal a copy that lacks its transient fields, so different keys could be taken for "
                    + "one. " + ADVICE);
        }
        return values;
    }

    Object join(@Nullable Object[] values) throws ReflectiveOperationException {
        if (type.isRecord()) {
            List<String> names = fields.stream().map(Field::getName).toList();
            return constructor.newInstance(Arrays.stream(type.getRecordComponents())
                    .map(component -> values[names.indexOf(component.getName())])
                    .toArray());
        }
        Object key = constructor.newInstance();
        for (int i = 0; i < values.length; i++) {
            fields.get(i).set(key, values[i]);
        }
        for (Method readObject : readObjects) {
            readObject.invoke(key, FieldsAreSet.open());
        }
        return key;
    }

    /** Throws if a field keeps the key's hash code. For a key with a part whose hash code differs between JVMs. */
    void refuseKeptHashCode(Object key, @Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            String name = fields.get(i).getName();
            if (values[i] instanceof Integer number
                    && name.toLowerCase(Locale.ROOT).contains("hash")
                    && number == key.hashCode()) {
                throw refusal("keeps its hash code in the field " + name + ", and that of an enum or a class differs "
                        + "between JVMs. Make the field transient.");
            }
        }
    }

    private boolean equalsItsCopy(Object key, @Nullable Object[] values) {
        try {
            return key.equals(join(values));
        } catch (ReflectiveOperationException | RuntimeException e) {
            return false;
        }
    }

    private void inspect(Class<?> layer) {
        if (layer.getSuperclass() != null) {
            inspect(layer.getSuperclass());
        }
        Field[] declared = layer.getDeclaredFields();
        Arrays.sort(declared, Comparator.comparing(Field::getName));
        boolean leavesOut = false;
        for (Field field : declared) {
            if (Modifier.isStatic(field.getModifiers())) {
                continue;
            }
            if (Modifier.isTransient(field.getModifiers()) || field.isSynthetic()) {
                leavesOut = true;
            } else if (!Storable.isOfJdk(layer) && field.trySetAccessible()) {
                fields.add(field);
            } else {
                throw refusal("has a field that its module does not open: " + field + ". " + ADVICE);
            }
        }
        leavesOutFields |= leavesOut;
        if (leavesOut && Serializable.class.isAssignableFrom(layer)) {
            Arrays.stream(layer.getDeclaredMethods())
                    .filter(method -> method.getName().equals("readObject")
                            && Arrays.equals(method.getParameterTypes(), new Class<?>[] {ObjectInputStream.class})
                            && method.trySetAccessible())
                    .forEach(readObjects::add);
        }
    }

    private Constructor<?> canonicalConstructor() throws NoSuchMethodException {
        return type.getDeclaredConstructor(Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new));
    }

    /** Runs no constructor of the class. The JDK exports this factory, but javac warns of any mention of it. */
    private Constructor<?> bareConstructor() throws ReflectiveOperationException {
        Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
        return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, Object.class.getConstructor());
    }

    private CodecException refusal(String reason) {
        return new CodecException(type.getTypeName() + " " + reason);
    }

    /** An empty stream, with which a {@code readObject} works out its transient fields from the others. */
    private static final class FieldsAreSet extends ObjectInputStream {
        private FieldsAreSet() throws IOException {}

        static FieldsAreSet open() {
            try {
                return new FieldsAreSet();
            } catch (IOException e) {
                throw new IllegalStateException(e);
            }
        }

        @Override
        public void defaultReadObject() {}

        @Override
        protected Object readObjectOverride() throws IOException {
            throw new NotActiveException("A key holds only its fields.");
        }
    }
}
