package dev.flagstone.server;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A window on the start of the backlog that the event loop is serving: the bytes of {@link #array} from {@link
 * #position} to {@link #limit}. A codec that needs more says how much and gives up. It is called again, with the same
 * request at the position, once the window can show that much.
 */
final class Input {
    /** How much the window shows unless more is needed. */
    private static final int SIZE = 32 << 10;

    byte[] array = new byte[SIZE];
    int position;
    int limit;

    private @Nullable Backlog backlog;

    void begin(Backlog source) {
        if (backlog != source) {
            backlog = source;
        }
        position = 0;
        limit = 0;
        refill();
    }

    int available() {
        return limit - position;
    }

    /** Returns whether the window has this many bytes, and otherwise asks for them. */
    boolean has(long count) {
        if (count <= available()) {
            return true;
        }
        backlog().await((int) count);
        return false;
    }

    /** Asks for the rest of a line that has no end in the window, and may have up to {@code maxSize} bytes. */
    void awaitLineEnd(int maxSize) {
        int unconsumed = backlog().size() - position;
        if (available() == 0) {
            return;
        }
        if (unconsumed > available()) {
            backlog().await(Math.min(unconsumed, 2 * available()));
        } else {
            backlog().awaitLineEnd(maxSize);
        }
    }

    /** Consumes this many bytes, which need not have arrived. */
    void skip(long count) {
        if (count <= available()) {
            position += (int) count;
        } else {
            empty(position + count);
        }
    }

    /** Moves the window on. Returns false if what was asked for has not arrived. */
    boolean refill() {
        empty(position);
        int wanted = backlog().takeAwaited();
        if (wanted == 0) {
            return false;
        }
        limit = Math.min(backlog().size(), Math.max(SIZE, wanted));
        if (limit > array.length) {
            array = new byte[limit + Math.min(limit / 4, 1 << 20)];
        }
        backlog().copyTo(array, limit);
        return true;
    }

    /** Drops what was consumed from the backlog, and an array that has grown past {@code maxCapacity}. */
    void end(int maxCapacity) {
        empty(position);
        if (array.length > maxCapacity) {
            array = new byte[SIZE];
        }
    }

    private void empty(long consumed) {
        backlog().discard(consumed);
        position = 0;
        limit = 0;
    }

    private Backlog backlog() {
        return Objects.requireNonNull(backlog);
    }
}
