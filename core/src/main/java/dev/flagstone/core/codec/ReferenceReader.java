package dev.flagstone.core.codec;

import java.util.Arrays;
import java.util.Objects;
import org.apache.fory.Fory;
import org.apache.fory.context.RefReader;
import org.apache.fory.memory.MemoryBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds objects by the numbers that {@link ReferenceWriter} gave them. A reference to an object that does not exist
 * yet fails here, where Fory's own reader would put null in its place.
 */
final class ReferenceReader implements RefReader {
    private static final int INITIAL_CAPACITY = 16;
    private static final int MAX_RETAINED = 1024;

    /** Stands for an object that {@code readResolve} turned into null. */
    private static final Object NULL = new Object();

    private @Nullable Object[] objects = new Object[INITIAL_CAPACITY];
    private int count;

    /** A stack of the numbers whose objects are yet to be made. */
    private int[] pending = new int[INITIAL_CAPACITY];

    private int pendingCount;
    private int lastReferenced;

    @Override
    public byte readRefOrNull(MemoryBuffer buffer) {
        byte flag = buffer.readByte();
        lastReferenced = flag == Fory.REF_FLAG ? Objects.checkIndex(buffer.readVarUInt32Small14(), count) : -1;
        return flag;
    }

    @Override
    public int tryPreserveRefId(MemoryBuffer buffer) {
        byte flag = readRefOrNull(buffer);
        return flag == Fory.REF_VALUE_FLAG ? preserveRefId() : flag;
    }

    @Override
    public int preserveRefId() {
        if (count == objects.length) {
            objects = Arrays.copyOf(objects, 2 * count);
        }
        return preserveRefId(count++);
    }

    @Override
    public int preserveRefId(int id) {
        if (pendingCount == pending.length) {
            pending = Arrays.copyOf(pending, 2 * pendingCount);
        }
        pending[pendingCount++] = id;
        return id;
    }

    @Override
    public int lastPreservedRefId() {
        return pending[pendingCount - 1];
    }

    @Override
    public boolean hasPreservedRefId() {
        return pendingCount > 0;
    }

    @Override
    public void reference(@Nullable Object object) {
        store(pending[--pendingCount], object);
    }

    @Override
    public void setReadRef(int id, @Nullable Object object) {
        // A serializer that makes its object last leaves the number on the stack. Left there, it would go to the
        // enclosing object: a sorted set would take the place of its comparator.
        if (pendingCount > 0 && pending[pendingCount - 1] == id && id >= 0) {
            pendingCount--;
        }
        store(id, object);
    }

    @Override
    public @Nullable Object getReadRef() {
        return lastReferenced < 0 ? null : getReadRef(lastReferenced);
    }

    @Override
    public @Nullable Object getReadRef(int id) {
        Object object = objects[id];
        if (object == null) {
            throw new CodecException("it has a cycle through a record, an immutable collection or another object "
                    + "that can only be made after its parts.");
        }
        return object == NULL ? null : object;
    }

    @Override
    public void reset() {
        if (objects.length > MAX_RETAINED || pending.length > MAX_RETAINED) {
            objects = new Object[INITIAL_CAPACITY];
            pending = new int[INITIAL_CAPACITY];
        } else {
            Arrays.fill(objects, 0, count, null);
        }
        count = 0;
        pendingCount = 0;
    }

    /** Returns the number that the last flag referred to, or -1 if it was no reference. */
    int lastReferenced() {
        return lastReferenced;
    }

    /** Returns the object, or null if it is not yet made. */
    @Nullable
    Object peek(int id) {
        return objects[id];
    }

    private void store(int id, @Nullable Object object) {
        // Most objects are announced twice, and the second write barrier is worth saving.
        if (id >= 0 && (object == null || objects[id] != object)) {
            objects[id] = object == null ? NULL : object;
        }
    }
}
