package dev.flagstone.engine.slab;

import java.nio.MappedByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An array of longs that is paid for from the budget: on the heap while it is smaller than a page, else in pages. */
final class Words {
    static final Words EMPTY = new Words(0, new long[0], new MappedByteBuffer[0], new Page[0]);

    private static final int PER_PAGE = Page.SIZE / Long.BYTES;
    private static final int PAGE_SHIFT = Integer.numberOfTrailingZeros(PER_PAGE);

    private final int length;
    private final long @Nullable [] small;
    private final MappedByteBuffer[] views;
    private final Page[] pages;

    private Words(int length, long @Nullable [] small, MappedByteBuffer[] views, Page[] pages) {
        this.views = views;
        this.length = length;
        this.small = small;
        this.pages = pages;
    }

    int length() {
        return length;
    }

    long get(int index) {
        return small != null ? small[index] : views[index >>> PAGE_SHIFT].getLong(fieldOf(index));
    }

    void set(int index, long value) {
        if (small != null) {
            small[index] = value;
        } else {
            views[index >>> PAGE_SHIFT].putLong(fieldOf(index), value);
        }
    }

    void fill(int from, int to, long value) {
        for (int i = from; i < to; i++) {
            set(i, value);
        }
    }

    long cost() {
        return small != null ? heapBytes(length) : (long) pages.length * Page.COST;
    }

    /** Returns what the purse must afford before {@link #resize}. Shrinking is free. */
    long costToResize(int newLength) {
        if (newLength <= length) {
            return 0;
        }
        return newLength < PER_PAGE
                ? heapBytes(newLength - length)
                : (long) (pagesFor(newLength) - pages.length) * Page.COST;
    }

    /** Returns an array that takes over from this one, with the words that fit. Further words are undefined. */
    Words resize(int newLength, Purse purse) {
        Words resized = newLength == 0 ? EMPTY : withLength(newLength, purse);
        if (small != null || resized.small != null) {
            for (int i = Math.min(length, newLength) - 1; i >= 0; i--) {
                resized.set(i, get(i));
            }
        }
        for (int i = resized.pages.length; i < pages.length; i++) {
            purse.refund(pages[i]);
        }
        purse.refund(small != null ? heapBytes(length) : 0);
        purse.spend(resized.small != null ? heapBytes(newLength) : 0);
        return resized;
    }

    private Words withLength(int newLength, Purse purse) {
        long[] newSmall = newLength < PER_PAGE ? new long[newLength] : null;
        Page[] newPages = Arrays.copyOf(pages, pagesFor(newLength));
        MappedByteBuffer[] newViews = Arrays.copyOf(views, newPages.length);
        int count = pages.length;
        try {
            while (count < newPages.length) {
                Page page = purse.spendPage();
                newPages[count++] = page;
                newViews[count - 1] = OffHeap.view(page);
            }
            // Made only now, so that a reader who meets it by a race sees its arrays filled.
            return new Words(newLength, newSmall, newViews, newPages);
        } catch (OutOfMemoryError e) {
            while (count > pages.length) {
                purse.refund(newPages[--count]);
            }
            throw e;
        }
    }

    /** Returns the most words that cost no more than {@code length} do. */
    static int roundUp(int length) {
        return Math.max(length, pagesFor(length) * PER_PAGE);
    }

    private static int pagesFor(int length) {
        return length < PER_PAGE ? 0 : (length + PER_PAGE - 1) / PER_PAGE;
    }

    private static long heapBytes(int length) {
        return (long) length * Long.BYTES;
    }

    private static int fieldOf(int index) {
        return (index & (PER_PAGE - 1)) * Long.BYTES;
    }
}
