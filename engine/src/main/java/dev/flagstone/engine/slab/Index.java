package dev.flagstone.engine.slab;

import dev.flagstone.engine.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds items by tag, the top bits of their key's hash.
 *
 * <pre>
 *   slot   | tag: 27 | address / 8: 37 |      all ones is empty
 * </pre>
 *
 * <p>It probes linearly and keeps its slots sorted by tag, each at or after a home that rises with the tag. So a miss
 * ends as early as a hit, even when seven slots in eight are taken; any size works, and a resize happens in place and
 * reads no item; and a range of tags names the same keys before and after one, which is all that a cursor needs.
 *
 * <p>Writers hold the shard's lock and keep the sequence odd while they change slots. An item is freed or moved only
 * after the sequence has passed it by, so a reader that finds the sequence unchanged has read nothing but live items.
 */
final class Index {
    static final int TAG_BITS = 27;

    private static final int TAG_SHIFT = Long.SIZE - TAG_BITS;
    private static final long EMPTY = -1;
    private static final int MAX_OVERFLOW = 64;
    private static final VarHandle SEQUENCE;

    static {
        try {
            SEQUENCE = MethodHandles.lookup().findVarHandle(Index.class, "sequence", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private Words slots = Words.EMPTY;

    /** How many slots are some tag's home. Runs overflow into the rest, and the last slot stays empty. */
    private int homes;

    private int size;
    private int sequence;

    static int tag(long hash) {
        return Math.min(tagOf(hash), tagOf(EMPTY) - 1);
    }

    int size() {
        return size;
    }

    int homes() {
        return homes;
    }

    long cost() {
        return slots.cost();
    }

    /** Begins a read without the lock. A stamp that was taken during a change never passes. */
    int stamp() {
        return (int) SEQUENCE.getAcquire(this) & ~1;
    }

    boolean unchangedSince(int stamp) {
        VarHandle.acquireFence();
        return (int) SEQUENCE.getOpaque(this) == stamp;
    }

    /**
     * Returns the first item with this tag, or none. It is nearly always the only one, and this is small enough for the
     * compiler to inline, which {@link #find} is not. Worthless if the index has changed meanwhile.
     */
    long first(int tag) {
        Words slots = this.slots;
        for (int at = home(tag, homes); at < slots.length(); at++) {
            long slot = slots.get(at);
            if (tagOf(slot) >= tag) {
                return tagOf(slot) == tag ? addressOf(slot) : OffHeap.NONE;
            }
        }
        return OffHeap.NONE;
    }

    /** Returns the item whose key has this very form, or none. Worthless if the index has changed since the stamp. */
    long find(Key key, int tag, int stamp) {
        Words slots = this.slots;
        for (int at = home(tag, homes); at < slots.length(); at++) {
            long slot = slots.get(at);
            if (tagOf(slot) >= tag) {
                if (tagOf(slot) > tag || !unchangedSince(stamp)) {
                    break;
                }
                if (Items.hasKey(addressOf(slot), key)) {
                    return addressOf(slot);
                }
            }
        }
        return OffHeap.NONE;
    }

    /** Visits the items whose tags lie between two, both included. It stops once the index has changed. */
    void forEach(int firstTag, int lastTag, int stamp, LongConsumer action) {
        Words slots = this.slots;
        int homes = this.homes;
        int lastHome = home(lastTag, homes);
        for (int at = home(firstTag, homes); at < slots.length(); at++) {
            long slot = slots.get(at);
            if (slot == EMPTY ? at >= lastHome : tagOf(slot) > lastTag || !unchangedSince(stamp)) {
                return;
            }
            if (slot != EMPTY && tagOf(slot) >= firstTag) {
                action.accept(addressOf(slot));
            }
        }
    }

    /** Adds an item. There must be {@linkplain #hasOverflowRoom room}. */
    void add(int tag, long item) {
        int at = home(tag, homes);
        while (tagOf(slots.get(at)) <= tag) {
            at++;
        }
        beginChange();
        for (long carried = slot(tag, item); carried != EMPTY; at++) {
            long displaced = slots.get(at);
            slots.set(at, carried);
            carried = displaced;
        }
        size++;
        endChange();
    }

    void remove(int tag, long item) {
        int at = positionOf(tag, item);
        beginChange();
        for (long next = slots.get(at + 1);
                next != EMPTY && home(tagOf(next), homes) <= at;
                next = slots.get(++at + 1)) {
            slots.set(at, next);
        }
        slots.set(at, EMPTY);
        size--;
        endChange();
    }

    void replace(int tag, long item, long replacement) {
        int at = positionOf(tag, item);
        beginChange();
        slots.set(at, slot(tag, replacement));
        endChange();
    }

    /** Removes all items, and then hands each to {@code free}, if there is one. */
    void clear(Purse purse, @Nullable LongConsumer free) {
        Words cleared = slots;
        beginChange();
        slots = Words.EMPTY;
        homes = 0;
        size = 0;
        endChange();
        for (int at = 0; free != null && at < cleared.length(); at++) {
            if (cleared.get(at) != EMPTY) {
                free.accept(addressOf(cleared.get(at)));
            }
        }
        cleared.resize(0, purse);
    }

    /** Makes every read that is under way start again. */
    void invalidate() {
        beginChange();
        endChange();
    }

    /** Returns whether one more item of any tag leaves the last slot empty. */
    boolean hasOverflowRoom() {
        return slots.length() > 0 && slots.get(slots.length() - 2) == EMPTY;
    }

    /** Returns the slots that an index with about so many homes has, given the items that this one holds. */
    private int lengthFor(int wantedHomes) {
        return wantedHomes == 0 ? 0 : Words.roundUp(wantedHomes + overflowFor(wantedHomes));
    }

    private int overflowFor(int newHomes) {
        int needed = 0;
        if (newHomes < homes) {
            for (int at = 0, end = 0; at < slots.length(); at++) {
                if (slots.get(at) != EMPTY) {
                    end = Math.max(end, home(tagOf(slots.get(at)), newHomes)) + 1;
                    needed = Math.max(needed, end - newHomes);
                }
            }
        } else {
            // More homes never lengthen the last run.
            for (int at = homes; at < slots.length() && slots.get(at) != EMPTY; at++) {
                needed++;
            }
        }
        return 2 * needed + Math.min(newHomes / 2, MAX_OVERFLOW) + 2;
    }

    long costToResize(int wantedHomes) {
        return slots.costToResize(lengthFor(wantedHomes));
    }

    /** Resizes to at least so many homes. Readers wait meanwhile, which spares the memory for a second copy. */
    void resize(int wantedHomes, Purse purse) {
        int oldLength = slots.length();
        int length = lengthFor(wantedHomes);
        int newHomes = length == 0 ? 0 : length - overflowFor(wantedHomes);
        beginChange();
        try {
            if (length > oldLength) {
                slots = slots.resize(length, purse);
                slots.fill(oldLength, length, EMPTY);
            }
            spread(pack(), newHomes);
            homes = newHomes;
            if (length < oldLength) {
                slots = slots.resize(length, purse);
            }
        } finally {
            endChange();
        }
    }

    /** Moves all slots to the far end, from where each only has to move back. Returns where they begin. */
    private int pack() {
        int to = slots.length();
        for (int from = to - 1; from >= 0; from--) {
            long slot = slots.get(from);
            if (slot != EMPTY) {
                slots.set(from, EMPTY);
                slots.set(--to, slot);
            }
        }
        return to;
    }

    private void spread(int start, int newHomes) {
        for (int from = start, to = 0; from < slots.length(); from++, to++) {
            long slot = slots.get(from);
            to = Math.max(to, home(tagOf(slot), newHomes));
            slots.set(from, EMPTY);
            slots.set(to, slot);
        }
    }

    private int positionOf(int tag, long item) {
        long slot = slot(tag, item);
        int at = home(tag, homes);
        while (slots.get(at) != slot) {
            at++;
        }
        return at;
    }

    private void beginChange() {
        SEQUENCE.setOpaque(this, sequence + 1);
        VarHandle.storeStoreFence();
    }

    private void endChange() {
        SEQUENCE.setRelease(this, sequence + 1);
        VarHandle.storeStoreFence();
    }

    private static int home(int tag, int homes) {
        return (int) (((long) tag * homes) >>> TAG_BITS);
    }

    private static long slot(int tag, long item) {
        return (long) tag << TAG_SHIFT | item / SizeClasses.ALIGNMENT;
    }

    private static int tagOf(long slot) {
        return (int) (slot >>> TAG_SHIFT);
    }

    private static long addressOf(long slot) {
        return (slot & ~(-1L << TAG_SHIFT)) * SizeClasses.ALIGNMENT;
    }
}
