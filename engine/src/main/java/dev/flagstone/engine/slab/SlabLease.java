package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.OffHeap.NONE;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Outcome;

/** One turn at a {@link KeyLock}. Its write acts on the item as the holder saw it, even if that has gone since. */
final class SlabLease implements Lease {
    private final Table table;
    private final Key key;
    private final KeyLock lock;
    private final long deadlineSeen;
    private final int[] depth;
    private boolean written;
    private boolean closed;

    SlabLease(Table table, Key key, KeyLock lock, long deadlineSeen, int[] depth) {
        this.table = table;
        this.key = key;
        this.lock = lock;
        this.deadlineSeen = deadlineSeen;
        this.depth = depth;
        depth[0]++;
    }

    @Override
    public boolean found() {
        return deadlineSeen != Placement.NEW_KEY;
    }

    @Override
    public Outcome put(Item item) {
        SlabStore store = table.store;
        checkUnused();
        Outcome outcome = item.length() > store.maxValueSize() ? Outcome.TOO_LARGE : null;
        table.shard.lock();
        try {
            while (outcome == null) {
                store.checkOpen();
                if (lock.superseded) {
                    outcome = found() ? Outcome.UPDATED : Outcome.CREATED;
                } else {
                    long old = table.find(key, lock.tag);
                    long deadline = old == NONE ? deadlineSeen : Header.deadlineOf(old);
                    outcome =
                            store.placement.place(table, key, lock.tag, item, old, deadline, store.clock.nowFor(item));
                }
            }
        } finally {
            table.shard.unlock();
        }
        written = outcome.applied();
        return outcome;
    }

    @Override
    public Outcome delete() {
        checkUnused();
        table.shard.lock();
        try {
            table.store.checkOpen();
            long old = lock.superseded ? NONE : table.find(key, lock.tag);
            if (old != NONE) {
                table.delete(old, lock.tag);
            }
        } finally {
            table.shard.unlock();
        }
        written = found();
        return found() ? Outcome.DELETED : Outcome.NOT_FOUND;
    }

    private void checkUnused() {
        if (closed || written) {
            throw new IllegalStateException("A lease allows one write, before it is closed");
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            depth[0]--;
            table.shard.lock();
            table.locks.unlockWithShard(lock);
        }
    }
}
