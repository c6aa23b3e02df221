package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.OffHeap.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks that the parts of a memory at rest agree with each other, to the byte. */
final class Structure {
    private final Map<Page, Integer> chunksByPage = new HashMap<>();
    private final Map<Page, Shard> owners = new HashMap<>();
    private final Set<Long> chunks = new HashSet<>();
    private long overhead;

    private Structure() {}

    /** The stores must be all that are open. */
    static void validate(SlabMemory memory, Store... stores) {
        // The reaper must not work meanwhile. It never holds two locks, so this cannot deadlock.
        for (Shard shard : memory.shards) {
            shard.lock();
        }
        try {
            new Structure().check(memory, stores);
        } finally {
            for (Shard shard : memory.shards) {
                shard.unlock();
            }
        }
    }

    private void check(SlabMemory memory, Store... stores) {
        Map<Shard, Long> evictable = new HashMap<>();
        Map<Shard, Long> pinned = new HashMap<>();
        for (Store store : stores) {
            long entries = 0;
            for (Table table : ((SlabStore) store).tables) {
                check(table);
                entries += table.size();
                evictable.merge(table.shard, table.hasEvictable() ? table.size() : 0L, Long::sum);
                if (table.policy() == null) {
                    pinned.merge(table.shard, table.usage().bytes() + table.index.cost(), Long::sum);
                }
            }
            Budget budget = ((SlabStore) store).entries;
            if (budget != null) {
                assertThat(budget.used()).isEqualTo(entries).isLessThanOrEqualTo(budget.limit());
            }
        }
        for (Shard shard : memory.shards) {
            assertThat(shard.evictable).isEqualTo(evictable.getOrDefault(shard, 0L));
            assertThat(shard.pinnedBytes).isEqualTo(pinned.getOrDefault(shard, 0L));
            assertThat(shard.purse.isEmpty()).isTrue();
        }
        chunksByPage.forEach((page, count) -> assertThat(page.usedChunks).isEqualTo(count));
        assertThat(memory.used())
                .isEqualTo((long) chunksByPage.size() * Page.COST + overhead)
                .isLessThanOrEqualTo(memory.limit());
    }

    private void check(Table table) {
        List<Long> items = new ArrayList<>();
        table.index.forEach(0, (1 << Index.TAG_BITS) - 1, table.index.stamp(), items::add);
        assertThat(items).hasSize(table.size());
        long bytes = 0;
        Key key = new Key();
        for (long item : items) {
            long state = Header.state(item);
            Items.readKey(item, key);
            require(table.find(key, table.shard.tagOf(item)) == item, "its key leads to it");
            require(Header.isItem(state) && Header.store(state) == table.store.id, "it is this store's");
            require(OffHeap.page(item).earliestDeadline <= Header.deadline(state), "its page knows its deadline");
            require(table.shard.deadlines.earliest() <= Header.deadline(state), "its shard knows its deadline");
            for (long chunk = item; chunk != NONE; chunk = Chain.next(chunk)) {
                require(chunks.add(chunk) && Chain.headOf(chunk) == item, "its chunks are its own");
                require(
                        owners.computeIfAbsent(OffHeap.page(chunk), page -> table.shard) == table.shard,
                        "in its shard");
                chunksByPage.merge(OffHeap.page(chunk), 1, Integer::sum);
            }
            bytes += Items.footprint(table.shard.slabs, item);
        }
        assertThat(table.usage().bytes()).isEqualTo(bytes);
        overhead += table.index.cost();
        if (table.policy() != null) {
            overhead += table.policy().cost();
            checkQueues(items);
        }
    }

    private static void checkQueues(List<Long> items) {
        Set<Long> unlinked = new HashSet<>(items);
        int queues = 0;
        for (long first : items) {
            if (Header.older(first) == NONE) {
                queues++;
                for (long older = NONE, item = first; item != NONE; older = item, item = Header.newer(item)) {
                    require(unlinked.remove(item) && Header.older(item) == older, "it is linked both ways");
                    require(((Header.state(item) ^ Header.state(first)) & Header.IN_WINDOW) == 0, "it knows its queue");
                }
            }
        }
        assertThat(unlinked).isEmpty();
        assertThat(queues).isLessThanOrEqualTo(2);
    }

    private static void require(boolean holds, String ofEachItem) {
        if (!holds) {
            throw new AssertionError("Not true of an item: " + ofEachItem);
        }
    }
}
