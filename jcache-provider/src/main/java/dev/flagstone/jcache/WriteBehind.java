package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.jcache.Change.Intent;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/**
 * The writes that the cache writer has yet to see: the last one of each key, as a copy on the heap where no eviction
 * reaches it. One thread hands them over, a {@link Flush} at a time, so two writes of a key never overtake each other.
 * A write stays here until the writer has taken it, so a key that is not here is up to date in the database.
 *
 * <p>Writes that the writer has left once are flushed apart from fresh ones, and at their own pace. So rows that the
 * database will never take, however many gather, delay no later write.
 */
final class WriteBehind<K, V> implements Writing<K, V> {
    /** With so many keys a flush does not wait for the delay. It is half of what fills the backlog. */
    private static final int EAGER_KEYS = 5_000;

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
    private final Set<QueuedWrite> failed = new HashSet<>();

    /** The changes that were let in and are not yet unlocked. Closing must not come between queue and store. */
    private int underWay;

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
        enter();
        change.afterUnlock(this::leave);
        add(journal != null ? journal.record(name, key, item) : new QueuedWrite(name, key, item, 0, false));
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

    private void enter() {
        lock.lock();
        try {
            refuseIf(closing);
            underWay++;
        } finally {
            lock.unlock();
        }
    }

    private void leave() {
        lock.lock();
        try {
            if (--underWay == 0 && closing) {
                changed.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }

    private void refuseIf(boolean closed) {
        if (closed) {
            throw new IllegalStateException("Cache " + entries.name + " is closed");
        }
    }

    private void add(QueuedWrite write) {
        lock.lock();
        try {
            refuseIf(thread.isShutdown());
            boolean first = !hasFresh();
            QueuedWrite replaced = queue.put(write.name(), write);
            failed.remove(replaced);
            backlog.add(write.weight() - (replaced == null ? 0 : replaced.weight()));
            if (!running) {
                thread.execute(this::run);
                running = true;
            } else if (first || isUrgent()) {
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
        Pause forFresh = new Pause();
        Pause forFailed = new Pause();
        for (Work work = awaitWork(forFresh, forFailed); work != null; work = awaitWork(forFresh, forFailed)) {
            if (!work.fresh.isEmpty()) {
                int unmade = flush(work.fresh);
                // A database that takes some is not down.
                forFresh.after(unmade < work.fresh.size());
                if (unmade > 0 && !forFailed.isOn()) {
                    forFailed.after(false);
                }
            }
            if (!work.failed.isEmpty()) {
                forFailed.after(flush(work.failed) == 0);
            }
        }
    }

    /** Returns how many of the writes were not made. */
    private int flush(List<QueuedWrite> writes) {
        int unmade = writes.size();
        try {
            unmade = new Flush<>(entries, writer, journal, this::settle).run(writes);
        } catch (RuntimeException | Error e) {
            Background.LOG.log(Level.WARNING, entries.describe("queued writes will be tried again"), e);
        }
        lock.lock();
        try {
            writes.stream()
                    .filter(write -> write.equals(queue.get(write.name())))
                    .forEach(failed::add);
        } finally {
            lock.unlock();
        }
        return unmade;
    }

    private record Work(List<QueuedWrite> fresh, List<QueuedWrite> failed) {}

    /** Returns what is queued once it is time to write it, or null if the thread may end. */
    private @Nullable Work awaitWork(Pause forFresh, Pause forFailed) {
        lock.lock();
        try {
            long began = System.nanoTime();
            while (!queue.isEmpty()) {
                long pause = forFresh.isOn() ? forFresh.left() : isUrgent() ? 0 : delay - (System.nanoTime() - began);
                long untilFresh = hasFresh() ? pause : Long.MAX_VALUE;
                long untilFailed = failed.isEmpty() ? Long.MAX_VALUE : forFailed.left();
                if (untilFresh <= 0 || untilFailed <= 0) {
                    // The fresh ones go along with a retry, or each retry would start their delay again.
                    Map<Boolean, List<QueuedWrite>> byFailure =
                            queue.values().stream().collect(Collectors.partitioningBy(failed::contains));
                    return new Work(
                            byFailure.getOrDefault(false, List.of()),
                            untilFailed <= 0 ? byFailure.getOrDefault(true, List.of()) : List.of());
                }
                await(Math.min(untilFresh, untilFailed));
            }
            running = false;
            changed.signalAll();
            return null;
        } finally {
            lock.unlock();
        }
    }

    private boolean hasFresh() {
        return queue.size() > failed.size();
    }

    private boolean isUrgent() {
        return closing || queue.size() - failed.size() >= EAGER_KEYS || backlog.isLong();
    }

    /** Drops the write if it was made, else sends it to the back. A newer one of its key stays where it is. */
    private void settle(QueuedWrite write, boolean made) {
        lock.lock();
        try {
            taken += made ? 1 : 0;
            if (queue.remove(write.name(), write)) {
                if (made) {
                    failed.remove(write);
                    backlog.add(-write.weight());
                } else {
                    queue.put(write.name(), write);
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Refuses further writes, and waits for the queued ones for as long as the writer takes some. Safe to repeat. Returns
     * the loss, which it has logged, if this call gave up on any.
     */
    @Nullable
    CacheWriterException drain() {
        boolean interrupted = Thread.interrupted();
        lock.lock();
        try {
            closing = true;
            changed.signalAll();
            long since = clock.getAsLong();
            long takenSince = taken;
            while ((running || underWay > 0)
                    && !thread.isShutdown()
                    && clock.getAsLong() - since < TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
                interrupted |= await(LOOK_AGAIN);
                if (taken != takenSince) {
                    takenSince = taken;
                    since = clock.getAsLong();
                }
            }
            return giveUp();
        } finally {
            lock.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private @Nullable CacheWriterException giveUp() {
        CacheWriterException loss = null;
        if (!queue.isEmpty()) {
            String problem = entries.describe("it is closed, and " + queue.size() + " queued writes are lost, since "
                    + "the writer has taken none for " + PATIENCE_SECONDS + " seconds");
            Background.LOG.log(Level.ERROR, problem);
            loss = new CacheWriterException(problem);
            queue.values().forEach(write -> backlog.add(-write.weight()));
            queue.clear();
            failed.clear();
        }
        running = false;
        changed.signalAll();
        thread.shutdownNow();
        return loss;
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
