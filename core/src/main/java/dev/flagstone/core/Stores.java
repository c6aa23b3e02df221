package dev.flagstone.core;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.Settings;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.slab.SlabMemory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Opens the store that a cache's settings ask for. A memory lives as long as one of its stores is open. */
public final class Stores {
    /** The JVM's monotonic clock. */
    public static final LongSupplier SYSTEM_CLOCK = System::nanoTime;

    /** A guess at what an entry that is held by reference takes on the heap, where nothing can count it. */
    private static final int BYTES_PER_REFERENCED_ENTRY = 1 << 10;

    // Guarded by the class.
    private static final Map<Pool, Lender> LENDERS = new HashMap<>();
    private static final Map<Store, Pool> POOLS = new HashMap<>();

    /** Caches with an equal pool share one memory. */
    private record Pool(long bytes, LongSupplier clock, Object sharedBy) {}

    private static final class Lender {
        final SlabMemory memory;
        int stores;

        Lender(Pool pool) {
            memory = SlabMemory.builder(pool.bytes()).clock(pool.clock()).build();
        }
    }

    private Stores() {}

    /** Opens an empty store, for {@link #close} to close. */
    public static synchronized Store open(Settings settings, CacheSettings cache, boolean byValue, LongSupplier clock) {
        Long ownBytes = cache.maxMemory();
        Pool pool = ownBytes != null
                ? new Pool(ownBytes, clock, new Object())
                : new Pool(settings.maxMemory(), clock, Stores.class);
        long maxEntries = byValue || cache.maxEntries() != Long.MAX_VALUE
                ? cache.maxEntries()
                : pool.bytes() / BYTES_PER_REFERENCED_ENTRY;
        Lender lender = LENDERS.computeIfAbsent(pool, Lender::new);
        Store store = lender.memory.open(cache.eviction(), maxEntries, cache.maxValueSize());
        lender.stores++;
        POOLS.put(store, pool);
        return store;
    }

    /** Safe to repeat. */
    public static void close(Store store) {
        store.close();
        synchronized (Stores.class) {
            Pool pool = POOLS.remove(store);
            Lender lender = LENDERS.get(pool);
            if (lender != null && --lender.stores == 0) {
                LENDERS.remove(pool);
                lender.memory.close();
            }
        }
    }
}
