package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.OffHeap.NONE;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Usage;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One store's items in one shard. It keeps index, policy, slabs and counts in step. Guarded by the shard's lock. */
final class Table {
    private static final int MIN_HOMES = 8;

    final SlabStore store;
    final Shard shard;
    final Index index = new Index();
    final KeyLocks locks;

    private final Clock clock;
    private final Eviction eviction;
    private final LongConsumer free = this::free;
    private @Nullable Policy policy;
    private int sizeAtResize;

    /** The homes that the last {@link #cost} allowed for, or 0. Asking twice could give two answers. */
    private int plannedHomes;

    private long bytes;
    private long evictions;
    private long expirations;

    Table(SlabStore store, Shard shard, Clock clock, Eviction eviction) {
        this.store = store;
        this.shard = shard;
        this.locks = new KeyLocks(shard);
        this.clock = clock;
        this.eviction = eviction;
        this.policy = Policy.of(eviction, shard);
    }

    int size() {
        return index.size();
    }

    boolean hasEvictable() {
        return policy != null && size() > 0;
    }

    Usage usage() {
        return new Usage(size(), bytes, evictions, expirations);
    }

    @Nullable
    Policy policy() {
        return policy;
    }

    /** Returns the key's item, dead or alive, or none. */
    long find(Key key, int tag) {
        long item = index.first(tag);
        return item == NONE || Items.hasKey(item, key) ? item : index.find(key, tag, index.stamp());
    }

    /** Returns the key's item, or none. A dead one is reclaimed, so that its expiry is told before what follows. */
    long findAlive(Key key, int tag, long now) {
        long item = find(key, tag);
        if (item != NONE && clock.hasPassed(Header.deadlineOf(item), now)) {
            expire(item, tag);
            store.giveEntries(1);
            return NONE;
        }
        return item;
    }

    void copy(long item, Key key, Item into) {
        long state = Header.state(item);
        Items.readValue(item, state, key.length(), into, index, index.stamp());
        into.version(Header.version(item));
        into.ttl(clock.ttl(Header.deadline(state)));
    }

    /** Overwrites an item that the new one {@linkplain Items#fits fits}. */
    void rewrite(long old, Key key, Item item, long state, long limit) {
        noteDeadline(old, Header.deadline(state));
        Items.rewrite(old, key, item, successorState(old, state), limit);
    }

    /** Stores an item in new chunks. The purse must have afforded its {@link #cost}, and a new key have its entry. */
    void insert(long old, Key key, int tag, Item item, long state, long limit) {
        long address = NONE;
        try {
            if (plannedHomes != 0) {
                resize(plannedHomes);
            }
            address = Items.allocate(shard.slabs, key.length() + item.length(), (int) state);
            noteDeadline(address, Header.deadline(state));
            Items.write(address, key, item, old == NONE ? state : successorState(old, state), limit);
        } catch (OutOfMemoryError e) {
            abandon(address, state, old == NONE);
            throw e;
        }
        OffHeap.mark(address, false);
        account(1, Items.footprint(shard.slabs, address));
        if (old == NONE) {
            index.add(tag, address);
            if (policy != null) {
                policy.added(address, tag);
            }
        } else {
            takeOver(old, address, tag);
            free(old);
        }
    }

    private void abandon(long address, long state, boolean newKey) {
        if (address != NONE) {
            OffHeap.putLong(address, Header.STATE, Header.kind(state));
            Items.free(shard.slabs, address);
        }
        store.giveEntries(newKey ? 1 : 0);
    }

    void noteDeadline(long item, long deadline) {
        if (deadline != Clock.NEVER) {
            store.noteDeadline();
            shard.deadlines.note(item, deadline);
        }
    }

    private static long successorState(long old, long state) {
        return state | Header.REWRITTEN | (Header.state(old) & Header.IN_WINDOW);
    }

    /** Returns what the purse must afford before an {@link #insert} of a key and value of this joint length. */
    long cost(int length, int traits, boolean newKey) {
        long cost = (long) Items.pagesNeeded(shard.slabs, length, traits) * Page.COST;
        int homes = newKey ? wantedHomes() : 0;
        plannedHomes = homes;
        return homes == 0 ? cost : cost + index.costToResize(homes) + (policy == null ? 0 : policy.costToResize(homes));
    }

    /**
     * Returns the homes that the index should have before it takes another key, or 0 if it is fine. It is kept roomy,
     * and so quick, only while memory is plentiful.
     */
    private int wantedHomes() {
        int homes = index.homes();
        if (size() >= homes / 2 && (homes < MIN_HOMES || shard.hasPlenty())) {
            return Math.max(MIN_HOMES, 2 * homes);
        }
        if (size() >= homes - homes / 8) {
            return homes + Math.max(MIN_HOMES, homes / 5);
        }
        return index.hasOverflowRoom() ? 0 : homes;
    }

