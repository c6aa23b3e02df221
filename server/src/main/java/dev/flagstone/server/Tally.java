package dev.flagstone.server;

import java.util.concurrent.atomic.AtomicLongArray;

/** One event loop's counters. Only that loop writes them, so a count takes no atomic instruction. */
final class Tally {
    /** Keeps the tallies of two loops out of one cache line. */
    private static final int PADDING = 8;

    private static final int LAST_VERSION = PADDING + Counter.values().length;

    private final AtomicLongArray cells = new AtomicLongArray(LAST_VERSION + 1 + PADDING);

    void count(Counter counter) {
        add(counter, 1);
    }

    // The ordinal never leaves this class, and an EnumMap would box.
    @SuppressWarnings("EnumOrdinal")
    void add(Counter counter, long amount) {
        int cell = PADDING + counter.ordinal();
        cells.setOpaque(cell, cells.getPlain(cell) + amount);
    }

    @SuppressWarnings("EnumOrdinal")
    long get(Counter counter) {
        return cells.getOpaque(PADDING + counter.ordinal());
    }

    /** Returns the version of this loop's latest write. */
    long lastVersion() {
        return cells.getOpaque(LAST_VERSION);
    }

    void lastVersion(long version) {
        cells.setOpaque(LAST_VERSION, version);
    }
}
