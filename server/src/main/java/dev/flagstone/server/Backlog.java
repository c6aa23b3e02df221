package dev.flagstone.server;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What a client has sent and the server has not yet consumed. It stays off the heap, in the pooled buffers that it was
 * read into, so it grows with what arrives and never with what a request declares.
 */
final class Backlog {
    /** This much is not charged to the budget, so that small requests are always served. */
    private static final int FREE_BYTES = 32 << 10;

    private final ArrayDeque<ByteBuf> buffers = new ArrayDeque<>(2);
    private final AtomicLong budget;
    private int size;
    private long charged;
    private long toSkip;

    /** The size below which there is no point in looking at it again, unless an awaited line end comes first. */
    private int wanted = 1;

    private boolean lineEndAwaited;

    /** Takes its memory from {@code budget}, which all connections share. */
    Backlog(AtomicLong budget) {
        this.budget = budget;
    }

    int size() {
        return size;
    }

    /** Takes over the buffer. */
    void append(ByteBuf data) {
        if (toSkip > 0) {
            int skipped = (int) Math.min(toSkip, data.readableBytes());
            data.skipBytes(skipped);
            toSkip -= skipped;
        }
        int count = data.readableBytes();
        size += count;
        if (lineEndAwaited && data.bytesBefore((byte) '\n') >= 0) {
            lineEndAwaited = false;
            wanted = size;
        }
        ByteBuf last = buffers.peekLast();
        if (count == 0) {
            data.release();
        } else if (last != null && count <= last.writableBytes()) {
            // Otherwise a client that sends a byte at a time would hold a whole buffer with each.
            last.writeBytes(data);
            data.release();
        } else {
            buffers.addLast(data);
        }
    }

    void await(int count) {
        wanted = Math.max(wanted, count);
    }

    /** Waits for a line end that is not in what has arrived so far, or else for this many bytes. */
    void awaitLineEnd(int atMost) {
        wanted = atMost;
        lineEndAwaited = true;
    }

    /** Returns how many bytes were awaited, and ends the wait; or returns 0 if they are not here yet. */
    int takeAwaited() {
        if (size < wanted) {
            return 0;
        }
        int count = wanted;
        wanted = 1;
        lineEndAwaited = false;
        return count;
    }

    /** Copies the first bytes, and keeps them. */
    void copyTo(byte[] array, int count) {
        // A full turn of the queue, since an iterator would be garbage.
        int copied = 0;
        for (int left = buffers.size(); left > 0; left--) {
            ByteBuf buffer = buffers.removeFirst();
            int piece = Math.min(count - copied, buffer.readableBytes());
            if (piece > 0) {
                buffer.getBytes(buffer.readerIndex(), array, copied, piece);
                copied += piece;
            }
            buffers.addLast(buffer);
        }
    }

    /** Drops the first bytes. Those that are still to come are dropped as they arrive. */
    void discard(long count) {
        int left = (int) Math.min(count, size);
        toSkip += count - left;
        size -= left;
        while (left > 0) {
            ByteBuf first = buffers.getFirst();
            int piece = Math.min(left, first.readableBytes());
            left -= piece;
            if (!first.skipBytes(piece).isReadable()) {
                buffers.removeFirst().release();
            }
        }
    }

    /** Charges the budget for what is held now and for the replies that wait, and returns false on an overdraft. */
    boolean settle(long unreadReplies) {
        long more = (size > FREE_BYTES ? size : 0) + unreadReplies - charged;
        charged += more;
        return more == 0 || budget.addAndGet(-more) >= 0 || more < 0;
    }

    void clear() {
        discard(size);
        settle(0);
    }
}
