package dev.flagstone.server;

import dev.flagstone.engine.Item;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * An item with the state that the protocol adds to it. Nearly all items have none, and are stored bare, with the
 * store's version for their CAS. The others are {@linkplain Item#annotated annotated}, and begin with an envelope:
 *
 * <pre>
 * | format (1) | marks (1) | CAS, or 0 for the store's version (8, big-endian) | value |
 * </pre>
 */
final class Entry {
    static final int ENVELOPE = 10;

    /** The value is out of date, and is served only until someone has refreshed it. */
    static final int STALE = 1;

    /** A reader has won the right to refresh the value. */
    static final int CLAIMED = 2;

    /** There is no value: the key was deleted with a hold. */
    static final int HELD = 4;

    private static final byte FORMAT = 1;
    private static final VarHandle CAS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    final Item item = new Item();
    int marks;
    long cas;
    private long storedCas;

    /** Returns an entry, yet to be opened, with a copy of an item as the store has it. */
    static Entry copyOf(Item stored) {
        Entry entry = new Entry();
        entry.item.set(stored.array(), 0, stored.length());
        entry.item.flags(stored.flags());
        entry.item.annotated(stored.annotated());
        entry.item.version(stored.version());
        return entry;
    }

    /** Returns whether an item from outside this process is bare or has a sound envelope. */
    static boolean canOpen(Item stored) {
        return !stored.annotated() || (stored.length() >= ENVELOPE && stored.array()[0] == FORMAT);
    }

    static boolean isHold(Item stored) {
        return stored.annotated() && (stored.array()[1] & HELD) != 0;
    }

    boolean is(int mark) {
        return (marks & mark) != 0;
    }

    /** Takes the state out of an item that was just read or written, which leaves the bare value. */
    void open(boolean casEnabled) {
        marks = 0;
        storedCas = Request.NO_CAS;
        cas = item.version();
        if (item.annotated()) {
            unwrap();
        }
        if (!casEnabled) {
            cas = Request.NO_CAS;
        }
    }

    private void unwrap() {
        byte[] array = item.array();
        if (array[0] != FORMAT) {
            throw new IllegalStateException("An item has an envelope of the unknown format " + array[0]);
        }
        marks = array[1];
        storedCas = (long) CAS.get(array, 2);
        if (storedCas != Request.NO_CAS) {
            cas = storedCas;
        }
        item.set(array, ENVELOPE, item.length() - ENVELOPE);
        item.annotated(false);
    }

    /** Undoes {@link #open}, which gives the item the size that it has in the store. */
    void reseal() {
        seal(marks, storedCas);
    }

    /** Puts this state into the item, to be written. */
    void seal(int newMarks, long ownCas) {
        item.annotated(newMarks != 0 || ownCas != Request.NO_CAS);
        if (item.annotated()) {
            int length = item.length();
            byte[] array = item.resize(ENVELOPE + length);
            System.arraycopy(array, 0, array, ENVELOPE, length);
            array[0] = FORMAT;
            array[1] = (byte) newMarks;
            CAS.set(array, 2, ownCas);
        }
    }
}
