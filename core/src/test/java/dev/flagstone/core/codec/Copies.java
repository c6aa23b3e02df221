package dev.flagstone.core.codec;

import dev.flagstone.engine.Item;
import java.util.Arrays;
import java.util.List;

/** Copies objects from one codec to another, so that nothing that writing taught Fory helps it to read. */
final class Copies {
    static final int LIMIT = 16 << 20;
    static final ObjectCodec WRITER = new ObjectCodec(Copies.class.getClassLoader());
    static final ObjectCodec READER = new ObjectCodec(Copies.class.getClassLoader());

    /** Another loader with the same classes, for which Fory generates no code. */
    static final ObjectCodec REFLECTIVE = new ObjectCodec(new ClassLoader(Copies.class.getClassLoader()) {});

    /** Reads with the limits that hold for bytes from a server. */
    static final ObjectCodec REMOTE = READER.restrictedTo(AllowedClasses.of(List.of("*")));

    private Copies() {}

    static Item write(Object value) {
        Item item = new Item();
        WRITER.write(value, item, 0, LIMIT);
        return item;
    }

    /** Returns a copy of a copy of a copy, so that generated code and reflection each read what the other wrote. */
    static <T> T copyEveryWay(T value) {
        return copy(copy(copy(value), WRITER, REFLECTIVE), REFLECTIVE, REMOTE);
    }

    static <T> T copy(T value) {
        return copy(value, WRITER, READER);
    }

    /** Overwrites the bytes afterwards, which shows up a copy that still depends on them. */
    @SuppressWarnings("unchecked")
    private static <T> T copy(T value, ObjectCodec writer, ObjectCodec reader) {
        Item item = new Item();
        writer.write(value, item, 0, LIMIT);
        T copy = (T) reader.read(item, 0);
        Arrays.fill(item.array(), (byte) -1);
        return copy;
    }
}
