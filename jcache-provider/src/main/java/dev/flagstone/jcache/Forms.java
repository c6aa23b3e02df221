package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The items that are more, or less, than a value. Their flags are types that no codec has, in format 1.
 *
 * <pre>
 *   ABSENCE   nothing                                   the loader knows no such key
 *   DATED     | value | its flags (4) | written (8) |   a value that refresh-after applies to
 *   LOCK      | token (8) |                             see Locks
 *   QUEUED    | value | its flags (4) | writer (8) |    see Journal
 * </pre>
 */
final class Forms {
    static final int ABSENCE = 0x5010;
    static final int DATED = 0x5110;
    static final int LOCK = 0x5210;
    static final int QUEUED = 0x5310;

    private static final int TRAILER = Integer.BYTES + Long.BYTES;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Forms() {}

    /** Returns an item of this form with no bytes. */
    static Item empty(int form) {
        Item item = new Item();
        item.flags(form);
        return item;
    }

    static boolean isAbsence(Item item) {
        return item.flags() == ABSENCE;
    }

    static boolean isWrapped(Item item, int form) {
        return item.flags() == form && item.length() >= TRAILER;
    }

    static void wrap(Item item, int form, long number) {
        int length = item.length();
        byte[] array = item.resize(length + TRAILER);
        INTS.set(array, length, item.flags());
        LONGS.set(array, length + Integer.BYTES, number);
        item.flags(form);
    }

    /** Leaves the item as it was before {@link #wrap}, and returns the number. */
    static long unwrap(Item item) {
        int length = item.length() - TRAILER;
        byte[] array = item.resize(length);
        item.flags((int) INTS.get(array, length));
        return (long) LONGS.get(array, length + Integer.BYTES);
    }

    /** Copies the value, and leaves the times. */
    static Item copy(Item from, Item into) {
        into.set(from.array(), 0, from.length());
        into.flags(from.flags());
        into.annotated(from.annotated());
        into.reference(from.reference());
        return into;
    }
}