    private void resize(int homes) {
        // The policy goes first: if the heap runs out between the two, it is the index that asks for another try.
        if (policy != null) {
            policy.resize(homes, shard.purse);
        }
        long before = index.cost();
        index.resize(homes, shard.purse);
        accountForIndex(index.cost() - before);
        sizeAtResize = size();
    }

    void delete(long item, int tag) {
        remove(item, tag);
        store.giveEntries(1);
    }

    /** Gives up one item, whose entry is then the caller's. Readers may mark items as fast as marks are cleared. */
    void evict() {
        long patience = 2L * size();
        while (!step(patience > 0)) {
            patience--;
        }
    }

    /** Lets the policy look at one item. Returns whether it gave one up, whose entry is then the caller's. */
    boolean step(boolean maySpare) {
        long victim = policy == null ? NONE : policy.step(maySpare);
        if (policy == null || victim == NONE) {
            return false;
        }
        int tag = policy.victimTag();
        if (clock.hasPassed(Header.deadlineOf(victim)) && mayExpire(victim, tag)) {
            expire(victim, tag);
        } else {
            remove(victim, tag);
            evictions++;
        }
        return true;
    }

    /** Reclaims a dead item, unless that has to wait. */
    boolean reap(long item) {
        int tag = shard.tagOf(item);
        if (!mayExpire(item, tag)) {
            return false;
        }
        expire(item, tag);
        store.giveEntries(1);
        return true;
    }

    /** The holder of a key's lock has seen the item alive, and may yet replace it. */
    private boolean mayExpire(long item, int tag) {
        return isListenerReady() && !locks.covers(item, tag);
    }

    boolean isListenerReady() {
        ExpiryListener listener = store.listener();
        return listener == null || listener.ready();
    }

    private void expire(long item, int tag) {
        ExpiryListener listener = store.listener();
        if (listener != null) {
            Key key = new Key();
            Item copy = new Item();
            Items.readKey(item, key);
            copy(item, key, copy);
            listener.expired(key, copy);
        }
        remove(item, tag);
        expirations++;
    }

    private void remove(long item, int tag) {
        index.remove(tag, item);
        if (policy != null) {
            policy.removed(item);
        }
        free(item);
        // Whole pages can make an index far larger than was asked, so its load alone would let it swing for ever.
        if (size() < index.homes() / 5 && size() < sizeAtResize / 2 && index.homes() > 4 * MIN_HOMES) {
            shrink(Math.max(MIN_HOMES, 5 * size() / 2));
        }
    }

    private void shrink(int homes) {
        try {
            if (index.costToResize(homes) == 0) {
                resize(homes);
            }
        } catch (OutOfMemoryError e) {
            // The removal stands, and the next one tries again.
        }
    }

    /** Follows an item's first chunk to where compaction has copied it. If this throws, the item has not moved. */
    void moved(long from, long to) {
        int tag = shard.tagOf(from);
        shard.deadlines.note(to, Header.deadlineOf(to));
        // Readers may be at either place, so both hold the objects. The old page lets go of them when it is released.
        Items.copyReferences(from, to);
        takeOver(from, to, tag);
        OffHeap.mark(to, OffHeap.isMarked(from));
    }

    private void takeOver(long item, long replacement, int tag) {
        index.replace(tag, item, replacement);
        if (policy != null) {
            policy.replaced(item, replacement);
        }
    }

    void clear() {
        locks.supersedeAll();
        Policy fresh = Policy.of(eviction, shard);
        int entries = size();
        empty();
        policy = fresh;
        store.giveEntries(entries);
    }

    /** Frees all items, and the memory of index and policy. */
    void empty() {
        accountForIndex(-index.cost());
        if (bytes == shard.slabs.usedBytes()) {
            // No other store has an item here, which is how a server and most large caches live.
            account(-size(), -bytes);
            index.clear(shard.purse, null);
            shard.slabs.freeAll();
        } else {
            index.clear(shard.purse, free);
        }
        if (policy != null) {
            policy.resize(0, shard.purse);
        }
    }

    private void free(long item) {
        account(-1, -Items.free(shard.slabs, item));
    }

    private void accountForIndex(long cost) {
        if (policy == null) {
            shard.pinnedBytes += cost;
        }
    }

    private void account(int items, long itemBytes) {
        bytes += itemBytes;
        if (policy != null) {
            shard.evictable += items;
        } else {
            shard.pinnedBytes += itemBytes;
        }
    }
}
