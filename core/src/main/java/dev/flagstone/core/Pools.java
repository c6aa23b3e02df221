package dev.flagstone.core;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.Settings;
import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.slab.SlabMemory;
import dev.flagstone.engine.slab.SlabMemory.Bookkeeping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** The memories of the stores in this process. A memory lives as long as one of its stores is open. */
final class Pools {
    /** A guess at what an entry that is held by reference takes on the heap, where nothing can count it. */
    private static final int BYTES_PER_REFERENCED_ENTRY = 1 << 10;

    private static final int SMALL_VALUE = 1 << 10;

    /** The pool of each open store. Guarded by the class. */
    private static final Map<Store, Pool> POOLS = new HashMap<>();

    private static final List<Pool> SHARED = new ArrayList<>();

    private static final class Pool {
        final SlabMemory memory;
        final LongSupplier clock;
        int stores;

        Pool(long bytes, LongSupplier clock) {
            this.memory = SlabMemory.builder(bytes).clock(clock).build();
            this.clock = clock;
        }
    }

    private Pools() {}

    /** Opens an empty store, for {@link #close} to close. */
    static synchronized Store open(Settings settings, CacheSettings cache, boolean byValue, LongSupplier clock) {
        Long ownBytes = cache.maxMemory();
        Pool pool = ownBytes != null ? new Pool(ownBytes, clock) : shared(settings.maxMemory(), clock);
        long maxEntries = byValue || cache.maxEntries() != Long.MAX_VALUE
                ? cache.maxEntries()
                : pool.memory.limit() / BYTES_PER_REFERENCED_ENTRY;
        return open(pool, cache.eviction(), maxEntries, cache.valueLimit(0));
    }

    /** Opens an empty store for small items in the shared pool. */
    static synchronized Store openUnevicted(Settings settings, LongSupplier clock) {
        return open(shared(settings.maxMemory(), clock), Eviction.NONE, Long.MAX_VALUE, SMALL_VALUE);
    }

    private static Store open(Pool pool, Eviction eviction, long maxEntries, int maxValueSize) {
        Store store = pool.memory.open(eviction, maxEntries, maxValueSize, Bookkeeping.LEAN);
        pool.stores++;
        POOLS.put(store, pool);
        return store;
    }

    private static Pool shared(long bytes, LongSupplier clock) {
        for (Pool pool : SHARED) {
            if (pool.memory.limit() == bytes && pool.clock.equals(clock)) {
                return pool;
            }
        }
        Pool pool = new Pool(bytes, clock);
        SHARED.add(pool);
        return pool;
    }

    /** Safe to repeat. */
    static void close(Store store) {
        store.close();
        synchronized (Pools.class) {
            Pool pool = POOLS.remove(store);
            if (pool != null && --pool.stores == 0) {
                SHARED.remove(pool);
                pool.memory.close();
            }
        }
    }
}
