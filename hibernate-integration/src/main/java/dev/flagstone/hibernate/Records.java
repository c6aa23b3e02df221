package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The bytes of a record: a value or none, and then any number of log lines. Numbers are big-endian.
 *
 * <pre>
 *   value   | format (1) | length of the state (4) | fingerprint (8) | stamp (8) | state |
 *   line    | + or - (1) | writer (8) |
 * </pre>
 *
 * Every format has the same 21 bytes of header, so that a JVM finds the log behind a value that it cannot read.
 */
final class Records {
    static final int STATE = 21;

    /** The writer of a line that only says that something has changed. */
    static final long NOBODY = 0;

    private static final byte FORMAT = 1;
    private static final int LENGTH = 1;
    private static final int FINGERPRINT = 5;
    private static final int STAMP = 13;
    private static final int LINE = 9;
    private static final byte OPEN = '+';
    private static final byte CLOSE = '-';
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Records() {}

    /** Writes the header of an item that holds a state from {@link #STATE} on. */
    static void seal(Item value, long fingerprint, long stamp) {
        byte[] array = value.array();
        array[0] = FORMAT;
        INT.set(array, LENGTH, value.length() - STATE);
        LONG.set(array, FINGERPRINT, fingerprint);
        LONG.set(array, STAMP, stamp);
    }

    static boolean hasValue(Item record, long fingerprint) {
        byte[] array = record.array();
        return record.length() >= STATE && array[0] == FORMAT && (long) LONG.get(array, FINGERPRINT) == fingerprint;
    }

    static long stamp(Item value) {
        return (long) LONG.get(value.array(), STAMP);
    }

    /** Returns where the value ends and the log begins. */
    static int endOfValue(Item record) {
        byte[] array = record.array();
        if (record.length() < STATE || array[0] == OPEN || array[0] == CLOSE) {
            return 0;
        }
        return (int) Math.min(record.length(), STATE + Integer.toUnsignedLong((int) INT.get(array, LENGTH)));
    }

    static int logSize(Item record) {
        return record.length() - endOfValue(record);
    }

    /** Returns lines that open and close these writers. */
    static Item lines(List<Long> opened, List<Long> closed) {
        Item lines = new Item();
        opened.forEach(writer -> addLine(lines, OPEN, writer));
        closed.forEach(writer -> addLine(lines, CLOSE, writer));
        return lines;
    }

    private static void addLine(Item lines, byte sign, long writer) {
        int at = lines.length();
        byte[] array = lines.resize(at + LINE);
        array[at] = sign;
        LONG.set(array, at + 1, writer);
    }

    /** Returns the writers that have marked the record and not released it. A mark that was late follows its release. */
    static List<Long> openWriters(Item record) {
        List<Long> open = List.of();
        byte[] array = record.array();
        int start = endOfValue(record);
        int end = record.length() - (record.length() - start) % LINE;
        for (int at = start; at < end; at += LINE) {
            if (array[at] == OPEN) {
                long writer = (long) LONG.get(array, at + 1);
                if (!closes(array, at, end, writer) && !closes(array, start, at, writer)) {
                    open = open.isEmpty() ? new ArrayList<>() : open;
                    open.add(writer);
                }
            }
        }
        return open;
    }

    /** Returns whether what a record stands for has not changed since a snapshot. */
    static boolean isQuiet(Item record, long snapshot) {
        return record.version() <= snapshot && openWriters(record).isEmpty();
    }

    private static boolean closes(byte[] array, int from, int to, long writer) {
        for (int at = from; at < to; at += LINE) {
            if (array[at] == CLOSE && (long) LONG.get(array, at + 1) == writer) {
                return true;
            }
        }
        return false;
    }
}
