package dev.flagstone.jcache;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.transport.Feed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/** Writes to many keys. A key that fails does not leave the old values of the others behind. */
final class BulkWrites<K, V> {
    /** How many keys {@link #removeAll()} gives a writer at a time. */
    private static final int REMOVAL_BATCH = 1_000;

    private final Entries<K, V> entries;
    private final Changes<K, V> changes;
    private final @Nullable Batches<K, V> batches;
    private final Statistics statistics;

    BulkWrites(Entries<K, V> entries, Changes<K, V> changes, @Nullable Batches<K, V> batches, Statistics statistics) {
        this.batches = batches;
        this.entries = entries;
        this.changes = changes;
        this.statistics = statistics;
    }

    void putAll(Map<? extends K, ? extends V> map) {
        writeAll(map::forEach, true);
    }

    void removeAll(Set<? extends K> keys) {
        writeAll(action -> keys.forEach(key -> action.accept(key, null)), false);
    }

    /** {@code writes} yields each key with its new value, or with null to be removed. */
    private void writeAll(Consumer<BiConsumer<K, @Nullable V>> writes, boolean puts) {
        Statistics.Timer timer = puts ? statistics.puts : statistics.removes;
        if (batches != null && changes.areUnobserved() && (puts ? entries.putsBlindly() : entries.removesBlindly())) {
            batches.writeAll(writes, timer);
            return;
        }
        Failures failures = new Failures();
        Map<Change<K, V>, @Nullable V> forWriter = new LinkedHashMap<>();
        writes.accept((key, value) -> {
            try {
                if (changes.hasWriter()) {
                    forWriter.put(changes.of(key), value);
                } else {
                    changes.write(key, value, Mode.SET, false);
                }
            } catch (RuntimeException e) {
                failures.add(e);
            }
        });
        if (!forWriter.isEmpty()) {
            long start = timer.start();
            changes.applyAll(
                    List.copyOf(forWriter.keySet()),
                    locked -> locked.forEach(change -> change.write(forWriter.get(change), Mode.SET, false)),
                    failures);
            timer.stop(start, forWriter.size());
        }
        failures.throwFirst();
    }

    void removeAll() {
        Failures failures = new Failures();
        if (changes.hasWriter()) {
            // If the entries cannot be listed they stay, for a second attempt to hand them to the writer.
            removeEach(failures);
        } else if (!changes.areUnobserved() || isHeardElsewhere()) {
            failures.attempt(() -> removeEach(failures));
        } else if (statistics.isEnabled()) {
            failures.attempt(() -> statistics.removedAtOnce(entries.count()));
        }
        // What the writer could not delete has to stay. Otherwise even an empty store is cleared, so that a load which
        // is under way stores nothing.
        if (!failures.include(CacheWriterException.class)) {
            failures.attempt(entries.store::clear);
        }
        failures.throwFirst();
    }

    /** A clear is no event, so the listeners of other JVMs need each entry removed, as this one's do. */
    private boolean isHeardElsewhere() {
        return entries.store instanceof TranslatingStore store && Feed.exists(store.remote());
    }

    private void removeEach(Failures failures) {
        Cursor cursor = entries.store.scan();
        Item item = new Item();
        List<Change<K, V>> batch = new ArrayList<>();
        for (Key key = new Key(); cursor.next(key, item); key = new Key()) {
            try {
                K decoded = Forms.isAbsence(item) ? null : entries.readKey(key);
                if (decoded != null) {
                    batch.add(changes.ofStored(decoded, key));
                }
            } catch (RuntimeException e) {
                failures.add(e);
            }
            if (batch.size() == REMOVAL_BATCH) {
                remove(batch, failures);
            }
        }
        remove(batch, failures);
    }

    private void remove(List<Change<K, V>> batch, Failures failures) {
        changes.applyAll(batch, locked -> locked.forEach(Change::remove), failures);
        batch.clear();
    }
}
