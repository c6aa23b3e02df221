package dev.flagstone.engine.slab;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Key;
import java.util.LinkedHashMap;
import java.util.Map;

/** One lock's worth of a memory: its pages, and a table for each store that has items in them. */
final class Shard {
    /** How long a dead item that cannot be reclaimed just now is left alone. */
    static final int POSTPONE_MILLIS = 50;

    final Purse purse;
    final Deadlines deadlines;
    final Slabs slabs;
    final Sweep sweep;

    private final SpinLock lock = new SpinLock();
    private final Map<Integer, Table> tables = new LinkedHashMap<>();
    private final Budget budget;
    private final KeyHash hash;
    private final Key scratch = new Key();
    private final Slabs.Mover mover = this::moved;

    /** How many items here a policy may evict. */
    long evictable;

    /** What the other items take, and their indexes. */
    long pinnedBytes;

    Shard(Budget budget, SizeClasses classes, KeyHash hash, Deadlines deadlines) {
        this.purse = new Purse(budget);
        this.deadlines = deadlines;
        this.slabs = new Slabs(classes, purse, deadlines);
        this.sweep = new Sweep(tables.values(), () -> evictable > 0);
        this.budget = budget;
        this.hash = hash;
    }

    void lock() {
        lock.lock();
    }

    /** Hands what was freed to the other shards, and unlocks. */
    void unlock() {
        try {
            compact();
            if (!purse.isEmpty()) {
                purse.settle();
            }
        } finally {
            lock.unlock();
        }
    }

    long nextVersion() {
        return lock.nextTicket();
    }

    void compact() {
        if (slabs.isSparse()) {
            try {
                slabs.compact(mover);
            } catch (OutOfMemoryError e) {
                // Compaction can wait, and whoever unlocks has done what it came for.
            }
        }
    }

    boolean hasPlenty() {
        return budget.used() < budget.limit() / 4;
    }

    void add(Table table) {
        tables.put(table.store.id, table);
    }

    void remove(Table table) {
        tables.remove(table.store.id);
        sweep.forget(table);
    }

    /** Works out a stored item's tag, which no header has room for. */
    int tagOf(long item) {
        Items.readKey(item, scratch);
        int tag = Index.tag(hash.of(scratch));
        scratch.release(Page.SIZE);
        return tag;
    }

    /** Reclaims the dead items of the page that is due first, if one is. Returns false if a listener is behind. */
    boolean reapPage(long now) {
        if (deadlines.earliest() > now) {
            return true;
        }
        boolean allReady = true;
        Page page = deadlines.first();
        int chunkSize = slabs.chunkSize(page);
        long earliest = Clock.NEVER;
        // Freeing the last item releases the page, and that ends the walk.
        for (long chunk = page.address; chunk < page.address + page.carved; chunk += chunkSize) {
            long state = Header.state(chunk);
            if (Header.isItem(state)) {
                if (Header.deadline(state) > now) {
                    earliest = Math.min(earliest, Header.deadline(state));
                } else {
                    Table table = tableOf(chunk);
                    boolean ready = table.isListenerReady();
                    if (!ready || !table.reap(chunk)) {
                        earliest = Math.min(earliest, now + POSTPONE_MILLIS);
                    }
                    allReady &= ready;
                }
            }
        }
        deadlines.set(page, earliest);
        return allReady;
    }

    private void moved(long from, long to) {
        Table table = tableOf(Chain.headOf(from));
        if (Header.isItem(Header.state(to))) {
            table.moved(from, to);
            Chain.relink(to);
        } else {
            Chain.relink(to);
            table.index.invalidate();
        }
    }

    private Table tableOf(long item) {
        return requireNonNull(tables.get(Header.store(Header.state(item))));
    }
}
