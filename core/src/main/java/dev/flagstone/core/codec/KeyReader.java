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
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one key in the format of {@link CanonicalKeys}. It allocates for what it has read, not for what a count
 * promises. It is lenient about spelling, since its caller writes the key again and compares.
 */
final class KeyReader {
    private final CanonicalKeys keys;
    private final ByteBuffer in;
    private int depth;

    KeyReader(CanonicalKeys keys, Key from) {
        this.keys = keys;
        in = ByteBuffer.wrap(from.array(), 0, from.length());
    }

    Object readKey(Slot keyType) throws ReflectiveOperationException {
        if (!in.hasRemaining() || in.get(0) != NOT_TEXT) {
            return keyType.fit(new String(in.array(), 0, in.limit(), UTF_8));
        }
        in.get();
        if (next() != VERSION) {
            throw new CodecException("it is in the format of another version of Flagstone.");
        }
        Object key = read(keyType);
        if (key == null) {
            throw malformed();
        }
        return key;
    }

    private @Nullable Object read(Slot slot) throws ReflectiveOperationException {
        char tag = next();
        Scalar<?> scalar = Scalar.ofTag(tag);
        if (scalar != null) {
            return slot.fit(scalar.parse().apply(readText()));
        }
        return switch (tag) {
            case NULL -> null;
            case BYTES -> slot.fit(readBytes());
            case CLASS -> slot.fit(keys.classOf(readText()));
            case ENUM -> slot.fit(readEnum());
            default -> {
                CanonicalKeys.checkDepth(++depth);
                Object composite = readComposite(tag, slot);
                depth--;
                yield slot.fit(composite);
            }
        };
    }

    private Object readComposite(char tag, Slot slot) throws ReflectiveOperationException {
        return switch (tag) {
            case ARRAY -> readArray(slot.component().raw(), slot.component());
            case PRIMITIVE_ARRAY -> readArray(Class.forName("[" + next()).getComponentType(), Slot.ANY);
            case LIST -> readElements(slot.argument(0));
            case SET -> new LinkedHashSet<>(readElements(slot.argument(0)));
            case MAP -> readMap(slot);
            case ENTRY -> new SimpleImmutableEntry<>(read(slot.argument(0)), read(slot.argument(1)));
            case OPTIONAL -> Optional.ofNullable(read(slot.argument(0)));
            case OBJECT -> readObject();
            default -> throw malformed();
        };
    }

    private List<@Nullable Object> readElements(Slot slot) throws ReflectiveOperationException {
        List<@Nullable Object> elements = new ArrayList<>();
        for (int left = readNumber(); left > 0; left--) {
            elements.add(read(slot));
        }
        return elements;
    }

    private Object readArray(Class<?> component, Slot slot) throws ReflectiveOperationException {
        List<@Nullable Object> elements = readElements(slot);
        Object array = Array.newInstance(component, elements.size());
        for (int i = 0; i < elements.size(); i++) {
            Array.set(array, i, elements.get(i));
        }
        return array;
    }

    private Object readMap(Slot slot) throws ReflectiveOperationException {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int left = readNumber(); left > 0; left--) {
            map.put(read(slot.argument(0)), read(slot.argument(1)));
        }
        return map;
    }

    @SuppressWarnings({"rawtypes", "unchecked"})
    private Object readEnum() {
        return Enum.valueOf((Class) keys.classOf(readText()).asSubclass(Enum.class), readText());
    }

    private Object readObject() throws ReflectiveOperationException {
        Class<?> type = keys.classOf(readText());
        KeyClass layout = keys.layoutOf(type);
        @Nullable Object[] values = new Object[layout.fields.size()];
        boolean same = readNumber() == values.length;
        for (int i = 0; same && i < values.length; i++) {
            Field field = layout.fields.get(i);
            same = readText().equals(field.getName());
            values[i] = same ? read(new Slot(field.getGenericType())) : null;
        }
        if (!same) {
            throw new CodecException("it was written when " + type.getTypeName() + " had other fields.");
        }
        return layout.join(values);
    }

    private String readText() {
        return new String(readBytes(), UTF_8);
    }

    private byte[] readBytes() {
        byte[] bytes = new byte[readNumber()];
        in.get(bytes);
        return bytes;
    }

    /** Reads a length or a count. Neither can be more than the bytes that are left. */
    private int readNumber() {
        long number = 0;
        for (char digit = next(); digit != END_OF_NUMBER; digit = next()) {
            number = 10 * number + (digit - '0');
            if (digit < '0' || digit > '9' || number >= in.remaining()) {
                throw malformed();
            }
        }
        return (int) number;
    }

    private char next() {
        if (!in.hasRemaining()) {
            throw malformed();
        }
        return (char) Byte.toUnsignedInt(in.get());
    }

    private CodecException malformed() {
        return new CodecException("it is malformed at byte " + in.position() + ".");
    }
}
