package dev.flagstone.engine.slab;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.io.IOException;

/**
 * Takes the items out of one store and puts them into another as they were, with their versions and deadlines. It
 * carries no references and no lifespans. Thread-safe.
 *
 * <p>A deadline is in milliseconds of the memory's {@linkplain SlabMemory.Builder#clock clock}, or {@link Item#FOREVER}.
 */
public final class Transfer {
    /** Is shown one item, with its shard locked. The key and the item are used again for the next. */
    public interface Visitor {
        void visit(Key key, Item item, long deadline) throws IOException;
    }

    private final SlabStore store;

    /** Takes a store that a {@link SlabMemory} has opened with full bookkeeping and no limit on its entries. */
    public Transfer(Store store) {
        if (!(store instanceof SlabStore slabs) || slabs.entries != null || slabs.placement.lean) {
            throw new IllegalArgumentException("This store's items cannot be transferred: " + store);
        }
        this.store = slabs;
    }

    /** Returns the highest version that the store has given out, whether or not an item still has it. */
    public long lastVersion() {
        return store.placement.lastVersion();
    }

    /** Makes every later write get a higher version than this. */
    public void skipVersions(long last) {
        store.placement.skipVersions(last);
    }

    /** Shows each live item once. It goes by pages and not by the index, so it reads the memory in order. */
    public void forEach(Visitor visitor) throws IOException {
        Key key = new Key();
        Item item = new Item();
        for (Table table : store.tables) {
            table.shard.lock();
            try {
                store.checkOpen();
                long now = store.clock.now();
                for (Page page = table.shard.slabs.oldestPage(); page != null; page = page.newer) {
                    visit(table, page, now, key, item, visitor);
                }
            } finally {
                table.shard.unlock();
            }
        }
    }

    private void visit(Table table, Page page, long now, Key key, Item item, Visitor visitor) throws IOException {
        int chunkSize = table.shard.slabs.chunkSize(page);
        for (long chunk = page.address; chunk < page.address + page.carved; chunk += chunkSize) {
            long state = Header.state(chunk);
            long deadline = Header.deadline(state);
            if (Header.isItem(state) && Header.store(state) == store.id && deadline > now) {
                Items.readKey(chunk, key);
                Items.readValue(chunk, state, key.length(), item, table.index, table.index.stamp());
                item.version(Header.version(chunk));
                item.wasRead(OffHeap.isMarked(chunk) || Header.has(state, Header.WAS_READ));
                visitor.visit(key, item, deadline == Clock.NEVER ? Item.FOREVER : store.clock.start() + deadline);
            }
        }
    }

    /** Returns the number of the key's shard. Threads that add to different shards do not slow each other. */
    public int shardOf(Key key) {
        return (int) store.hashOf(key) & (store.tables.length - 1);
    }

    /**
     * Adds an item under its own version, which must be positive. Nothing is evicted for it.
     *
     * @param spared whether eviction passes it over once, as if it had just been used
     * @return {@code CREATED}, {@code EXISTS}, {@code TOO_LARGE} or {@code FULL}
     */
    public Outcome add(Key key, Item item, long deadline, boolean spared) {
        if (item.length() > store.maxValueSize()) {
            return Outcome.TOO_LARGE;
        }
        long hash = store.hashOf(key);
        Table table = store.tableOf(hash);
        int tag = Index.tag(hash);
        int traits = Items.traits(key, item);
        int history = (item.wasRead() ? Header.WAS_READ : 0) | (spared ? Header.REWRITTEN : 0);
        long due = deadline == Item.FOREVER ? Clock.NEVER : Clock.deadline(0, deadline - store.clock.start());
        table.shard.lock();
        try {
            store.checkOpen();
            if (table.find(key, tag) != OffHeap.NONE) {
                return Outcome.EXISTS;
            }
            if (!table.shard.purse.afford(table.cost(key.length() + item.length(), traits, true))) {
                return Outcome.FULL;
            }
            table.insert(OffHeap.NONE, key, tag, item, Header.state(store.id, traits | history, due), Clock.NEVER);
            return Outcome.CREATED;
        } finally {
            table.shard.unlock();
        }
    }
}
