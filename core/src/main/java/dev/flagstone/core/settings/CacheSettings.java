package dev.flagstone.core.settings;

import dev.flagstone.core.codec.Codec;
import dev.flagstone.engine.Eviction;
import java.time.Duration;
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
 * @param maxValueSize in bytes
 * @param eviction what the cache gives up when it is full
 * @param ttl how long an entry lives after its last write, or null for no limit
 * @param idleTtl how long an entry lives after its last read or write, or null for no limit
 * @param codec a public {@link Codec} with a public constructor that takes no arguments, or null for the built-in one
 */
public record CacheSettings(
        String name,
        @Nullable Class<?> keyType,
        @Nullable Class<?> valueType,
        @Nullable Boolean storeByValue,
        @Nullable Boolean statistics,
        @Nullable Long maxMemory,
        long maxEntries,
        int maxValueSize,
        Eviction eviction,
        @Nullable Duration ttl,
        @Nullable Duration idleTtl,
        @Nullable Class<?> codec) {}
