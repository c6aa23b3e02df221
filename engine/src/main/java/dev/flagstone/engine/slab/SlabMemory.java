package dev.flagstone.engine.slab;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A budget of off-heap memory, and the stores that share it. The budget covers their items, indexes and policies. Pages
 * are taken as needed, and go to whichever store is in use.
 */
public final class SlabMemory implements AutoCloseable {
    public static final long MIN_BYTES = 256L << 10;
    public static final long MAX_BYTES = 1L << OffHeap.ADDRESS_BITS;

    /** A policy needs about this many items to tell good ones from bad. */
    private static final int MIN_ENTRIES_PER_TABLE = 512;

    final Clock clock;
    final KeyHash hash;
    final Shard[] shards;
    final Reclaimer reclaimer;

    private final Budget budget;
    private final double growthFactor;
    private final SizeClasses classes;
    private final Set<SlabStore> stores = new HashSet<>();
    private final BitSet storeIds = new BitSet();
    private boolean closed;

    /** How much a store does for callers that look at more than values. */
    public enum Bookkeeping {
        /** All that {@link Store} promises. */
        FULL,

        /**
         * Versions rise for each key but not across keys, and {@link Item#wasRead} may outlast a write. In return,
         * writers on different cores share less memory, which makes them up to twice as fast.
         */
        LEAN
    }

    /**
     * What one size class holds.
     *
     * @param chunkSize in bytes
     * @param chunksPerPage how many chunks a page is cut into
     * @param pages how many pages the class has
     * @param usedChunks how many of their chunks are taken
     * @param items how many of those begin an item; a large item has further chunks, in other classes too
     */
    public record ClassUsage(int chunkSize, int chunksPerPage, long pages, long usedChunks, long items) {
        private ClassUsage plus(ClassUsage other) {
            return new ClassUsage(
                    chunkSize, chunksPerPage, pages + other.pages, usedChunks + other.usedChunks, items + other.items);
        }
    }

    private SlabMemory(Builder builder) {
        clock = new Clock(builder.nanos);
        hash = new KeyHash(builder.seed != null ? builder.seed : new SecureRandom().nextLong());
        budget = new Budget(builder.bytes);
        shards = new Shard[builder.shardCount()];
        growthFactor = builder.growthFactor(builder.bytes / shards.length);
        classes = new SizeClasses(Header.SIZE + builder.smallestItem, growthFactor);
        AtomicLong earliestDeadline = new AtomicLong(Clock.NEVER);
        for (int i = 0; i < shards.length; i++) {
            shards[i] = new Shard(budget, classes, hash, new Deadlines(earliestDeadline));
        }
        reclaimer = new Reclaimer(shards, budget, clock, earliestDeadline);
    }

    /** Starts a memory of {@link #MIN_BYTES} to {@link #MAX_BYTES}. */
    public static Builder builder(long bytes) {
        return new Builder(checkSize(bytes));
    }

    public Store open(Eviction eviction, long maxEntries, int maxValueSize) {
        return open(eviction, maxEntries, maxValueSize, Bookkeeping.FULL);
    }

    /**
     * Opens an empty store.
     *
     * @param maxEntries at least 1, or {@link Long#MAX_VALUE} for no limit but the memory's
     * @param maxValueSize lowered, if need be, to half the memory or 1 GiB
     */
    public synchronized Store open(Eviction eviction, long maxEntries, int maxValueSize, Bookkeeping bookkeeping) {
        if (maxEntries < 1 || maxValueSize < 0) {
            throw new IllegalArgumentException(
                    "A store cannot have room for " + maxEntries + " values of " + maxValueSize + " bytes");
        }
        if (closed) {
            throw new IllegalStateException("The memory is closed");
        }
        int id = storeIds.nextClearBit(0);
        if (id == Header.MAX_STORES) {
            throw new IllegalStateException("At most " + Header.MAX_STORES + " caches can share one memory");
        }
        Shard[] used =
                new Shard[Integer.highestOneBit((int) clamp(maxEntries / MIN_ENTRIES_PER_TABLE, 1, shards.length))];
        for (int i = 0; i < used.length; i++) {
            used[i] = shards[(id + i) % shards.length];
        }
        int valueLimit = (int) Math.min(maxValueSize, Math.min(budget.limit() / 2, Items.MAX_VALUE_LENGTH));
        SlabStore store =
                new SlabStore(this, id, used, eviction, maxEntries, valueLimit, bookkeeping == Bookkeeping.LEAN);
        storeIds.set(id);
        stores.add(store);
        return store;
    }

    synchronized void closed(SlabStore store) {
        stores.remove(store);
        storeIds.clear(store.id);
    }

