package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.slab.SlabMemory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The items, and what acts on all of them. The event loops share it. */
final class Cache implements AutoCloseable {
    private static final long NEVER = Long.MAX_VALUE;

    final SlabMemory memory;
    final Store store;
    final Clock clock;

    /** One for each event loop. */
    final List<Tally> tallies;

    private final Timeline timeline = new Timeline();
    private final long start;

    // In nanoseconds since the start.
    private volatile long flushAt = NEVER;
    private volatile long nextDuty;

    /** What {@link #millis} was at the start. It is set before any event loop serves. */
    private volatile long base;

    Cache(Options options, Clock clock) {
        this.clock = clock;
        this.start = clock.nanos();
        this.tallies = Stream.generate(Tally::new).limit(options.threads).toList();
        SlabMemory.Builder builder = SlabMemory.builder(options.memoryBytes()).clock(() -> uptimeMillis() * 1_000_000);
        if (options.growthFactor != null) {
            builder.growthFactor(options.growthFactor);
        }
        if (options.smallestItem != null) {
            builder.smallestItem(options.smallestItem);
        }
        this.memory = builder.build();
        this.store = memory.open(options.eviction(), Long.MAX_VALUE, options.maxItemSize + Entry.ENVELOPE);
    }

    /**
     * Does what has fallen due, and returns the second of the server's life. It runs before each batch of requests,
     * which is as soon as anyone could tell, so the server needs no timer.
     */
    long catchUp() {
        long now = clock.nanos() - start;
        if (now >= nextDuty) {
            doDuties();
        }
        return TimeUnit.NANOSECONDS.toSeconds(now);
    }

    private synchronized void doDuties() {
        long now = clock.nanos() - start;
        if (now >= flushAt) {
            store.clear();
            flushAt = NEVER;
        }
        long lastVersion = 0;
        for (int i = 0; i < tallies.size(); i++) {
            lastVersion = Math.max(lastVersion, tallies.get(i).lastVersion());
        }
        long second = TimeUnit.NANOSECONDS.toSeconds(now);
        timeline.note(second, lastVersion);
        // Written last: until a due flush is over, every other loop comes here and waits for it.
        nextDuty = Math.min(flushAt, TimeUnit.SECONDS.toNanos(second + 1));
    }

    /** Removes every item that is there when the exptime comes, or now if it is 0. Cancels an earlier flush. */
    synchronized void flush(long exptime) {
        long delay = exptime == 0 ? 0 : clock.ttl(exptime);
        flushAt = clock.nanos() - start + TimeUnit.MILLISECONDS.toNanos(delay);
        doDuties();
    }

    /** Returns the milliseconds until a delayed flush, or {@link Item#FOREVER}. */
    long untilFlush() {
        long at = flushAt;
        return at == NEVER ? Item.FOREVER : Math.max(0, TimeUnit.NANOSECONDS.toMillis(at - (clock.nanos() - start)));
    }

    /** Returns the time in which the flags {@code a} and {@code A} state a deadline. The store ticks with it. */
    long millis() {
        return base + uptimeMillis();
    }

    /** The store's own time. */
    private long uptimeMillis() {
        return (clock.nanos() - start) / 1_000_000;
    }

    long base() {
        return base;
    }

    /** Goes on from where an earlier server stopped, whose clients may still name its versions and its deadlines. */
    void resume(long millisAtStart, long lastVersion) {
        base = millisAtStart;
        tallies.get(0).lastVersion(lastVersion);
    }

    /** Returns the {@link #millis} at which a flush is due, or {@link Item#FOREVER}. */
    long flushMillis() {
        long at = flushAt;
        return at == NEVER ? Item.FOREVER : base + TimeUnit.NANOSECONDS.toMillis(at);
    }

    synchronized void flushAtMillis(long millis) {
        flushAt = millis == Item.FOREVER ? NEVER : TimeUnit.MILLISECONDS.toNanos(millis - base);
        doDuties();
    }

    /** The store counts a time to live from its own look at the clock, which may be a tick after {@code since}. */
    void meet(long deadline, long since, Key key, long version) {
        for (long seen = since, now; (now = millis()) != seen; seen = now) {
            store.touch(key, version, Math.max(0, deadline - now));
        }
    }

    long uptimeSeconds() {
        return TimeUnit.NANOSECONDS.toSeconds(clock.nanos() - start);
    }

    /** Returns about how many seconds ago the item was written. */
    long age(Item item) {
        return uptimeSeconds() - timeline.secondOf(item.version());
    }

    /** Returns the number of the item's size class. They count from 1. */
    int classOf(Key key, Item item) {
        return memory.sizeClassOf(key, item) + 1;
    }

    @Override
    public void close() {
        store.close();
        memory.close();
    }
}
