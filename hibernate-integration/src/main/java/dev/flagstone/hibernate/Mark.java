package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.hibernate.cache.CacheException;

/**
 * One transaction's lines in the logs of what it changes. Thread-safe.
 *
 * <pre>
 *   new -> placed (renewed while the commit runs) -> released
 *                                 '-> in doubt, for one lease -> released
 * </pre>
 */
final class Mark {
    /** Older names are left for readers to close. */
    private static final int MAX_NAMES = 8;

    /** Makes names unique across JVMs, whose thread-local generators are seeded from the time. */
    private static final long SALT = UUID.randomUUID().getLeastSignificantBits();

    final WriteSet records = new WriteSet();

    private final Writers writers;
    private final Servers servers;
    private final WeakReference<Object> owner;
    private final Lock lock = new ReentrantLock();

    /** The names under which this writer may be open, the current one first. */
    private final List<Long> names = new ArrayList<>();

    private final boolean[] reached;
    private long renewedAt;
    private long doubtEnds;
    private boolean isInDoubt;
    private boolean isReleased;

    /** The mark is in doubt once its owner has been collected, since nobody else would end it. */
    Mark(Writers writers, Servers servers, Object owner) {
        this.writers = writers;
        this.servers = servers;
        this.owner = new WeakReference<>(owner);
        this.reached = new boolean[servers.count()];
    }

    /**
     * Marks those of the records that are not marked yet.
     *
     * @throws CacheException if a server cannot be used, unless outages are bypassed
     */
    void place(WriteSet changed) {
        lock.lock();
        try {
            Round round = new Round(servers);
            Moves moves = new Moves(round, changed, records);
            WriteSet added = records.absorb(changed, server -> true);
            if ((added.isEmpty() && round.trips.isEmpty()) || !servers.rules.marks()) {
                return;
            }
            if (names.isEmpty()) {
                names.add(newName());
                renewedAt = servers.now();
                writers.opened(this);
            }
            append(round, added, Records.lines(names.subList(0, 1), List.of()));
            round.trips.forEach(trip -> writers.refuseOutage(trip, "The transaction cannot commit"));
            WriteSet more = moves.unforeseen();
            if (!more.isEmpty()) {
                place(more);
            }
        } finally {
            lock.unlock();
        }
    }

    private void append(Round round, WriteSet target, Item lines) {
        for (int server = 0; server < reached.length; server++) {
            target.append(round, server, lines, writers.entryTtl);
        }
        round.make();
        round.trips.forEach(trip -> reached[trip.server] |= trip.failure == null);
    }

    /** Releases the marked records and those given. What a server misses, it gets in the background. */
    void release(WriteSet unmarked) {
        lock.lock();
        try {
            if (!isReleased) {
                isReleased = true;
                records.absorb(unmarked, server -> true);
                if (servers.rules.releases()) {
                    writers.release(records, names, server -> reached[server] && !isInDoubt);
                }
            }
        } finally {
            writers.closed(this);
            lock.unlock();
        }
    }

    /** Keeps the mark for a lease, since the database may yet commit, and then releases those given as well. */
    void doubt(WriteSet unmarked) {
        lock.lock();
        try {
            records.absorb(unmarked, server -> true);
            long hold = servers.rules.holdAfterDoubt(servers.lease);
            if (hold == 0 || names.isEmpty()) {
                release(new WriteSet());
            } else if (!isInDoubt) {
                isInDoubt = true;
                doubtEnds = servers.now() + hold;
            }
        } finally {
            lock.unlock();
        }
    }

    /** Does what is due. Leaves a mark alone that its owner is at. */
    void attend() {
        if (!lock.tryLock()) {
            return;
        }
        try {
            long now = servers.now();
            if (isReleased) {
                return;
            }
            if (isInDoubt && now - doubtEnds >= 0) {
                release(new WriteSet());
            } else if (!isInDoubt && owner.refersTo(null)) {
                doubt(new WriteSet());
            } else if (now - renewedAt >= servers.lease / 3 && servers.rules.renews()) {
                renew(now);
            }
        } finally {
            lock.unlock();
        }
    }

    private void renew(long now) {
        long name = newName();
        Round round = new Round(servers);
        append(round, records, Records.lines(List.of(name), names));
        boolean reachedAll = round.trips.stream().allMatch(trip -> trip.failure == null);
        names.subList(reachedAll ? 0 : Math.min(names.size(), MAX_NAMES - 1), names.size())
                .clear();
        names.add(0, name);
        // A server that was missed may be back, and empty, well before the next renewal would be due.
        renewedAt = reachedAll ? now : renewedAt;
    }

    private static long newName() {
        return (ThreadLocalRandom.current().nextLong() ^ SALT) | 1;
    }
}
