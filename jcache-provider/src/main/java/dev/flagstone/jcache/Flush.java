package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to hand queued writes to the cache writer. What a batch leaves over is tried again in halves, so that a
 * row which the database will never take holds back no other.
 */
final class Flush<K, V> {
    private static final int BATCH = 1_000;

    /** Enough to narrow a batch down to one row. More in a row mean that the database is down. */
    private static final int MAX_FAILURES_IN_A_ROW = 12;

    private final Entries<K, V> entries;
    private final CacheWriter<K, V> writer;
    private final @Nullable Journal journal;
    private final BiConsumer<QueuedWrite, Boolean> settle;
    private @Nullable Throwable firstFailure;

    /** Each write that is made, or fails on its own, goes to {@code settle} with which of the two it was. */
    Flush(
            Entries<K, V> entries,
            CacheWriter<K, V> writer,
            @Nullable Journal journal,
            BiConsumer<QueuedWrite, Boolean> settle) {
        this.entries = entries;
        this.writer = writer;
        this.journal = journal;
        this.settle = settle;
    }

    /** Returns how many were not made. */
    int run(List<QueuedWrite> writes) {
        Deque<List<QueuedWrite>> batches = new ArrayDeque<>();
        for (int from = 0; from < writes.size(); from += BATCH) {
            batches.add(writes.subList(from, Math.min(from + BATCH, writes.size())));
        }
        int unmade = writes.size();
        for (int failures = 0; failures < MAX_FAILURES_IN_A_ROW && !batches.isEmpty(); ) {
            List<QueuedWrite> batch = batches.pop();
            List<QueuedWrite> left = attempt(batch);
            unmade -= batch.size() - left.size();
            failures = left.size() < batch.size() ? 0 : failures + 1;
            if (left.size() == 1) {
                settle.accept(left.get(0), false);
            } else if (!left.isEmpty()) {
                batches.push(left.subList(left.size() / 2, left.size()));
                batches.push(left.subList(0, left.size() / 2));
            }
        }
        if (unmade > 0) {
            Background.LOG.log(
                    Level.WARNING,
                    entries.describe("the writer has left " + unmade + " queued writes, which will be tried again"),
                    firstFailure);
        }
        return unmade;
    }

    /** Returns the writes that are still to be made. */
    private List<QueuedWrite> attempt(List<QueuedWrite> batch) {
        Collection<QueuedWrite> left = new LinkedHashSet<>(batch);
        Consumer<Map<QueuedWrite, Item>> write = due -> {
            left.retainAll(due.keySet());
            hand(due, false, this::entryOf, writer::writeAll, left);
            hand(due, true, (key, removal) -> entries.decodeKey(key), writer::deleteAll, left);
        };
        if (journal == null) {
            write.accept(QueuedWrite.withItems(batch));
        } else {
            journal.flush(batch, write, made -> !left.contains(made));
        }
        batch.stream().filter(made -> !left.contains(made)).forEach(made -> settle.accept(made, true));
        return new ArrayList<>(left);
    }

    private Cache.Entry<? extends K, ? extends V> entryOf(Key key, Item item) {
        return new FlagstoneEntry<>(entries.decodeKey(key), entries.decodeValue(item));
    }

    /** Calls the writer for the puts or for the removals, and takes those that it has made out of {@code left}. */
    private <T> void hand(
            Map<QueuedWrite, Item> writes,
            boolean removals,
            BiFunction<Key, Item, T> toArgument,
            Consumer<Collection<T>> bulkMethod,
            Collection<QueuedWrite> left) {
        Map<T, QueuedWrite> byArgument = new LinkedHashMap<>();
        Collection<T> unwritten = new LinkedHashSet<>();
        try {
            writes.forEach((write, item) -> {
                if (Forms.isAbsence(item) == removals) {
                    byArgument.put(toArgument.apply(write.key(), item), write);
                }
            });
        } catch (RuntimeException | Error e) {
            failed(e);
            return;
        }
        unwritten.addAll(byArgument.keySet());
        try {
            if (!unwritten.isEmpty()) {
                bulkMethod.accept(unwritten);
            }
        } catch (Throwable e) {
            failed(e);
            // A writer that has emptied the collection and then throws, as at a commit, may have made none.
            if (unwritten.isEmpty()) {
                return;
            }
            byArgument.keySet().removeAll(unwritten);
        }
        byArgument.values().forEach(left::remove);
    }

    private void failed(Throwable failure) {
        firstFailure = firstFailure == null ? failure : firstFailure;
    }
}
