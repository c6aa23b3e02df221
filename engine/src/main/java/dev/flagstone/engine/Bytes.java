package dev.flagstone.engine;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A reusable run of bytes that starts at index 0 of its array, and may carry one object on the heap beside them. The
 * caller owns it: a store copies from it and into it, and keeps neither it nor its array. Not thread-safe.
 */
public abstract sealed class Bytes permits Key, Item {
    private static final int INITIAL_CAPACITY = 128;

    private byte[] array = new byte[INITIAL_CAPACITY];
    private int length;
    private @Nullable Object reference;

    /** Returns the array, whose first {@link #length} bytes count. It may change with each {@link #resize}. */
    public final byte[] array() {
        return array;
    }

    public final int length() {
        return length;
    }

    /** Sets the length, keeping the bytes that still fit, and returns the array to write to. */
    public final byte[] resize(int newLength) {
        if (newLength > array.length) {
            array = Arrays.copyOf(array, Math.max(newLength, array.length + (array.length >> 1)));
        }
        length = newLength;
        return array;
    }

    /** Replaces the content with a copy of part of {@code source}. */
    public final void set(byte[] source, int offset, int count) {
        System.arraycopy(source, offset, resize(count), 0, count);
    }

    /** Returns a copy of the content. */
    public final byte[] toByteArray() {
        return Arrays.copyOf(array, length);
    }

    /** Returns the object that is stored by reference beside the bytes, if any. */
    public final @Nullable Object reference() {
        return reference;
    }

    /** Sets the object to store by reference. Only a store in this process can hold one. */
    public final void reference(@Nullable Object object) {
        // Nearly always null over null, which this spares the collector's write barrier.
        if (reference != object) {
            reference = object;
        }
    }

    /** Lets go of the reference, and of an array that has grown past {@code maxCapacity}. */
    public void release(int maxCapacity) {
        reference(null);
        if (array.length > maxCapacity) {
            array = new byte[INITIAL_CAPACITY];
            length = 0;
        }
    }
}
