package dev.flagstone.engine.slab;

/**
 * The first 28 bytes of an item.
 *
 * <pre>
 *    0  version   64 bits; 0 while the item is rewritten in place
 *    8  state     | deadline: 40 | store: 14 | traits: 8 | kind: 2 |
 *   16  shape     | older item: 37 | newer item, high bits: 5 | key length: 11 | value length: 11 |
 *   24            | newer item, low bits: 32 |
 * </pre>
 *
 * <p>Every chunk has a kind at byte 8, so a page can be walked. The links are those of the eviction queue, in units of
 * eight bytes. The lengths serve a {@link #WHOLE} item; a {@link Chain} keeps longer ones.
 */
final class Header {
    static final int SIZE = 28;
    static final int VERSION = 0;
    static final int STATE = 8;
    static final int SHAPE = 16;
    private static final int NEWER_LOW = 24;

    static final long BEING_WRITTEN = 0;

    /** Kind: an item in one chunk. */
    static final int WHOLE = 1;

    /** Kind: the first chunk of an item in several. */
    static final int CHAINED = 2;

    /** Kind: a further chunk. */
    static final int PART = 3;

    private static final int KIND_MASK = 3;

    static final int OBJECT_KEY = 1 << 2;
    static final int HAS_FLAGS = 1 << 3;
    static final int HAS_LIMIT = 1 << 4;
    static final int HAS_REFERENCES = 1 << 5;

    /** Written again since the policy last looked, which counts as a use. */
    static final int REWRITTEN = 1 << 6;

    static final int IN_WINDOW = 1 << 7;

    static final int ANNOTATED = 1 << 8;

    /** Keeps what the read mark said, once the policy has cleared that. */
    static final int WAS_READ = 1 << 9;

    private static final int STORE_SHIFT = 10;
    private static final int DEADLINE_SHIFT = Long.SIZE - Clock.DEADLINE_BITS;
    static final int MAX_STORES = 1 << (DEADLINE_SHIFT - STORE_SHIFT);

    private static final int LENGTH_BITS = 11;
    private static final int LENGTH_MASK = (1 << LENGTH_BITS) - 1;
    private static final int NEWER_SHIFT = 2 * LENGTH_BITS;
    private static final int OLDER_SHIFT = NEWER_SHIFT + 5;
    private static final long LENGTHS = (1L << NEWER_SHIFT) - 1;
    private static final long OLDER = -1L << OLDER_SHIFT;
    private static final long NEWER_HIGH = ~(OLDER | LENGTHS);
    private static final int UNIT_SHIFT = 3;

    private Header() {}

    static long version(long item) {
        return OffHeap.getLong(item, VERSION);
    }

    static long state(long chunk) {
        return OffHeap.getLong(chunk, STATE);
    }

    static long state(int store, int traits, long deadline) {
        return deadline << DEADLINE_SHIFT | (long) store << STORE_SHIFT | traits;
    }

    static long deadlineOf(long item) {
        return deadline(state(item));
    }

    static void markFree(long chunk) {
        OffHeap.putLong(chunk, STATE, 0);
    }

    static int kind(long state) {
        return (int) state & KIND_MASK;
    }

    static boolean isFree(long state) {
        return kind(state) == 0;
    }

    static boolean isItem(long state) {
        return kind(state) == WHOLE || kind(state) == CHAINED;
    }

    static boolean has(long state, int trait) {
        return (state & trait) != 0;
    }

    static void setTrait(long item, int trait, boolean on) {
        long state = state(item);
        OffHeap.putLong(item, STATE, on ? state | trait : state & ~trait);
    }

    static int store(long state) {
        return (int) (state >>> STORE_SHIFT) & (MAX_STORES - 1);
    }

    static long deadline(long state) {
        return state >>> DEADLINE_SHIFT;
    }

    static void setDeadline(long item, long deadline) {
        OffHeap.putLong(item, STATE, deadline << DEADLINE_SHIFT | (state(item) & ~(-1L << DEADLINE_SHIFT)));
    }

    static int keyLength(long shape) {
        return ((int) shape >>> LENGTH_BITS) & LENGTH_MASK;
    }

    static int valueLength(long shape) {
        return (int) shape & LENGTH_MASK;
    }

    static long withLengths(long shape, int keyLength, int valueLength) {
        return (shape & ~LENGTHS) | (long) keyLength << LENGTH_BITS | valueLength;
    }

    static long older(long item) {
        return OffHeap.getLong(item, SHAPE) >>> OLDER_SHIFT << UNIT_SHIFT;
    }

    static void setOlder(long item, long older) {
        OffHeap.putLong(item, SHAPE, (OffHeap.getLong(item, SHAPE) & ~OLDER) | older >>> UNIT_SHIFT << OLDER_SHIFT);
    }

    static long newer(long item) {
        long high = (OffHeap.getLong(item, SHAPE) & NEWER_HIGH) >>> NEWER_SHIFT;
        return (high << Integer.SIZE | Integer.toUnsignedLong(OffHeap.getInt(item, NEWER_LOW))) << UNIT_SHIFT;
    }

    static void setNewer(long item, long newer) {
        long units = newer >>> UNIT_SHIFT;
        long high = units >>> Integer.SIZE << NEWER_SHIFT;
        OffHeap.putLong(item, SHAPE, (OffHeap.getLong(item, SHAPE) & ~NEWER_HIGH) | high);
        OffHeap.putInt(item, NEWER_LOW, (int) units);
    }
}
