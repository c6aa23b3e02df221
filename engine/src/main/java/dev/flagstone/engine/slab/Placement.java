package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.OffHeap.NONE;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Finds one store's items their place: in the old item's chunk, in a free one, or in one that it makes free. It is
 * called with the shard locked. Where room has to come from another shard, it unlocks this one meanwhile.
 */
final class Placement {
    /** In place of the deadline of the item that is replaced: there is none. */
    static final long NEW_KEY = -1;

    /** The most that a shard frees on its own, so that it is never locked for long. */
    private static final long MAX_LOCAL_COST = 8L * Page.COST;

    /** The middle of an array, which has its cache lines to itself. */
    private static final int VERSION = 16;

    final boolean lean;

    private final Reclaimer reclaimer;
    private final Table[] tables;
    private final @Nullable Budget entries;
    private final AtomicLongArray versions = new AtomicLongArray(2 * VERSION);

    Placement(Reclaimer reclaimer, Table[] tables, @Nullable Budget entries, boolean lean) {
        this.lean = lean;
        this.reclaimer = reclaimer;
        this.tables = tables;
        this.entries = entries;
    }

    /**
     * Stores the item in place of {@code old}, if any. Returns null if making room may have changed the key's state, so
     * that the caller has to look again.
     */
    @Nullable
    Outcome place(Table table, Key key, int tag, Item item, long old, long oldDeadline, long now) {
        boolean created = oldDeadline == NEW_KEY;
        long ttl = created ? item.ttl() : item.updateTtl();
        if (created && ttl <= 0) {
            item.version(nextVersion(table));
            return Outcome.CREATED;
        }
        long limit = Clock.deadline(now, item.lifespan());
        long deadline = Math.min(limit, ttl == Item.KEEP_TTL ? oldDeadline : Clock.deadline(now, ttl));
        int traits = Items.traits(key, item);
        int length = key.length() + item.length();
        long state = Header.state(table.store.id, traits, deadline);
        if (old != NONE && Items.fits(table.shard.slabs, old, length, traits)) {
            item.version(nextVersion(table));
            table.rewrite(old, key, item, state, limit);
            if (!lean) {
                OffHeap.mark(old, false);
            }
        } else {
            Room room = old == NONE ? roomForNewKey(table, length, traits) : roomBeside(old, table, length, traits);
            if (room != Room.READY) {
                return room == Room.LOOK_AGAIN ? null : Outcome.FULL;
            }
            item.version(nextVersion(table));
            table.insert(old, key, tag, item, state, limit);
        }
        return created ? Outcome.CREATED : Outcome.UPDATED;
    }

    private long nextVersion(Table table) {
        return lean ? table.shard.nextVersion() : versions.incrementAndGet(VERSION);
    }

    long lastVersion() {
        return versions.get(VERSION);
    }

    void skipVersions(long last) {
        versions.accumulateAndGet(VERSION, last, Math::max);
    }

    private enum Room {
        READY,
        LOOK_AGAIN,
        NONE_LEFT
    }

    private Room roomForNewKey(Table table, int length, int traits) {
        Room room = entries == null || entries.take(1, 1) == 1 ? Room.READY : freeEntry(table, entries.limit());
        if (room != Room.READY) {
            return room;
        }
        boolean ready = false;
        try {
            ready = sweepUntilAffordable(table, length, traits, true);
        } finally {
            if (!ready) {
                table.store.giveEntries(1);
            }
        }
        return ready ? Room.READY : fromOtherShards(table, length, traits, true);
    }

    private Room roomBeside(long old, Table table, int length, int traits) {
        if (table.shard.purse.afford(table.cost(length, traits, false))) {
            return Room.READY;
        }
        // A write is a use, so the old item is not the first to go for its successor. It may move, though.
        Header.setTrait(old, Header.REWRITTEN, true);
        return sweepUntilAffordable(table, length, traits, false)
                ? Room.LOOK_AGAIN
                : fromOtherShards(table, length, traits, false);
    }

    private boolean sweepUntilAffordable(Table table, int length, int traits, boolean newKey) {
        Shard shard = table.shard;
        long since = shard.sweep.round();
        for (boolean first = true; ; first = false) {
            long cost = table.cost(length, traits, newKey);
            if (cost == 0 || shard.purse.afford(cost)) {
                return true;
            }
            if (cost > MAX_LOCAL_COST || (first && reclaimer.hasDead()) || !reclaimer.maySweep(shard)) {
                return false;
            }
            shard.sweep.step(since);
            shard.compact();
        }
    }

    private Room fromOtherShards(Table table, int length, int traits, boolean newKey) {
        Shard shard = table.shard;
        if (reclaimer.reapFor(shard)) {
            return Room.LOOK_AGAIN;
        }
        long cost = table.cost(length, traits, newKey);
        // What cannot fit even then must not cost the others their items.
        if (cost > MAX_LOCAL_COST && !reclaimer.couldFund(cost)) {
            return Room.NONE_LEFT;
        }
        // Where pinned items keep every page in use, evictions free no page, but they may free the chunk.
        return reclaimer.fund(shard, cost) || shard.purse.afford(table.cost(length, traits, newKey))
                ? Room.LOOK_AGAIN
                : Room.NONE_LEFT;
    }

    /** Evicts an item of this table and keeps its entry, unless the table is far short of its share. */
    private Room freeEntry(Table table, long maxEntries) {
        if (table.store.hasHadDeadlines() && reclaimer.reapFor(table.shard)) {
            return Room.LOOK_AGAIN;
        }
        if (table.policy() == null) {
            return Room.NONE_LEFT;
        }
        if (table.size() > maxEntries / tables.length / 2) {
            table.evict();
            return Room.READY;
        }
        table.shard.unlock();
        try {
            evictFromLargest();
        } finally {
            table.shard.lock();
        }
        return Room.LOOK_AGAIN;
    }

    private void evictFromLargest() {
        Table largest = tables[0];
        for (Table table : tables) {
            // Sizes read without their locks are good enough for a choice.
            largest = table.size() > largest.size() ? table : largest;
        }
        largest.shard.lock();
        try {
            if (largest.hasEvictable()) {
                largest.evict();
                largest.store.giveEntries(1);
            }
        } finally {
            largest.shard.unlock();
        }
    }
}
