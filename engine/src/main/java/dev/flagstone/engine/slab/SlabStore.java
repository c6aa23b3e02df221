package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.OffHeap.NONE;
import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Usage;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes each call to its key's table, and decides there whether it applies. */
final class SlabStore implements Store {
    /** How often a read is tried without the lock. */
    private static final int OPTIMISTIC_READS = 16;

    final int id;
    final Table[] tables;
    final Placement placement;
    final Clock clock;

    private final SlabMemory memory;
    private final KeyHash hash;

    /** The tables' own. A read is a chain of loads that wait for each other, and this makes it one shorter. */
    private final Index[] indexes;

    final @Nullable Budget entries;
    private final int maxValueSize;
    private volatile @Nullable ExpiryListener listener;
    private volatile boolean hasHadDeadlines;
    private volatile boolean closed;

    SlabStore(
            SlabMemory memory,
            int id,
            Shard[] shards,
            Eviction eviction,
            long maxEntries,
            int maxValueSize,
            boolean lean) {
        this.memory = memory;
        this.id = id;
        this.clock = memory.clock;
        this.hash = memory.hash;
        this.entries = maxEntries == Long.MAX_VALUE ? null : new Budget(maxEntries);
        this.maxValueSize = maxValueSize;
        this.tables = new Table[shards.length];
        this.placement = new Placement(memory.reclaimer, tables, entries, lean);
        for (int i = 0; i < tables.length; i++) {
            tables[i] = new Table(this, shards[i], clock, eviction);
        }
        this.indexes = Arrays.stream(tables).map(table -> table.index).toArray(Index[]::new);
        forEachTable(table -> table.shard.add(table));
    }

    @Override
    public boolean get(Key key, Item into) {
        return read(key, into, true);
    }

    @Override
    public boolean peek(Key key, @Nullable Item into) {
        return read(key, into, false);
    }

    private boolean read(Key key, @Nullable Item into, boolean use) {
        long hash = hashOf(key);
        int tag = Index.tag(hash);
        Read read = Read.of(indexes[(int) hash & (indexes.length - 1)], clock, key, tag, into, use);
        if (read == Read.HIT) {
            return true;
        }
        checkOpen();
        Table table = tableOf(hash);
        return (read != Read.MISS && readAgain(table, key, tag, into, use))
                || (key.matcher() != null && Rivals.adopt(table, key, tag) && readAgain(table, key, tag, into, use));
    }

    private boolean readAgain(Table table, Key key, int tag, @Nullable Item into, boolean use) {
        Read read = Read.DISTURBED;
        for (int i = 1; i < OPTIMISTIC_READS && read == Read.DISTURBED; i++) {
            read = Read.of(table.index, clock, key, tag, into, use);
        }
        if (read == Read.DISTURBED || read == Read.DEAD) {
            table.shard.lock();
            try {
                read = Read.of(table.index, clock, key, tag, into, use);
                if (read == Read.DEAD) {
                    table.reap(table.find(key, tag));
                }
            } finally {
                table.shard.unlock();
            }
        }
        return read == Read.HIT;
    }

    @Override
    public Outcome put(Key key, Item item, Mode mode, long version, @Nullable Item replaced) {
        return item.length() > maxValueSize ? Outcome.TOO_LARGE : write(key, item, mode, version, replaced);
    }

    @Override
    public Outcome delete(Key key, long version, @Nullable Item removed) {
        return write(key, null, Mode.SET, version, removed);
    }

    /** Puts the item, or deletes if there is none. */
    private Outcome write(Key key, @Nullable Item item, Mode mode, long version, @Nullable Item oldInto) {
        long hash = hashOf(key);
        Table table = tableOf(hash);
        int tag = Index.tag(hash);
        boolean blind = mode == Mode.SET && version == ANY_VERSION && oldInto == null;
        KeyLock turn = null;
        long now = item == null ? Clock.UNREAD : clock.nowFor(item);
        table.shard.lock();
        try {
            while (true) {
                enter(table, key, tag);
                KeyLock other = turn == null ? table.locks.find(key, tag) : null;
                if (other != null && (!blind || other.isHeldByCurrentThread())) {
                    turn = table.locks.lock(key, tag, true);
                } else {
                    Outcome outcome = tryWrite(table, key, tag, item, mode, version, oldInto, now);
                    if (outcome != null) {
                        if (other != null && outcome != Outcome.FULL) {
                            other.superseded = true;
                        }
                        return outcome;
                    }
                }
                now = clock.now();
            }
        } finally {
            if (turn == null) {
                table.shard.unlock();
            } else {
                table.locks.unlockWithShard(turn);
            }
        }
    }

