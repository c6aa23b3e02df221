package dev.flagstone.jcache;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.BiConsumer;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** Meets each entry that is present throughout exactly once, as it was at the {@link #hasNext} that found it. */
final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
    private final Entries<K, V> entries;
    private final Statistics statistics;
    private final BiConsumer<K, Key> remover;
    private final Cursor cursor;
    private final Item item = new Item();

    private @Nullable Found<K, V> found;
    private @Nullable Key returned;

    private record Found<K, V>(Key stored, K key, V value) {}

    EntryIterator(Entries<K, V> entries, Statistics statistics, BiConsumer<K, Key> remover) {
        this.entries = entries;
        this.statistics = statistics;
        this.remover = remover;
        this.cursor = entries.store.scan();
    }

    @Override
    public boolean hasNext() {
        while (found == null) {
            Key stored = new Key();
            if (!cursor.next(stored, item)) {
                return false;
            }
            K key = entries.readKey(stored);
            V value = key == null ? null : entries.readValue(item);
            if (key != null && value != null) {
                found = new Found<>(stored, key, value);
            } else if (!Forms.isAbsence(item)) {
                statistics.read(false);
            }
        }
        return true;
    }

    @Override
    public Cache.Entry<K, V> next() {
        Found<K, V> next = hasNext() ? found : null;
        if (next == null) {
            throw new NoSuchElementException();
        }
        found = null;
        returned = next.stored();
        statistics.read(true);
        entries.accessed(next.stored(), item);
        return new FlagstoneEntry<>(next.key(), next.value());
    }

    @Override
    public void remove() {
        Key key = returned;
        if (key == null) {
            throw new IllegalStateException("remove() needs a next() of its own before it");
        }
        returned = null;
        remover.accept(entries.decodeKey(key), key);
    }
}
