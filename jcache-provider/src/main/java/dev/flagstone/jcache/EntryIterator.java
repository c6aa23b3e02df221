package dev.flagstone.jcache;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** Meets each entry that is present throughout exactly once, as it was at the {@link #hasNext} that found it. */
final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
    private final Entries<K, V> entries;
    private final Statistics statistics;
    private final Consumer<Key> remover;
    private final Cursor cursor;
    private final Item item = new Item();

    private @Nullable Key found;
    private @Nullable Key returned;

    EntryIterator(Entries<K, V> entries, Statistics statistics, Consumer<Key> remover) {
        this.entries = entries;
        this.statistics = statistics;
        this.remover = remover;
        this.cursor = entries.store.scan();
    }

    @Override
    public boolean hasNext() {
        if (found == null) {
            Key key = new Key();
            found = cursor.next(key, item) ? key : null;
        }
        return found != null;
    }

    @Override
    public Cache.Entry<K, V> next() {
        Key key = hasNext() ? found : null;
        if (key == null) {
            throw new NoSuchElementException();
        }
        found = null;
        returned = key;
        statistics.read(true);
        entries.accessed(key, item);
        return new FlagstoneEntry<>(entries.decodeKey(key), entries.decodeValue(item));
    }

    @Override
    public void remove() {
        Key key = returned;
        if (key == null) {
            throw new IllegalStateException("remove() needs a next() of its own before it");
        }
        returned = null;
        remover.accept(key);
    }
}
