package dev.flagstone.server;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What a client has sent and the server has not yet consumed: the bytes of {@link #array} from {@link #position} to
 * {@link #limit}. The array is borrowed from a pool, and only while there are such bytes. It grows with what arrives,
 * never with what a request declares.
 */
final class Input {
    /** A buffer up to this size is not charged to the budget, so that small requests are always served. */
    private static final int FREE_CAPACITY = 32 << 10;

    private static final byte[] EMPTY = {};

    byte[] array = EMPTY;
    int position;
    int limit;

    private final ByteBufAllocator allocator;
    private final AtomicLong budget;
    private @Nullable ByteBuf buffer;
    private int end;
    private int charged;
    private long toSkip;

    /** Takes the memory for large requests from {@code budget}, which all connections share. */
    Input(ByteBufAllocator allocator, AtomicLong budget) {
        this.allocator = allocator;
        this.budget = budget;
    }

    int available() {
        return limit - position;
    }

    /** Consumes this many bytes. Those that are still to come are dropped as they arrive. */
    void skip(long count) {
        int now = (int) Math.min(count, available());
        position += now;
        toSkip += count - now;
    }

    /** Copies the data to the end, or returns false if the budget is spent. */
    boolean append(ByteBuf data) {
        int skipped = (int) Math.min(toSkip, data.readableBytes());
        toSkip -= skipped;
        int count = data.readableBytes() - skipped;
        if (count > end - limit && !grow(count)) {
            return false;
        }
        data.getBytes(data.readerIndex() + skipped, array, limit, count);
        limit += count;
        return true;
    }

    private boolean grow(int count) {
        int held = available();
        int capacity = held + count + held / 2;
        int charge = capacity > FREE_CAPACITY ? capacity : 0;
        if (charge > 0 && budget.get() + charged < charge) {
            return false;
        }
        ByteBuf larger = allocator.heapBuffer(capacity, capacity);
        int offset = larger.arrayOffset();
        System.arraycopy(array, position, larger.array(), offset, held);
        release();
        if (charge > 0) {
            budget.addAndGet(-charge);
        }
        charged = charge;
        buffer = larger;
        array = larger.array();
        position = offset;
        limit = offset + held;
        end = offset + capacity;
        return true;
    }

    /** Returns the array to the pool, with whatever it holds. */
    void release() {
        if (buffer != null) {
            buffer.release();
            buffer = null;
        }
        if (charged > 0) {
            budget.addAndGet(charged);
            charged = 0;
        }
        array = EMPTY;
        position = 0;
        limit = 0;
        end = 0;
    }
}
