package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Store;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * What makes the write-behind queues of several JVMs act as one. For each key it records, on the servers, which queue
 * has the last write, with a copy of that write until it is made. So a miss in any JVM finds the copy instead of an old
 * row, and a queue drops a write that another has overtaken. Queues take turns at the writer, so that no write which has
 * passed that check is overtaken on its way.
 *
 * <p>No write depends on it: one whose record is gone, or cannot be read, is made.
 */
final class Journal {
    private static final Duration MARGIN = Duration.ofHours(1);

    private final Store records;
    private final Store turns;
    private final long recordMillis;

    /** This queue numbers its writes upwards from here, so a record tells both whose write it is and which. */
    private final long origin = new SecureRandom().nextLong();

    private final AtomicLong lastNumber = new AtomicLong(origin);

    Journal(Store records, Store turns, Duration delay) {
        this.records = records;
        this.turns = turns;
        this.recordMillis = delay.plus(MARGIN).toMillis();
    }

    /** Numbers a write, and records it if it can. The caller holds the key's lock. */
    QueuedWrite record(QueuedWrite.Name name, Key key, Item item) {
        long number = lastNumber.incrementAndGet();
        Item record = recordOf(Forms.copy(item, new Item()), number);
        try {
            if (!records.put(key, record).applied()) {
                record = withoutCopy(number);
                if (!records.put(key, record).applied()) {
                    records.delete(key);
                }
            }
        } catch (CacheException e) {
            // The record may have arrived, and told other JVMs to leave the key to this one. So the write goes ahead.
            unavailable(e);
        }
        return new QueuedWrite(name, key, item, number, record.version() != Store.ANY_VERSION);
    }

    private Item recordOf(Item write, long number) {
        Forms.wrap(write, Forms.QUEUED, number);
        write.ttl(recordMillis);
        return write;
    }

    private Item withoutCopy(long number) {
        return recordOf(Forms.empty(Forms.QUEUED), number);
    }

    private static boolean hasCopy(Item unwrapped) {
        return unwrapped.flags() != Forms.QUEUED;
    }

    private boolean isOwn(long number) {
        return Long.compareUnsigned(number - origin, lastNumber.get() - origin) <= 0;
    }

    /** Returns the key's last write that is not yet made, given this queue's. */
    @Nullable
    Item newest(Key key, @Nullable Item own) {
        Item record = new Item();
        if (!records.get(key, record) || !Forms.isWrapped(record, Forms.QUEUED) || isOwn(Forms.unwrap(record))) {
            return own;
        }
        return hasCopy(record) ? record : null;
    }

    /**
     * Gives {@code writer} those of the writes that no other queue has overtaken, each with the item to write. Then takes
     * back the copies of what it has made.
     */
    void flush(List<QueuedWrite> writes, Consumer<Map<QueuedWrite, Item>> writer, Predicate<QueuedWrite> made) {
        Map<QueuedWrite, Item> due = QueuedWrite.withItems(writes);
        List<Copy> copies = List.of();
        Lease turn = null;
        try {
            turn = turns.lock(Key.of("turn".getBytes(US_ASCII)), null);
            copies = review(writes, due);
        } catch (CacheException | IllegalStateException e) {
            unavailable(e);
        }
        try {
            writer.accept(due);
        } finally {
            if (turn != null) {
                turn.close();
            }
        }
        try {
            for (Copy copy : copies) {
                if (made.test(copy.of)) {
                    records.put(copy.of.key(), withoutCopy(copy.number), Mode.SET, copy.version, null);
                }
            }
        } catch (CacheException | IllegalStateException e) {
            unavailable(e);
        }
    }

    /** A record of this queue that is needless once a write is made. */
    private record Copy(QueuedWrite of, long number, long version) {}

    /** Brings {@code due} up to date with the records. */
    private List<Copy> review(List<QueuedWrite> writes, Map<QueuedWrite, Item> due) {
        List<Item> seen = writes.stream().map(write -> new Item()).toList();
        boolean[] found = records.getAll(writes.stream().map(QueuedWrite::key).toList(), seen);
        List<Copy> copies = new ArrayList<>();
        for (int i = 0; i < found.length; i++) {
            QueuedWrite write = writes.get(i);
            Item record = seen.get(i);
            if (!found[i] || !Forms.isWrapped(record, Forms.QUEUED)) {
                continue;
            }
            long number = Forms.unwrap(record);
            if (!isOwn(number) && write.journaled()) {
                due.remove(write);
            } else if (isOwn(number) && hasCopy(record)) {
                if (number - write.number() > 0) {
                    // Between this write and that later one, another queue may have made one of its own.
                    due.put(write, record);
                }
                copies.add(new Copy(write, number, record.version()));
            }
        }
        return copies;
    }

    private static void unavailable(RuntimeException failure) {
        Background.LOG.log(Level.DEBUG, "Queued writes go to the writer without a look at other JVMs'", failure);
    }
}
