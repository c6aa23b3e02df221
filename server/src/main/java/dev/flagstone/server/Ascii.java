package dev.flagstone.server;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Searches and unsigned 64-bit decimals, in place in an array of bytes. */
final class Ascii {
    /** The length of the longest decimal. */
    static final int MAX_DIGITS = 20;

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final long MAX_TENTH = Long.divideUnsigned(-1L, 10);
    private static final long MAX_LAST_DIGIT = Long.remainderUnsigned(-1L, 10);

    private Ascii() {}

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** Returns the index of the first {@code wanted} in the range, or {@code to}. Tests eight bytes at a time. */
    static int find(byte[] array, int from, int to, char wanted) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long differences = (long) WORD.get(array, at) ^ (wanted * LOW_BITS);
            long zeros = (differences - LOW_BITS) & ~differences & HIGH_BITS;
            if (zeros != 0) {
                return at + (Long.numberOfTrailingZeros(zeros) >>> 3);
            }
        }
        while (at < to && array[at] != wanted) {
            at++;
        }
        return at;
    }

    /** Returns the index of the first byte in the range that is not a space, or {@code to}. */
    static int skipSpaces(byte[] array, int from, int to) {
        int at = from;
        while (at < to && array[at] == ' ') {
            at++;
        }
        return at;
    }

    /** Returns whether the range is one or more digits whose value fits. */
    static boolean isDecimal(byte[] array, int from, int to) {
        long value = 0;
        for (int at = from; at < to; at++) {
            int digit = array[at] - '0';
            boolean overflows = value < 0 || value > MAX_TENTH || (value == MAX_TENTH && digit > MAX_LAST_DIGIT);
            if (digit < 0 || digit > 9 || overflows) {
                return false;
            }
            value = value * 10 + digit;
        }
        return from < to;
    }

    /** Reads a range that {@link #isDecimal}. */
    static long parseDecimal(byte[] array, int from, int to) {
        long value = 0;
        for (int at = from; at < to; at++) {
            value = value * 10 + (array[at] - '0');
        }
        return value;
    }

    static int digits(long value) {
        if (value < 0) {
            return digits(tenth(value)) + 1;
        }
        int digits = 1;
        for (long bound = 10; digits < MAX_DIGITS - 1 && value >= bound; bound *= 10) {
            digits++;
        }
        return digits;
    }

    /** Writes the value's digits, and returns the index after them. */
    static int writeDecimal(long value, byte[] array, int from) {
        int end = from + digits(value);
        long rest = value;
        for (int at = end - 1; at >= from; at--) {
            long tenth = tenth(rest);
            array[at] = (byte) ('0' + (rest - tenth * 10));
            rest = tenth;
        }
        return end;
    }

    /** Java 17's {@code Long.divideUnsigned} is neither intrinsic nor folded for a constant divisor. */
    private static long tenth(long unsigned) {
        return (unsigned >>> 1) / 5;
    }
}
