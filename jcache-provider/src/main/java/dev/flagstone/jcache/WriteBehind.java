package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.jcache.Change.Intent;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * The writes that the cache writer has yet to see: the last one of each key, as a copy on the heap where no eviction
 * reaches it. One thread hands them over, a {@link Flush} at a time, so two writes of a key never overtake each other.
 * A write stays here until the writer has taken it, so a key that is not here is up to date in the database.
 */
final class WriteBehind<K, V> implements Writing<K, V> {
    /** With so many keys a flush does not wait for the delay. It is half of what fills the backlog. */
    private static final int EAGER_KEYS = 5_000;

    private static final long FIRST_RETRY = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_RETRY = TimeUnit.SECONDS.toNanos(5);
    private static final int PATIENCE_SECONDS = 30;
    private static final long LOOK_AGAIN = TimeUnit.MILLISECONDS.toNanos(100);

    final Backlog backlog = new Backlog();

    private final Entries<K, V> entries;
    private final CacheWriter<K, V> writer;
    private final @Nullable Journal journal;
    private final long delay;
    private final LongSupplier clock;
    private final ThreadPoolExecutor thread;

    /** Guards all that follows. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Condition changed = lock.newCondition();
    private final Map<QueuedWrite.Name, QueuedWrite> queue = new LinkedHashMap<>();
    private boolean running;
    private boolean closing;
    private long taken;

    WriteBehind(
            Entries<K, V> entries,
            CacheWriter<K, V> writer,
            @Nullable Journal journal,
            Duration delay,
            FlagstoneCacheManager manager) {
        this.entries = entries;
        this.writer = writer;
        this.journal = journal;
        this.delay = delay.toNanos();
        this.clock = manager.clock;
        this.thread = Background.pool("flagstone-writer", 1, manager.getClassLoader());
    }

    @Override
    public void write(Change<K, V> change) {
        Item item = change.intent() == Intent.REMOVE ? Forms.empty(Forms.ABSENCE) : change.copyOfEncoded();
        Key key = new Key();
        key.set(change.storedKey());
        QueuedWrite.Name name = nameOf(key);
        checkOpen();
        boolean journaled = false;
        try {
            journaled = journal != null && journal.record(key, item);
        } finally {
            // Even if the journal has thrown: it may have told other JVMs to leave the key to this one.
            add(new QueuedWrite(name, key, item, journaled));
        }
    }

    @Override
    public @Nullable RuntimeException writeAll(List<Change<K, V>> changes) {
        Failures failures = new Failures();
        for (Change<K, V> change : changes) {
            try {
                write(change);
            } catch (RuntimeException e) {
                change.abandon();
                failures.add(e);
            }
        }
        return failures.first();
    }

    private QueuedWrite.Name nameOf(Key key) {
        return QueuedWrite.Name.of(key, entries::decodeKey);
    }

    private void checkOpen() {
        lock.lock();
        try {
            if (closing) {
                throw new IllegalStateException("Cache " + entries.name + " is closed");
            }
        } finally {
            lock.unlock();
        }
    }

    private void add(QueuedWrite write) {
        lock.lock();
        try {
            checkOpen();
            QueuedWrite replaced = queue.put(write.name(), write);
            backlog.add(write.weight() - (replaced == null ? 0 : replaced.weight()));
            if (!running) {
                thread.execute(this::run);
                running = true;
            } else if (isUrgent()) {
                changed.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Copies the write that some JVM has queued for the key, if any. A removal comes as an absence. */
    boolean find(Key key, Item into) {
        QueuedWrite.Name name = nameOf(key);
        QueuedWrite own;
        lock.lock();
        try {
            own = queue.get(name);
        } finally {
            lock.unlock();
        }
        Item newest = own == null ? null : own.item();
        if (journal != null && (own == null || own.journaled())) {
            newest = journal.newest(key, newest);
        }
        if (newest != null) {
            Forms.copy(newest, into);
        }
        return newest != null;
    }

    long size() {
        lock.lock();
        try {
            return queue.size();
        } finally {
            lock.unlock();
        }
    }

    private void run() {
        // A writer that uses a cache must not wait for the backlog that only it can shorten.
        Outbox.nestForGood();
        long retry = 0;
        for (List<QueuedWrite> writes = awaitWork(retry); !writes.isEmpty(); writes = awaitWork(retry)) {
            boolean whole = false;
            try {
                whole = new Flush<>(entries, writer, journal, this::settle).run(writes);
            } catch (RuntimeException | Error e) {
                Background.LOG.log(Level.WARNING, entries.describe("queued writes will be tried again"), e);
            }
            retry = whole ? 0 : Math.max(FIRST_RETRY, Math.min(2 * retry, LONGEST_RETRY));
        }
    }

    /** Returns all that is queued once it is time to write it, or nothing if the thread may end. */
    private List<QueuedWrite> awaitWork(long retry) {
        lock.lock();
        try {
            long began = System.nanoTime();
            while (!queue.isEmpty()) {
                long pause = retry > 0 ? retry : isUrgent() ? 0 : delay;
                long left = pause - (System.nanoTime() - began);
                if (left <= 0) {
                    break;
                }
                await(left);
            }
            running = !queue.isEmpty();
            return List.copyOf(queue.values());
        } finally {
            lock.unlock();
        }
    }

    private boolean isUrgent() {
        return closing || queue.size() >= EAGER_KEYS || backlog.isLong();
    }

    /** Drops the write if it was made, else sends it to the back. A newer one of its key stays where it is. */
    private void settle(QueuedWrite write, boolean made) {
        lock.lock();
        try {
            taken += made ? 1 : 0;
            if (queue.remove(write.name(), write)) {
                if (made) {
                    backlog.add(-write.weight());
                } else {
                    queue.put(write.name(), write);
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Refuses further writes, and waits for the queued ones for as long as the writer takes some. Safe to repeat. */
    void drain() {
        boolean interrupted = Thread.interrupted();
        lock.lock();
        try {
            closing = true;
            changed.signalAll();
            long since = clock.getAsLong();
            long takenSince = taken;
            while (running && clock.getAsLong() - since < TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
                interrupted |= await(LOOK_AGAIN);
                if (taken != takenSince) {
                    takenSince = taken;
                    since = clock.getAsLong();
                }
            }
            giveUp();
        } finally {
            lock.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void giveUp() {
        if (!queue.isEmpty()) {
            Background.LOG.log(
                    Level.ERROR,
                    entries.describe("it is closed, and " + queue.size() + " queued writes are lost, since the writer "
                            + "has taken none for " + PATIENCE_SECONDS + " seconds"));
            queue.values().forEach(write -> backlog.add(-write.weight()));
            queue.clear();
        }
        running = false;
        changed.signalAll();
        thread.shutdownNow();
    }

    /** Returns whether it was interrupted. */
    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private boolean await(long nanos) {
        try {
            var unused = changed.awaitNanos(nanos);
            return false;
        } catch (InterruptedException e) {
            return true;
        }
    }
}
