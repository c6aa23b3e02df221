package dev.flagstone.core.codec;

import dev.flagstone.engine.Bytes;
import java.util.Objects;
import org.apache.fory.io.AbstractStreamReader;
import org.apache.fory.memory.MemoryAllocator;
import org.apache.fory.memory.MemoryBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Has Fory write straight into the caller's {@link Bytes}, and stops it when it asks for room past the limit.
 *
 * <p>Fory grows all buffers through one allocator. A buffer's stream reader, which writing never calls, is the only
 * thing that can be attached to it, and so is how the allocator finds the output that a buffer belongs to.
 */
final class Output extends AbstractStreamReader {
    /** Fory asks for room for the longest form of what it is about to write, such as all fields of a class. */
    private static final int SLACK = 64 * 1024;

    private static final byte[] NO_BYTES = {};

    private final MemoryBuffer buffer = MemoryBuffer.fromByteArray(NO_BYTES, 0, 0, this);
    private @Nullable Bytes target;
    private int offset;
    private int limit;
    private long refusedSize;

    /** Returns an allocator that serves outputs, and leaves other buffers to {@code others}. */
    static MemoryAllocator allocator(MemoryAllocator others) {
        return new MemoryAllocator() {
            @Override
            public MemoryBuffer allocate(int capacity) {
                return others.allocate(capacity);
            }

            @Override
            public void grow(MemoryBuffer buffer, int capacity) {
                if (buffer.getStreamReader() instanceof Output output) {
                    output.grow(capacity);
                } else {
                    others.grow(buffer, capacity);
                }
            }
        };
    }

    MemoryBuffer open(Bytes into, int offset, int limit) {
        this.target = into;
        this.offset = offset;
        this.limit = limit;
        pointTo(into.resize(offset));
        buffer.writerIndex(0);
        return buffer;
    }

    /** Sets the target's length to take in what was written. */
    void close() {
        int size = buffer.writerIndex();
        byte[] array = Objects.requireNonNull(target).resize(offset + size);
        if (buffer.getHeapMemory() != array) {
            // The application has since given Fory an allocator of its own.
            buffer.get(0, array, offset, size);
        }
        if (buffer.size() > Marshaller.MAX_RETAINED_BYTES) {
            buffer.pointTo(NO_BYTES, 0, 0);
        }
        target = null;
    }

    /** Returns the least size of an object that was stopped, else 0. A writeObject may wrap or swallow the exception. */
    long refusedSize() {
        return refusedSize;
    }

    private void grow(int capacity) {
        long size = Integer.toUnsignedLong(capacity) - SLACK;
        if (size > limit) {
            refusedSize = size;
            throw new CodecException("it is too large.");
        }
        pointTo(Objects.requireNonNull(target).resize(Math.addExact(offset, capacity)));
    }

    private void pointTo(byte[] array) {
        buffer.pointTo(array, offset, (int) Math.min(array.length - offset, (long) limit + SLACK));
    }
}
