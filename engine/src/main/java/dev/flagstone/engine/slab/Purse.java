package dev.flagstone.engine.slab;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The memory that a shard has in hand during one operation: what it drew from the budget, and what it freed. Once
 * {@link #afford} has said yes, spending that much cannot fail, so no structure is ever left half built.
 */
final class Purse {
    private final Budget budget;
    private long bytes;
    private int pageCount;
    private @Nullable Page pages;

    Purse(Budget budget) {
        this.budget = budget;
    }

    boolean afford(long wanted) {
        if (bytes < wanted) {
            bytes += budget.take(wanted - bytes, Page.COST);
            if (bytes < wanted) {
                return false;
            }
        }
        while (pageCount < wanted / Page.COST) {
            keep(OffHeap.take());
        }
        return true;
    }

    Page spendPage() {
        Page page = requireNonNull(pages);
        pages = page.next;
        pageCount--;
        bytes -= Page.COST;
        return page;
    }

    void refund(Page page) {
        keep(page);
        bytes += Page.COST;
    }

    void spend(long amount) {
        bytes -= amount;
    }

    void refund(long amount) {
        bytes += amount;
    }

    /** Takes out as much of {@code wanted} as there is, for another shard. */
    long withdraw(long wanted) {
        long granted = Math.min(wanted, bytes);
        bytes -= granted;
        return granted;
    }

    boolean isEmpty() {
        return bytes == 0 && pageCount == 0;
    }

    /** Gives back all that is left. */
    void settle() {
        for (Page page = pages; page != null; page = pages) {
            pages = page.next;
            OffHeap.give(page);
        }
        pageCount = 0;
        budget.give(bytes);
        bytes = 0;
    }

    private void keep(Page page) {
        page.next = pages;
        pages = page;
        pageCount++;
    }
}
