package dev.flagstone.core.codec;

import static dev.flagstone.core.codec.CanonicalKeys.ARRAY;
import static dev.flagstone.core.codec.CanonicalKeys.BYTES;
import static dev.flagstone.core.codec.CanonicalKeys.CLASS;
import static dev.flagstone.core.codec.CanonicalKeys.END_OF_NUMBER;
import static dev.flagstone.core.codec.CanonicalKeys.ENTRY;
import static dev.flagstone.core.codec.CanonicalKeys.ENUM;
import static dev.flagstone.core.codec.CanonicalKeys.LIST;
import static dev.flagstone.core.codec.CanonicalKeys.MAP;
import static dev.flagstone.core.codec.CanonicalKeys.NOT_TEXT;
import static dev.flagstone.core.codec.CanonicalKeys.NULL;
import static dev.flagstone.core.codec.CanonicalKeys.OBJECT;
import static dev.flagstone.core.codec.CanonicalKeys.OPTIONAL;
import static dev.flagstone.core.codec.CanonicalKeys.PRIMITIVE_ARRAY;
import static dev.flagstone.core.codec.CanonicalKeys.SET;
import static dev.flagstone.core.codec.CanonicalKeys.VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.Key;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes one key in the format of {@link CanonicalKeys}. */
final class KeyWriter {
    private final CanonicalKeys keys;
    private final Key out;
    private int depth;

    /** How many enums and classes were written. Their hash codes differ between JVMs. */
    private int identities;

    KeyWriter(CanonicalKeys keys, Key out) {
        this.keys = keys;
        this.out = out;
    }

    void writeKey(Object key) throws ReflectiveOperationException {
        append(NOT_TEXT);
        append(VERSION);
        write(key);
    }

    void append(byte[] bytes) {
        int at = out.length();
        System.arraycopy(bytes, 0, grow(bytes.length), at, bytes.length);
    }

    private void write(@Nullable Object value) throws ReflectiveOperationException {
        if (value == null) {
            append(NULL);
            return;
        }
        Scalar<?> scalar = Scalar.of(value);
        if (scalar != null) {
            append(scalar.tag());
            writeText(scalar.text(value));
        } else if (value instanceof Enum<?> constant) {
            identities++;
            append(ENUM);
            writeText(keys.nameOf(constant.getDeclaringClass()));
            writeText(constant.name());
        } else if (value instanceof Class<?> type) {
            identities++;
            append(CLASS);
            writeText(keys.nameOf(type));
        } else if (value instanceof byte[] bytes) {
            append(BYTES);
            writeNumber(bytes.length);
            append(bytes);
        } else {
            CanonicalKeys.checkDepth(++depth);
            writeComposite(value);
            depth--;
        }
    }

    private void writeComposite(Object value) throws ReflectiveOperationException {
        if (value instanceof Object[] array) {
            writeElements(ARRAY, array);
        } else if (value.getClass().isArray()) {
            append(PRIMITIVE_ARRAY);
            append(value.getClass().getComponentType().descriptorString().charAt(0));
            writeElements(value);
        } else if (value instanceof List<?> list) {
            requireUsualEquals(list, () -> new ArrayList<>(list));
            writeElements(LIST, list.toArray());
        } else if (value instanceof Set<?> set) {
            requireUsualEquals(set, () -> new HashSet<>(set));
            writeSorted(SET, set.toArray());
        } else if (value instanceof Map<?, ?> map) {
            requireUsualEquals(map, () -> new HashMap<>(map));
            List<Object> entries = new ArrayList<>();
            map.forEach((key, mapped) -> entries.add(new Mapping(key, mapped)));
            writeSorted(MAP, entries.toArray());
        } else if (value instanceof Map.Entry<?, ?> entry && Storable.isOfJdk(entry.getClass())) {
            append(ENTRY);
            write(entry.getKey());
            write(entry.getValue());
        } else if (value instanceof Optional<?> optional) {
            append(OPTIONAL);
            write(optional.orElse(null));
        } else {
            writeObject(value);
        }
    }

    private void writeObject(Object value) throws ReflectiveOperationException {
        KeyClass layout = keys.layoutOf(value.getClass());
        append(OBJECT);
        writeText(keys.nameOf(value.getClass()));
        @Nullable Object[] values = layout.split(value);
        int identitiesBefore = identities;
        writeNumber(values.length);
        for (int i = 0; i < values.length; i++) {
            writeText(layout.fields.get(i).getName());
            write(values[i]);
        }
        if (identities > identitiesBefore) {
            layout.refuseKeptHashCode(value, values);
        }
    }

    private void writeElements(char tag, Object array) throws ReflectiveOperationException {
        append(tag);
        writeElements(array);
    }

    private void writeElements(Object array) throws ReflectiveOperationException {
        int length = Array.getLength(array);
        writeNumber(length);
        for (int i = 0; i < length; i++) {
            write(Array.get(array, i));
        }
    }

    /** Writes the elements as they come, so that the limit on size holds meanwhile, and then puts them in order. */
    private void writeSorted(char tag, Object[] elements) throws ReflectiveOperationException {
        append(tag);
        writeNumber(elements.length);
        int start = out.length();
        List<byte[]> forms = new ArrayList<>();
        for (Object element : elements) {
            int from = out.length();
            if (element instanceof Mapping mapping) {
                write(mapping.key);
                write(mapping.value);
            } else {
                write(element);
            }
            forms.add(Arrays.copyOfRange(out.array(), from, out.length()));
        }
        forms.sort(Arrays::compareUnsigned);
        out.resize(start);
        forms.forEach(this::append);
    }

    /** Only the elements are written, which would make one key of two that such a class tells apart. */
    private static void requireUsualEquals(Object container, Supplier<Object> copy) {
        if (!Storable.isOfJdk(container.getClass()) && !container.equals(copy.get())) {
            throw new CodecException(container.getClass().getTypeName()
                    + " is a collection whose equals looks at more than its elements. " + KeyClass.ADVICE);
        }
    }

    private void writeText(String text) {
        if (Strings.hasUnpairedSurrogate(text)) {
            throw new CodecException("it has an unpaired surrogate outside a string.");
        }
        byte[] utf8 = text.getBytes(UTF_8);
        writeNumber(utf8.length);
        append(utf8);
    }

    private void writeNumber(int number) {
        append(Integer.toString(number).getBytes(UTF_8));
        append(END_OF_NUMBER);
    }

    private void append(int oneByte) {
        grow(1)[out.length() - 1] = (byte) oneByte;
    }

    private byte[] grow(int count) {
        if (count >= Key.MAX_LENGTH - out.length()) {
            throw new CodecException("it is too long: it must be under 1 MiB.");
        }
        return out.resize(out.length() + count);
    }

    private record Mapping(@Nullable Object key, @Nullable Object value) {}
}
