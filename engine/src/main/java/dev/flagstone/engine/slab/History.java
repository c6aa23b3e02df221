package dev.flagstone.engine.slab;

/**
 * What a table remembers of keys, present or not: how often each was seen lately, and which were just turned out.
 *
 * <pre>
 *   | count-min sketch: 16 counters of 4 bits a word | ghosts: rejected tag: 32, evicted tag: 32 a word |
 * </pre>
 *
 * <p>A key's four counters lie in two neighbouring words, so that it costs one cache miss. The ghosts are two
 * direct-mapped tables, of which as much is in use as makes a twentieth of the table's items.
 */
final class History {
    private static final int ROWS = 4;
    private static final int MAX_COUNT = 15;
    private static final long ALL_BUT_TOP_BITS = 0x7777_7777_7777_7777L;
    private static final int COUNTS_PER_ITEM_BEFORE_HALVING = 20;
    private static final int ITEMS_PER_GHOST = 20;
    private static final int HOMES_PER_PAIR = 4;
    private static final int REJECTED = 0;
    private static final int EVICTED = Integer.SIZE;

    private Words words = Words.EMPTY;
    private int pairs;
    private long counts;

    long cost() {
        return words.cost();
    }

    long costToResize(int homes) {
        return words.costToResize(lengthFor(homes));
    }

    /** Forgets all. Tables are resized while they fill, and a resize is rare once they are full. */
    void resize(int homes, Purse purse) {
        words = words.resize(lengthFor(homes), purse);
        words.fill(0, words.length(), 0);
        pairs = homes / HOMES_PER_PAIR + 1;
        counts = 0;
    }

    private static int lengthFor(int homes) {
        return homes == 0 ? 0 : 2 * (homes / HOMES_PER_PAIR + 1) + homes / ITEMS_PER_GHOST + 1;
    }

    int frequency(int tag) {
        long hash = spread(tag);
        int pair = pairOf(hash);
        return frequency(hash, words.get(pair), words.get(pair + 1));
    }

    private static int frequency(long hash, long first, long second) {
        return Math.min(
                Math.min(counter(first, hash, 0), counter(first, hash, 1)),
                Math.min(counter(second, hash, 2), counter(second, hash, 3)));
    }

    /** Counts one sighting, raising only the counters that hold the estimate down. */
    void count(int tag, int items) {
        long hash = spread(tag);
        int pair = pairOf(hash);
        long first = words.get(pair);
        long second = words.get(pair + 1);
        int frequency = frequency(hash, first, second);
        if (frequency < MAX_COUNT) {
            words.set(pair, first + raise(first, hash, 0, frequency) + raise(first, hash, 1, frequency));
            words.set(pair + 1, second + raise(second, hash, 2, frequency) + raise(second, hash, 3, frequency));
        }
        // Halving reads the whole sketch, so a table that was nearly emptied must not do it often.
        if (++counts >= Math.max((long) COUNTS_PER_ITEM_BEFORE_HALVING * items, pairs)) {
            for (int i = 0; i < 2 * pairs; i++) {
                words.set(i, (words.get(i) >>> 1) & ALL_BUT_TOP_BITS);
            }
            counts = 0;
        }
    }

    void rejected(int tag, int items) {
        remember(tag, items, REJECTED);
    }

    void evicted(int tag, int items) {
        remember(tag, items, EVICTED);
    }

    /** Returns 1 for a key that was just rejected, -1 for one that was just evicted, else 0, and forgets that. */
    int recall(int tag, int items) {
        int at = ghostOf(tag, items);
        long ghosts = words.get(at);
        int shift = (int) (ghosts >>> REJECTED) == ~tag ? REJECTED : (int) (ghosts >>> EVICTED) == ~tag ? EVICTED : -1;
        if (shift < 0) {
            return 0;
        }
        words.set(at, ghosts & ~(0xFFFF_FFFFL << shift));
        return shift == REJECTED ? 1 : -1;
    }

    private void remember(int tag, int items, int shift) {
        int at = ghostOf(tag, items);
        words.set(at, (words.get(at) & ~(0xFFFF_FFFFL << shift)) | Integer.toUnsignedLong(~tag) << shift);
    }

    private int ghostOf(int tag, int items) {
        // In steps of a quarter, so that the ghosts stay where they are while the table's size wavers.
        int wanted = items / ITEMS_PER_GHOST + 1;
        int stepped = wanted & -Math.max(1, Integer.highestOneBit(wanted) / 4);
        int inUse = Math.min(stepped, words.length() - 2 * pairs);
        return 2 * pairs + (int) (((long) tag * inUse) >>> Index.TAG_BITS);
    }

    private int pairOf(long hash) {
        return 2 * (int) (((hash >>> Integer.SIZE) * pairs) >>> Integer.SIZE);
    }

    private static long raise(long word, long hash, int row, int frequency) {
        return counter(word, hash, row) == frequency ? 1L << shift(hash, row) : 0;
    }

    private static int counter(long word, long hash, int row) {
        return (int) (word >>> shift(hash, row)) & MAX_COUNT;
    }

    /** Each row has half a word to itself. */
    private static int shift(long hash, int row) {
        return (row & 1) * Integer.SIZE + ((int) (hash >>> (3 * row)) & 7) * ROWS;
    }

    private static long spread(int tag) {
        return KeyHash.fold(tag + 0x632BE59BD9B4E019L, 0x9E3779B97F4A7C15L);
    }
}