    private @Nullable Outcome tryWrite(
            Table table,
            Key key,
            int tag,
            @Nullable Item item,
            Mode mode,
            long version,
            @Nullable Item oldInto,
            long now) {
        long old = table.findAlive(key, tag, now);
        if (old == NONE) {
            return item == null || mode == Mode.REPLACE || version != ANY_VERSION
                    ? Outcome.NOT_FOUND
                    : placement.place(table, key, tag, item, NONE, Placement.NEW_KEY, now);
        }
        if (mode == Mode.ADD || (version != ANY_VERSION && version != Header.version(old))) {
            return Outcome.EXISTS;
        }
        if (oldInto != null) {
            table.copy(old, key, oldInto);
        }
        if (item == null) {
            table.delete(old, tag);
            return Outcome.DELETED;
        }
        return placement.place(table, key, tag, item, old, Header.deadlineOf(old), now);
    }

    @Override
    public Outcome touch(Key key, long version, long ttlMillis) {
        long hash = hashOf(key);
        Table table = tableOf(hash);
        int tag = Index.tag(hash);
        table.shard.lock();
        try {
            enter(table, key, tag);
            long now = clock.now();
            long item = table.find(key, tag);
            if (item == NONE || clock.hasPassed(Header.deadlineOf(item), now)) {
                return Outcome.NOT_FOUND;
            }
            if (version != ANY_VERSION && version != Header.version(item)) {
                return Outcome.EXISTS;
            }
            long deadline = Math.min(Clock.deadline(now, ttlMillis), Items.limit(item));
            table.noteDeadline(item, deadline);
            Header.setDeadline(item, deadline);
            return Outcome.UPDATED;
        } finally {
            table.shard.unlock();
        }
    }

    @Override
    public Lease lock(Key key, @Nullable Item into) {
        return requireNonNull(lock(key, into, true));
    }

    @Override
    public @Nullable Lease tryLock(Key key, @Nullable Item into) {
        return lock(key, into, false);
    }

    private @Nullable Lease lock(Key key, @Nullable Item into, boolean wait) {
        long hash = hashOf(key);
        Table table = tableOf(hash);
        int tag = Index.tag(hash);
        int[] depth = Nesting.depth();
        // A batch holds many leases at one depth of the stack, but waits only for its first.
        if (wait) {
            Nesting.ensureStack(depth[0]);
        }
        KeyLock unowned = null;
        table.shard.lock();
        try {
            enter(table, key, tag);
            unowned = table.locks.lock(key, tag, wait);
            if (unowned == null) {
                return null;
            }
            checkOpen();
            long item = table.findAlive(key, tag, Clock.UNREAD);
            if (item != NONE && into != null) {
                table.copy(item, key, into);
                OffHeap.mark(item, true);
            }
            long deadline = item == NONE ? Placement.NEW_KEY : Header.deadlineOf(item);
            Lease lease = new SlabLease(table, key, unowned, deadline, depth);
            unowned = null;
            return lease;
        } finally {
            if (unowned == null) {
                table.shard.unlock();
            } else {
                table.locks.unlockWithShard(unowned);
            }
        }
    }

    /** With the shard locked: gives the key its stored form. */
    private void enter(Table table, Key key, int tag) {
        if (key.matcher() != null) {
            Rivals.settle(table, key, tag);
        }
        checkOpen();
    }

    @Override
    public Cursor scan() {
        checkOpen();
        return new SlabCursor(this);
    }

    @Override
    public void clear() {
        checkOpen();
        forEachTable(Table::clear);
    }

    @Override
    public void onExpiry(@Nullable ExpiryListener listener) {
        this.listener = listener;
    }

    @Override
    public Usage usage() {
        checkOpen();
        Usage[] total = {new Usage(0, 0, 0, 0)};
        forEachTable(table -> total[0] = total[0].plus(table.usage()));
        return total[0];
    }

    @Override
    public int maxValueSize() {
        return maxValueSize;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            listener = null;
            forEachTable(table -> {
                table.clear();
                table.shard.remove(table);
            });
            memory.closed(this);
        }
    }

    @Nullable
    ExpiryListener listener() {
        return listener;
    }

    /** If not, no dead item holds one of its entries, and a write need not wait for those of other stores. */
    boolean hasHadDeadlines() {
        return hasHadDeadlines;
    }

    void noteDeadline() {
        if (!hasHadDeadlines) {
            hasHadDeadlines = true;
        }
    }

    void giveEntries(int count) {
        if (entries != null) {
            entries.give(count);
        }
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The store is closed");
        }
    }

    private void forEachTable(Consumer<Table> action) {
        for (Table table : tables) {
            table.shard.lock();
            try {
                action.accept(table);
            } finally {
                table.shard.unlock();
            }
        }
    }

    long hashOf(Key key) {
        if (key.length() > Key.MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "A key takes " + key.length() + " bytes, and the limit is " + Key.MAX_LENGTH);
        }
        return hash.of(key);
    }

    Table tableOf(long hash) {
        return tables[(int) hash & (tables.length - 1)];
    }
}
