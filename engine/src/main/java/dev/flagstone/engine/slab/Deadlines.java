package dev.flagstone.engine.slab;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One shard's pages in a heap by their earliest deadline. Finding expired items this way costs an item no memory, and
 * costs a write that pushes its deadline back one comparison; the price is a scan of one page when its time comes.
 */
final class Deadlines {
    private final List<Page> heap = new ArrayList<>();
    private final AtomicLong earliestOfAllShards;
    private volatile long earliest = Clock.NEVER;

    Deadlines(AtomicLong earliestOfAllShards) {
        this.earliestOfAllShards = earliestOfAllShards;
    }

    /** Returns a time before which no item of this shard expires. Needs no lock. */
    long earliest() {
        return earliest;
    }

    Page first() {
        return heap.get(0);
    }

    /** Notes the deadline of an item. */
    void note(long item, long deadline) {
        if (deadline != Clock.NEVER) {
            Page page = OffHeap.page(item);
            if (deadline < page.earliestDeadline) {
                set(page, deadline);
            }
        }
    }

    void set(Page page, long deadline) {
        if (deadline == page.earliestDeadline) {
            return;
        }
        if (page.earliestDeadline == Clock.NEVER) {
            heap.add(page);
            page.deadlinePosition = heap.size() - 1;
        }
        page.earliestDeadline = deadline;
        Page misplaced = deadline == Clock.NEVER ? heap.remove(heap.size() - 1) : page;
        if (page.deadlinePosition < heap.size()) {
            sift(misplaced, page.deadlinePosition);
        }
        publish(heap.isEmpty() ? Clock.NEVER : first().earliestDeadline);
    }

    private void publish(long deadline) {
        if (deadline != earliest) {
            earliest = deadline;
            if (deadline < earliestOfAllShards.get()) {
                earliestOfAllShards.accumulateAndGet(deadline, Math::min);
            }
        }
    }

    private void sift(Page page, int from) {
        int position = from;
        while (position > 0 && deadlineAt((position - 1) / 2) > page.earliestDeadline) {
            place(heap.get((position - 1) / 2), position);
            position = (position - 1) / 2;
        }
        for (int child = 2 * position + 1; child < heap.size(); child = 2 * position + 1) {
            if (child + 1 < heap.size() && deadlineAt(child + 1) < deadlineAt(child)) {
                child++;
            }
            if (deadlineAt(child) >= page.earliestDeadline) {
                break;
            }
            place(heap.get(child), position);
            position = child;
        }
        place(page, position);
    }

    private long deadlineAt(int position) {
        return heap.get(position).earliestDeadline;
    }

    private void place(Page page, int position) {
        heap.set(position, page);
        page.deadlinePosition = position;
    }
}