    public double growthFactor() {
        return growthFactor;
    }

    public long limit() {
        return budget.limit();
    }

    /** Returns the bytes taken of the {@link #limit}, which grows a page at a time. */
    public long used() {
        return budget.used();
    }

    /** Sets another limit, and evicts down to it as far as the stores allow. */
    public void resize(long bytes) {
        budget.limit(checkSize(bytes));
        reclaimer.shrinkToLimit();
    }

    /** Returns all size classes, smallest first. */
    public List<ClassUsage> sizeClasses() {
        List<ClassUsage> usage = new ArrayList<>();
        for (int i = 0; i < classes.count(); i++) {
            usage.add(new ClassUsage(classes.size(i), classes.chunksPerPage(i), 0, 0, 0));
        }
        for (Shard shard : shards) {
            shard.lock();
            try {
                for (int i = 0; i < classes.count(); i++) {
                    usage.set(i, usage.get(i).plus(shard.slabs.usage(i)));
                }
            } finally {
                shard.unlock();
            }
        }
        return usage;
    }

    /** Returns the bytes that an item takes with its header, before they are rounded up to whole chunks. */
    public int sizeOf(Key key, Item item) {
        return Items.size(key.length() + item.length(), Items.traits(key, item));
    }

    /** Returns the position among the {@link #sizeClasses} of the class in which an item begins. */
    public int sizeClassOf(Key key, Item item) {
        int size = sizeOf(key, item);
        return classes.classFor(
                size <= SizeClasses.LARGEST_FITTED ? size : Chain.headSize(key.length() + item.length()));
    }

    /** Closes every store. The pages wait for the next memory of this JVM. Safe to repeat. */
    @Override
    public void close() {
        List<SlabStore> open;
        synchronized (this) {
            closed = true;
            open = List.copyOf(stores);
        }
        open.forEach(SlabStore::close);
        Reaper.remove(reclaimer);
    }

    private static long checkSize(long bytes) {
        if (bytes < MIN_BYTES || bytes > MAX_BYTES) {
            throw new IllegalArgumentException("A memory has 256 KiB to 1 TiB, not " + bytes + " bytes");
        }
        return bytes;
    }

    private static long clamp(long value, long least, long most) {
        return Math.max(least, Math.min(value, most));
    }

    /** The choices that a memory is made with. */
    public static final class Builder {
        private static final long MIN_SHARD_BYTES = 8L << 20;
        private static final long ROOMY_SHARD_BYTES = 256L << 20;
        private static final int MAX_SHARDS = 128;
        private static final double FINEST_DEFAULT_FACTOR = 1.05;

        private final long bytes;
        private LongSupplier nanos = System::nanoTime;
        private @Nullable Double growthFactor;
        private @Nullable Long seed;
        private int smallestItem;
        private int shards;

        private Builder(long bytes) {
            this.bytes = bytes;
        }

        /** Sets how much larger each size class is than the last: more than 1. By default it suits the memory. */
        public Builder growthFactor(double factor) {
            if (!(factor > 1)) {
                throw new IllegalArgumentException("A growth factor is more than 1, not " + factor);
            }
            growthFactor = factor;
            return this;
        }

        /** Sets how many bytes of key and value the first size class holds at least, up to about 2,000. */
        public Builder smallestItem(int bytes) {
            smallestItem = (int) clamp(bytes, 0, SizeClasses.LARGEST_FITTED);
            return this;
        }

        /** Sets the monotonic clock, in nanoseconds. It is read with locks held. */
        public Builder clock(LongSupplier nanos) {
            this.nanos = nanos;
            return this;
        }

        Builder seed(long seed) {
            this.seed = seed;
            return this;
        }

        Builder shards(int powerOfTwo) {
            shards = powerOfTwo;
            return this;
        }

        public SlabMemory build() {
            SlabMemory memory = new SlabMemory(this);
            Reaper.add(memory.reclaimer);
            return memory;
        }

        /** Enough to keep writers apart and each index short, and few enough that their open pages stay a trifle. */
        private int shardCount() {
            long wanted = Math.max(4L * Runtime.getRuntime().availableProcessors(), bytes / ROOMY_SHARD_BYTES);
            return shards > 0
                    ? shards
                    : Integer.highestOneBit((int) clamp(Math.min(wanted, bytes / MIN_SHARD_BYTES), 1, MAX_SHARDS));
        }

        /** Each class in use has one page that is partly empty, so a small memory does better with few. */
        private double growthFactor(long shardBytes) {
            return growthFactor != null
                    ? growthFactor
                    : Math.max(FINEST_DEFAULT_FACTOR, 1 + (double) MIN_BYTES / shardBytes);
        }
    }
}
