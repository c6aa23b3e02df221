package dev.flagstone.jcache;

import dev.flagstone.engine.Key;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reloads, in the background, the entries that a read has found due. A refresh is a load like any other, under the key's
 * lock: one JVM makes it, and a write meanwhile wins.
 */
final class Refreshing<K, V> {
    /** Beyond it a due entry is left to a later read. */
    private static final int MAX_BEGUN = 10_000;

    /** Without a pause, each hit would try a failing database again. */
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(1);

    private final Entries<K, V> entries;
    private final Changes<K, V> changes;
    private final Loading<K, V> loading;
    private final Executor executor;
    private final LongSupplier clock;
    private final BooleanSupplier closed;

    /** By the bytes of their keys. Two keys that have the same, by reference, only wait for each other. */
    private final Map<ByteBuffer, Attempt> begun = new ConcurrentHashMap<>();

    private volatile long nextSweep;

    private record Attempt(boolean failed, long at) {
        static final Attempt RUNNING = new Attempt(false, 0);
    }

    Refreshing(
            Entries<K, V> entries,
            Changes<K, V> changes,
            Loading<K, V> loading,
            FlagstoneCacheManager manager,
            BooleanSupplier closed) {
        this.entries = entries;
        this.changes = changes;
        this.loading = loading;
        this.executor = manager.loaders;
        this.clock = manager.clock;
        this.closed = closed;
        this.nextSweep = clock.getAsLong();
    }

    /** Returns what a read calls with a key that is due. */
    Consumer<Key> by(Function<? super K, ? extends @Nullable V> loader) {
        return key -> begin(key, loader);
    }

    private void begin(Key borrowed, Function<? super K, ? extends @Nullable V> loader) {
        forgetOldFailures();
        ByteBuffer name = ByteBuffer.wrap(borrowed.toByteArray());
        if (begun.size() >= MAX_BEGUN || begun.containsKey(name) || begun.putIfAbsent(name, Attempt.RUNNING) != null) {
            return;
        }
        Key key = new Key();
        key.set(borrowed);
        if (key.isObject()) {
            // The read has given it its stored form, and the matcher holds the caller's object, which may change.
            key.asObject(null);
        }
        try {
            executor.execute(() -> refresh(name, key, loader));
        } catch (RejectedExecutionException managerIsClosed) {
            begun.remove(name);
        }
    }

    private void forgetOldFailures() {
        long now = clock.getAsLong();
        if (now - nextSweep >= 0) {
            nextSweep = now + PAUSE_AFTER_FAILURE / 4;
            Predicate<Attempt> over = attempt -> attempt.failed && now - attempt.at >= PAUSE_AFTER_FAILURE;
            begun.values().removeIf(over);
        }
    }

    private void refresh(ByteBuffer name, Key key, Function<? super K, ? extends @Nullable V> loader) {
        try {
            changes.applyIfFree(changes.ofStored(entries.decodeKey(key), key), change -> {
                if (change.isDue() && !change.isQueued()) {
                    change.renew();
                    loading.fill(change, loader);
                }
            });
            begun.remove(name);
        } catch (RuntimeException | Error e) {
            begun.put(name, new Attempt(true, clock.getAsLong()));
            if (!closed.getAsBoolean()) {
                Background.LOG.log(Level.WARNING, entries.describe("a refresh has failed"), e);
            }
        }
    }
}
