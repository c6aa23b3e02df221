package dev.flagstone.jcache;

import static java.util.Objects.requireNonNull;

import dev.flagstone.core.codec.Codec;
import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.engine.Eviction;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import org.jspecify.annotations.Nullable;

/**
 * A cache's settings in code. What is set here beats the manager's properties and file; the rest comes from them. A bad
 * value fails in {@code createCache}, with an {@link IllegalArgumentException} that names the setting.
 */
public final class FlagstoneConfiguration<K, V> extends MutableConfiguration<K, V> {
    private static final long serialVersionUID = 1L;
    private static final String NONE = "none";

    /** By the names, and in the notation, of the settings file. */
    private final TreeMap<String, String> overrides = new TreeMap<>();

    private @Nullable Factory<? extends Codec<V>> codecFactory;
    private @Nullable Factory<? extends Codec<K>> keyCodecFactory;
    private @Nullable Factory<? extends Predicate<? super K>> keyFilterFactory;

    public FlagstoneConfiguration() {}

    /** Copies a configuration. What a plain one has left at JSR-107's default counts as not set. */
    public FlagstoneConfiguration(CompleteConfiguration<K, V> configuration) {
        super(configuration);
        if (configuration instanceof FlagstoneConfiguration<K, V> flagstone) {
            overrides.putAll(flagstone.overrides);
            codecFactory = flagstone.codecFactory;
            keyCodecFactory = flagstone.keyCodecFactory;
            keyFilterFactory = flagstone.keyFilterFactory;
        }
    }

    static <K, V> FlagstoneConfiguration<K, V> copyOf(Configuration<K, V> configuration) {
        return new FlagstoneConfiguration<>(
                configuration instanceof CompleteConfiguration<K, V> complete
                        ? complete
                        : new MutableConfiguration<K, V>()
                                .setTypes(configuration.getKeyType(), configuration.getValueType())
                                .setStoreByValue(configuration.isStoreByValue()));
    }

    /** Gives the cache a pool of its own, of 256 KiB to 1 TiB, instead of a share in the manager's. */
    public FlagstoneConfiguration<K, V> setMaxMemory(long bytes) {
        return set("max-memory", bytes + "B");
    }

    public FlagstoneConfiguration<K, V> setMaxEntries(long entries) {
        return set("max-entries", entries);
    }

    /** Sets the largest encoded value, up to 1 GiB. */
    public FlagstoneConfiguration<K, V> setMaxValueSize(int bytes) {
        return set("max-value-size", bytes + "B");
    }

    public FlagstoneConfiguration<K, V> setEviction(Eviction eviction) {
        return set("eviction", eviction.name());
    }

    /** Sets how long an entry lives after its last write. Null means no limit, whatever the defaults say. */
    public FlagstoneConfiguration<K, V> setTtl(@Nullable Duration ttl) {
        return set("ttl", ttl == null ? NONE : ttl);
    }

    /** Sets how long an entry lives after its last read or write. Null means no limit, whatever the defaults say. */
    public FlagstoneConfiguration<K, V> setIdleTtl(@Nullable Duration idleTtl) {
        return set("idle-ttl", idleTtl == null ? NONE : idleTtl);
    }

    /** Sets the most that is taken at random off each write's time to live, from 0 to 100 percent. */
    public FlagstoneConfiguration<K, V> setTtlJitter(int percent) {
        return set("ttl-jitter", percent + "%");
    }

    /** Sets how long it is remembered that a loader knows no such key. Null means not at all. */
    public FlagstoneConfiguration<K, V> setAbsentTtl(@Nullable Duration absentTtl) {
        return set("absent-ttl", absentTtl == null ? NONE : absentTtl);
    }

    /** Sets the age at which a read that has a loader reloads an entry in the background. Null means never. */
    public FlagstoneConfiguration<K, V> setRefreshAfter(@Nullable Duration age) {
        return set("refresh-after", age == null ? NONE : age);
    }

    /** Has writes wait this long in a queue for the cache writer. Null means that they do not. */
    public FlagstoneConfiguration<K, V> setWriteBehind(@Nullable Duration delay) {
        return set("write-behind", delay == null ? NONE : delay);
    }

