package dev.flagstone.server;

import java.util.Arrays;

/**
 * Tells from an item's version when it was written, which spares every item a timestamp. It notes the highest version
 * once a second, and thins out the older notes when it is full: the longer ago, the coarser.
 */
final class Timeline {
    private static final int CAPACITY = 1024;

    private final long[] seconds = new long[CAPACITY];
    private final long[] versions = new long[CAPACITY];
    private int size = 1;

    /** Notes that each version above {@code version} was given out in this second or later. */
    synchronized void note(long second, long version) {
        if (versions[size - 1] == version) {
            size--;
        } else if (size == CAPACITY) {
            thinOut(second);
        }
        seconds[size] = second;
        versions[size++] = version;
    }

    /** Keeps the notes that lie a sixteenth of their age apart: a few hundred, even after years. */
    private void thinOut(long now) {
        int kept = 1;
        for (int i = 1; i < size; i++) {
            if (i == size - 1 || seconds[i + 1] - seconds[kept - 1] > (now - seconds[i]) / 16) {
                seconds[kept] = seconds[i];
                versions[kept++] = versions[i];
            }
        }
        size = kept;
    }

    synchronized long secondOf(long version) {
        int found = Arrays.binarySearch(versions, 0, size, version);
        int firstNotBelow = found >= 0 ? found : -found - 1;
        return seconds[Math.max(0, firstNotBelow - 1)];
    }
}
