package dev.flagstone.jcache;

import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one path of every operation that runs user code between reading a key and writing it. */
final class Changes<K, V> {
    /** How much of its keys' old values a batch may copy to the heap, which can be far smaller than the cache. */
    private static final long BATCH_BYTES = 16 << 20;

    private final Entries<K, V> entries;
    private final @Nullable Writing<K, V> writer;
    private final Listeners<K, V> listeners;
    private final Statistics statistics;

    Changes(Entries<K, V> entries, @Nullable Writing<K, V> writer, Listeners<K, V> listeners, Statistics statistics) {
        this.entries = entries;
        this.writer = writer;
        this.listeners = listeners;
        this.statistics = statistics;
    }

    Change<K, V> of(K key) {
        return new Change<>(entries, key, entries.encodeKey(key, new Key()));
    }

    /** For a key that a cursor has met. Its stored form finds it even if its copy is not equal to it. */
    Change<K, V> ofStored(K key, Key stored) {
        return new Change<>(entries, key, stored);
    }

    boolean hasWriter() {
        return writer != null;
    }

    /** Returns whether no user code has to see a write, so that it can be one call of the store. */
    boolean areUnobserved() {
        return writer == null && listeners.isEmpty() && entries.expiry.isConstant();
    }

    /** Does what {@link Change#write} says, by the shortest way that the cache allows. */
    @Nullable
    Object write(K key, @Nullable V value, Mode mode, boolean wantsOld) {
        return write(key, value, mode, wantsOld, Expiry.USUAL);
    }

    @Nullable
    Object write(K key, @Nullable V value, Mode mode, boolean wantsOld, long lifetime) {
        Statistics.Timer timer = value == null ? statistics.removes : statistics.puts;
        long start = timer.start();
        // The store would take a remembered absence for an entry.
        boolean direct = areUnobserved()
                && (!entries.expiry.remembersAbsences()
                        || (mode == Mode.SET && !wantsOld && (value == null || entries.putsBlindly())));
        Object old = direct
                ? entries.write(key, value, mode, wantsOld, lifetime)
                : apply(of(key), change -> change.livingFor(lifetime).write(value, mode, wantsOld));
        timer.stop(start, 1);
        return old;
    }

    <T extends @Nullable Object> T apply(Change<K, V> change, Function<Change<K, V>, T> operation) {
        return apply(change, true, operation);
    }

    /** Does nothing if the key is locked. */
    void applyIfFree(Change<K, V> change, Consumer<Change<K, V>> operation) {
        if (change.lock(false)) {
            this.<@Nullable Void>apply(change, false, locked -> {
                operation.accept(locked);
                return null;
            });
        }
    }

    /** Without {@code lock}, the change must be locked or have {@linkplain Change#look looked}. A write then locks. */
    <T extends @Nullable Object> T apply(Change<K, V> change, boolean lock, Function<Change<K, V>, T> operation) {
        try (Outbox outbox = Outbox.open()) {
            try {
                if (lock) {
                    change.lock(true);
                }
                T result = operation.apply(change);
                change.prepare();
                if (writer != null && change.isForWriter()) {
                    writer.write(change);
                    pace(outbox);
                }
                Failures.throwIfAny(change.commit(writer != null, statistics, listeners, outbox));
                return result;
            } finally {
                change.unlock();
            }
        }
    }

    /**
     * Applies an operation to many keys at once, for a writer or loader that takes them in one call. Keys that another
     * thread has locked go into a later batch: waiting for one while holding others could deadlock. A key that fails
     * does not hold back the rest.
     */
    void applyAll(List<Change<K, V>> changes, Consumer<List<Change<K, V>>> operation, Failures failures) {
        List<Change<K, V>> remaining = changes;
        while (!remaining.isEmpty()) {
            List<Change<K, V>> batch = new ArrayList<>();
            List<Change<K, V>> later = new ArrayList<>();
            try (Outbox outbox = Outbox.open()) {
                try {
                    lockSome(remaining, batch, later, failures);
                    operation.accept(batch);
                    commitAll(batch, outbox, failures);
                } finally {
                    batch.forEach(Change::unlock);
                }
            } catch (RuntimeException e) {
                failures.add(e);
            }
            batch.forEach(Change::forget);
            remaining = later;
        }
    }

    private void lockSome(
            List<Change<K, V>> changes, List<Change<K, V>> locked, List<Change<K, V>> later, Failures failures) {
        long bytes = 0;
        for (Change<K, V> change : changes) {
            try {
                if (bytes < BATCH_BYTES && change.lock(locked.isEmpty())) {
                    locked.add(change);
                    bytes += change.oldBytes();
                } else {
                    later.add(change);
                }
            } catch (RuntimeException e) {
                failures.add(e);
            }
        }
    }

    private void commitAll(List<Change<K, V>> batch, Outbox outbox, Failures failures) {
        batch.forEach(Change::prepare);
        if (writer != null) {
            failures.add(
                    writer.writeAll(batch.stream().filter(Change::isForWriter).toList()));
            if (batch.stream().anyMatch(Change::isForWriter)) {
                pace(outbox);
            }
        }
        for (Change<K, V> change : batch) {
            failures.attempt(() -> failures.add(change.commit(writer != null, statistics, listeners, outbox)));
        }
    }

    /** Has the caller wait, once its keys are unlocked, while the queue of write-behind is full. */
    private void pace(Outbox outbox) {
        if (writer instanceof WriteBehind<K, V> queue && queue.backlog.isLong()) {
            outbox.waitFor(queue.backlog);
        }
    }
}