    /** Sets a test that a missing key must pass to be loaded, such as a Bloom filter. Many threads call it at once. */
    public FlagstoneConfiguration<K, V> setKeyFilterFactory(Factory<? extends Predicate<? super K>> factory) {
        keyFilterFactory = requireNonNull(factory);
        return this;
    }

    public @Nullable Factory<? extends Predicate<? super K>> getKeyFilterFactory() {
        return keyFilterFactory;
    }

    /** Sets what the keys begin with on a server, in place of the cache's name. Empty, they are shared with other clients. */
    public FlagstoneConfiguration<K, V> setKeyPrefix(String prefix) {
        return set("key-prefix", prefix);
    }

    /** Sets the bytes in this process for copies of what the servers hold. Null means none, whatever the defaults say. */
    public FlagstoneConfiguration<K, V> setNearCache(@Nullable Long bytes) {
        return set("near-cache", bytes == null ? NONE : bytes + "B");
    }

    /** Sets the size above which a value goes to a server compressed. Null means never, whatever the defaults say. */
    public FlagstoneConfiguration<K, V> setCompressAbove(@Nullable Integer bytes) {
        return set("compress-above", bytes == null ? NONE : bytes + "B");
    }

    /** Sets what turns values into bytes, in place of the built-in codec. The cache must store by value. */
    public FlagstoneConfiguration<K, V> setCodecFactory(Factory<? extends Codec<V>> factory) {
        codecFactory = requireNonNull(factory);
        return this;
    }

    public @Nullable Factory<? extends Codec<V>> getCodecFactory() {
        return codecFactory;
    }

    /** Sets what turns keys into bytes on a server, in place of the built-in codec. In this process it is not used. */
    public FlagstoneConfiguration<K, V> setKeyCodecFactory(Factory<? extends Codec<K>> factory) {
        keyCodecFactory = requireNonNull(factory);
        return this;
    }

    public @Nullable Factory<? extends Codec<K>> getKeyCodecFactory() {
        return keyCodecFactory;
    }

    @Override
    public FlagstoneConfiguration<K, V> setTypes(Class<K> keyType, Class<V> valueType) {
        super.setTypes(keyType, valueType);
        return this;
    }

    @Override
    public FlagstoneConfiguration<K, V> setStoreByValue(boolean byValue) {
        super.setStoreByValue(byValue);
        return set("store-by-value", byValue);
    }

    @Override
    public FlagstoneConfiguration<K, V> setStatisticsEnabled(boolean enabled) {
        super.setStatisticsEnabled(enabled);
        return set("statistics", enabled);
    }

    /** Sets a policy that wins over {@code ttl} and {@code idle-ttl}, even if it is an {@link EternalExpiryPolicy}. */
    @Override
    public FlagstoneConfiguration<K, V> setExpiryPolicyFactory(@Nullable Factory<? extends ExpiryPolicy> factory) {
        super.setExpiryPolicyFactory(factory);
        return factory == null ? this : setTtl(null).setIdleTtl(null);
    }

    private FlagstoneConfiguration<K, V> set(String setting, Object value) {
        overrides.put(setting, value.toString());
        return this;
    }

    Map<String, String> overrides() {
        return overrides;
    }

    /** Takes from the settings what JSR-107 has a field for, where that still has its default. */
    @SuppressWarnings("unchecked") // The settings name the types that the cache then checks.
    void complete(CacheSettings settings) {
        if (keyType == Object.class && settings.keyType() != null) {
            keyType = (Class<K>) settings.keyType();
        }
        if (valueType == Object.class && settings.valueType() != null) {
            valueType = (Class<V>) settings.valueType();
        }
        isStoreByValue &= !Boolean.FALSE.equals(settings.storeByValue());
        isStatisticsEnabled |= Boolean.TRUE.equals(settings.statistics());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return super.equals(other)
                && (!(other instanceof FlagstoneConfiguration<?, ?> flagstone)
                        || (overrides.equals(flagstone.overrides)
                                && Objects.equals(codecFactory, flagstone.codecFactory)
                                && Objects.equals(keyCodecFactory, flagstone.keyCodecFactory)
                                && Objects.equals(keyFilterFactory, flagstone.keyFilterFactory)));
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
