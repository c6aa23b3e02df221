package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Gets and blind writes of many keys, in the store's bulk calls. That spares a remote cache a round trip for each key;
 * in this process it would only add copies.
 */
final class Batches<K, V> {
    /** These bound the encoded copies on the heap. */
    private static final int MAX_KEYS = 1024;

    private static final int MAX_BYTES = 16 << 20;

    private final Entries<K, V> entries;
    private final Statistics statistics;

    Batches(Entries<K, V> entries) {
        this.entries = entries;
        this.statistics = entries.statistics;
    }

    /** Hands over each key with what {@link Entries#get} would give. */
    void getAll(Set<? extends K> wanted, @Nullable Consumer<Key> whenDue, BiConsumer<K, @Nullable Object> results) {
        long start = statistics.gets.start();
        int size = Math.min(wanted.size(), MAX_KEYS);
        for (Iterator<? extends K> each = wanted.iterator(); each.hasNext(); ) {
            List<K> batch = new ArrayList<>(size);
            List<Key> keys = new ArrayList<>(size);
            List<Item> items = new ArrayList<>(size);
            while (each.hasNext() && batch.size() < MAX_KEYS) {
                K key = each.next();
                batch.add(key);
                keys.add(entries.encodeKey(key, new Key()));
                items.add(new Item());
            }
            boolean[] found = entries.store.getAll(keys, items);
            for (int i = 0; i < found.length; i++) {
                Object value = entries.use(found[i], keys.get(i), items.get(i), whenDue);
                statistics.read(value != null && value != Entries.ABSENT);
                results.accept(batch.get(i), value);
            }
        }
        statistics.gets.stop(start, wanted.size());
    }

    /** {@code writes} yields each key with its new value, or with null to be removed. */
    void writeAll(Consumer<BiConsumer<K, @Nullable V>> writes, Statistics.Timer timer) {
        long start = timer.start();
        Pending pending = new Pending();
        writes.accept(pending::add);
        pending.flush();
        timer.stop(start, pending.total);
        pending.failures.throwFirst();
    }

    private final class Pending {
        final Failures failures = new Failures();
        int total;

        private final List<Key> keys = new ArrayList<>();
        private final List<Item> items = new ArrayList<>();
        private final List<Key> removals = new ArrayList<>();
        private long bytes;

        void add(K key, @Nullable V value) {
            total++;
            failures.attempt(() -> encode(entries.encodeKey(key, new Key()), value));
            if (keys.size() + removals.size() >= MAX_KEYS || bytes >= MAX_BYTES) {
                flush();
            }
        }

        private void encode(Key key, @Nullable V value) {
            bytes += key.length();
            if (value == null) {
                removals.add(key);
                return;
            }
            Item item = new Item();
            try {
                entries.encodeValue(value, item);
            } catch (CacheException e) {
                removals.add(key);
                throw e;
            }
            entries.expiry.stamp(item);
            keys.add(key);
            items.add(item);
            bytes += item.length();
        }

        void flush() {
            if (!keys.isEmpty()) {
                failures.attempt(this::put);
            }
            if (!removals.isEmpty()) {
                failures.attempt(this::remove);
            }
            keys.clear();
            items.clear();
            removals.clear();
            bytes = 0;
        }

        private void put() {
            Outcome[] outcomes = entries.store.putAll(keys, items);
            for (int i = 0; i < outcomes.length; i++) {
                int at = i;
                failures.attempt(() -> entries.settle(keys.get(at), items.get(at), Mode.SET, outcomes[at]));
            }
        }

        private void remove() {
            for (Outcome outcome : entries.store.deleteAll(removals)) {
                statistics.wrote(outcome, 0);
            }
        }
    }
}
