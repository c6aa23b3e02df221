package dev.flagstone.engine.slab;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Walks each table by ranges of tags, which name the same keys whatever happens to the index meanwhile. The ranges come
 * in bit-reversed order. In plain order, a caller that removes or copies what it meets would leave all the keys of an
 * index at one end of it, in one long run.
 */
final class SlabCursor implements Cursor {
    private static final int KEYS_PER_RANGE = 32;

    private final SlabStore store;
    private final Queue<Key> batch = new ArrayDeque<>();
    private int table;
    private int rangeBits;
    private int range;

    SlabCursor(SlabStore store) {
        this.store = store;
    }

    @Override
    public boolean next(Key key, Item item) {
        store.checkOpen();
        while (!batch.isEmpty() || table < store.tables.length) {
            Key next = batch.poll();
            if (next == null) {
                readRange(store.tables[table]);
            } else if (store.peek(next, item)) {
                key.set(next);
                return true;
            }
        }
        return false;
    }

    private void readRange(Table from) {
        from.shard.lock();
        try {
            if (range == 0) {
                rangeBits = Integer.SIZE - Integer.numberOfLeadingZeros(from.size() / KEYS_PER_RANGE);
            }
            int firstTag = Integer.reverse(range) >>> (Integer.SIZE - Index.TAG_BITS);
            int lastTag = firstTag + (1 << (Index.TAG_BITS - rangeBits)) - 1;
            from.index.forEach(firstTag, lastTag, from.index.stamp(), item -> {
                Key key = new Key();
                Items.readKey(item, key);
                batch.add(key);
            });
        } finally {
            from.shard.unlock();
        }
        if (++range == 1 << rangeBits) {
            range = 0;
            table++;
        }
    }
}
