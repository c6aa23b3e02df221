package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.OffHeap.NONE;

/** Items in the order of their arrival, linked through their headers. */
final class ItemQueue {
    private long oldest = NONE;
    private long newest = NONE;
    private int size;

    int size() {
        return size;
    }

    long oldest() {
        return oldest;
    }

    void add(long item) {
        join(newest, item);
        join(item, NONE);
        size++;
    }

    void remove(long item) {
        join(Header.older(item), Header.newer(item));
        size--;
    }

    /** Sends the oldest item to the back. */
    void rotate() {
        long item = oldest;
        remove(item);
        add(item);
    }

    void replace(long item, long replacement) {
        long newer = Header.newer(item);
        join(Header.older(item), replacement);
        join(replacement, newer);
    }

    private void join(long older, long newer) {
        if (older == NONE) {
            oldest = newer;
        } else {
            Header.setNewer(older, newer);
        }
        if (newer == NONE) {
            newest = older;
        } else {
            Header.setOlder(newer, older);
        }
    }
}
