package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** A queue of bytes, from {@link #start} to {@link #end} of an array that grows as needed. */
final class Buffer {
    private final int usualCapacity;

    byte[] array;
    int start;
    int end;

    Buffer(int usualCapacity) {
        this.usualCapacity = usualCapacity;
        this.array = new byte[usualCapacity];
    }

    int size() {
        return end - start;
    }

    boolean isEmpty() {
        return start == end;
    }

    /** Makes room for this many bytes more, which may move those that are there. */
    void reserve(int count) {
        if (count > array.length - end) {
            int size = size();
            int needed = Math.addExact(size, count);
            byte[] target = needed > array.length ? new byte[Math.max(needed, 2 * size)] : array;
            System.arraycopy(array, start, target, 0, size);
            array = target;
            start = 0;
            end = size;
        }
    }

    void skip(int count) {
        start += count;
        if (start == end) {
            start = 0;
            end = 0;
        }
    }

    /** Lets go of the room that a large value took. */
    void shrink() {
        if (isEmpty() && array.length > usualCapacity) {
            array = new byte[usualCapacity];
        }
    }

    /** Returns the position of the first line feed, or -1. */
    int lineFeed() {
        for (int at = start; at < end; at++) {
            if (array[at] == '\n') {
                return at;
            }
        }
        return -1;
    }

    Buffer put(byte[] bytes, int count) {
        reserve(count);
        System.arraycopy(bytes, 0, array, end, count);
        end += count;
        return this;
    }

    Buffer put(byte[] bytes) {
        return put(bytes, bytes.length);
    }

    Buffer put(int octet) {
        reserve(1);
        array[end++] = (byte) octet;
        return this;
    }

    /** Puts a string that has one byte in each character. */
    @SuppressWarnings("deprecation") // The only way to copy a string's bytes into an existing array.
    Buffer put(String text) {
        reserve(text.length());
        text.getBytes(0, text.length(), array, end);
        end += text.length();
        return this;
    }

    /** Puts an unsigned number. */
    Buffer decimal(long number) {
        if (number < 0) {
            return put(Long.toUnsignedString(number));
        }
        int digits = 1;
        for (long rest = number; rest >= 10; rest /= 10) {
            digits++;
        }
        reserve(digits);
        long rest = number;
        for (int at = end + digits - 1; at >= end; at--, rest /= 10) {
            array[at] = (byte) ('0' + rest % 10);
        }
        end += digits;
        return this;
    }

    String text(int from, int to) {
        return new String(array, from, to - from, ISO_8859_1);
    }
}
