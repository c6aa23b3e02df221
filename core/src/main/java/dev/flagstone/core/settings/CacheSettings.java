package dev.flagstone.core.settings;

import dev.flagstone.core.codec.Codec;
import dev.flagstone.engine.Eviction;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one cache, with every layer and the defaults applied.
 *
 * @param name the cache's name
 * @param keyType null if not set
 * @param valueType null if not set
 * @param storeByValue null if not set
 * @param statistics null if not set
 * @param maxMemory the bytes in a pool of the cache's own, or null to share the manager's
 * @param maxEntries {@link Long#MAX_VALUE} for no limit
 * @param maxValueSize in bytes, or null if not set
 * @param eviction what the cache gives up when it is full
 * @param ttl how long an entry lives after its last write, or null for no limit
 * @param idleTtl how long an entry lives after its last read or write, or null for no limit
 * @param ttlJitter null if not set
 * @param absentTtl how long it is remembered that a loader knows no such key, or null if it is not
 * @param refreshAfter the age at which a read has an entry reloaded, or null for none
 * @param writeBehind how long a write waits for the cache writer, or null if it does not
 * @param codec a public {@link Codec} with a public constructor that takes no arguments, or null for the built-in one
 * @param keyCodec likewise, for the keys on a server
 * @param keyPrefix what the keys begin with on a server, or null for the cache's name
 * @param compressAbove the most bytes that a value on a server has uncompressed; {@link Integer#MAX_VALUE} for no limit
 * @param nearCache the bytes in this process for copies of what the servers hold, or null for none
 * @param warnings one for each setting in code that has no effect
 */
public record CacheSettings(
        String name,
        @Nullable Class<?> keyType,
        @Nullable Class<?> valueType,
        @Nullable Boolean storeByValue,
        @Nullable Boolean statistics,
        @Nullable Long maxMemory,
        long maxEntries,
        @Nullable Integer maxValueSize,
        Eviction eviction,
        @Nullable Duration ttl,
        @Nullable Duration idleTtl,
        @Nullable Jitter ttlJitter,
        @Nullable Duration absentTtl,
        @Nullable Duration refreshAfter,
        @Nullable Duration writeBehind,
        @Nullable Class<?> codec,
        @Nullable Class<?> keyCodec,
        @Nullable String keyPrefix,
        int compressAbove,
        @Nullable Long nearCache,
        List<String> warnings) {
    private static final int DEFAULT_MAX_VALUE_SIZE = 16 << 20;

    /** Returns the most bytes of a value before compression. Unless it is set, it admits all that the store takes. */
    public int valueLimit(int storeLimit) {
        return maxValueSize != null ? maxValueSize : Math.max(DEFAULT_MAX_VALUE_SIZE, storeLimit);
    }
}
