package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Store;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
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
    private static final long RECORD_MILLIS = TimeUnit.HOURS.toMillis(1);

    private final Store records;
    private final Store turns;
    private final long self = new SecureRandom().nextLong();

    Journal(Store records, Store turns) {
        this.records = records;
        this.turns = turns;
    }

    /** Returns whether the record was stored. The caller holds the key's lock. */
    boolean record(Key key, Item write) {
        Item record = recordOf(Forms.copy(write, new Item()));
        if (!records.put(key, record).applied()) {
            record = withoutCopy();
            if (!records.put(key, record).applied()) {
                records.delete(key);
            }
        }
        return record.version() != Store.ANY_VERSION;
    }

    private Item recordOf(Item write) {
        Forms.wrap(write, Forms.QUEUED, self);
        write.ttl(RECORD_MILLIS);
        return write;
    }

    private Item withoutCopy() {
        return recordOf(Forms.empty(Forms.QUEUED));
    }

    /** Returns the key's last write that is not yet made, given this queue's. */
    @Nullable
    Item newest(Key key, @Nullable Item own) {
        Item record = new Item();
        if (!records.get(key, record) || !isOfAnother(record)) {
            return own;
        }
        return record.flags() == Forms.QUEUED ? null : record;
    }

    /** Unwraps the record. */
    private boolean isOfAnother(Item record) {
        return Forms.isWrapped(record, Forms.QUEUED) && Forms.unwrap(record) != self;
    }

    /** Gives {@code writer} those of the writes that are not overtaken, and takes back the copies of what it made. */
    void flush(List<QueuedWrite> writes, Consumer<List<QueuedWrite>> writer, Predicate<QueuedWrite> made) {
        List<Item> seen = writes.stream().map(write -> new Item()).toList();
        List<Integer> recorded = new ArrayList<>();
        List<QueuedWrite> due = writes;
        Lease turn = null;
        try {
            turn = turns.lock(Key.of("turn".getBytes(US_ASCII)), null);
            boolean[] found =
                    records.getAll(writes.stream().map(QueuedWrite::key).toList(), seen);
            due = new ArrayList<>();
            for (int i = 0; i < found.length; i++) {
                QueuedWrite write = writes.get(i);
                boolean overtaken = found[i] && isOfAnother(seen.get(i));
                if (!overtaken || !write.journaled()) {
                    due.add(write);
                }
                if (found[i] && !overtaken && isCopyOf(write.item(), seen.get(i))) {
                    recorded.add(i);
                }
            }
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
            for (int i : recorded) {
                if (made.test(writes.get(i))) {
                    records.put(
                            writes.get(i).key(),
                            withoutCopy(),
                            Mode.SET,
                            seen.get(i).version(),
                            null);
                }
            }
        } catch (CacheException | IllegalStateException e) {
            unavailable(e);
        }
    }

    /** The record may be that of a later write of this queue. */
    private static boolean isCopyOf(Item write, Item record) {
        return write.flags() == record.flags()
                && Arrays.equals(write.array(), 0, write.length(), record.array(), 0, record.length());
    }

    private static void unavailable(RuntimeException failure) {
        Background.LOG.log(Level.DEBUG, "Queued writes go to the writer without a look at other JVMs'", failure);
    }
}
