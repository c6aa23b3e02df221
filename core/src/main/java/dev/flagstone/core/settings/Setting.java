package dev.flagstone.core.settings;

import dev.flagstone.engine.Eviction;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A setting, and how its value is read. The constants are the whole vocabulary: declaring one makes it known
 * and checked in every layer.
 */
final class Setting<T> {
    static final Vocabulary OF_MANAGER = new Vocabulary("defaults", "caches");
    static final Vocabulary OF_CACHE = new Vocabulary();

    static final Setting<Long> SHARED_MEMORY = define(OF_MANAGER, "max-memory", Values::memory);
    static final Setting<Boolean> CREATE_MISSING_CACHES = define(OF_MANAGER, "create-missing-caches", Values::flag);

    static final Setting<Class<?>> KEY_TYPE = defineWithLoader(OF_CACHE, "key-type", Values::type);
    static final Setting<Class<?>> VALUE_TYPE = defineWithLoader(OF_CACHE, "value-type", Values::type);
    static final Setting<Boolean> STORE_BY_VALUE = define(OF_CACHE, "store-by-value", Values::flag);
    static final Setting<Boolean> STATISTICS = define(OF_CACHE, "statistics", Values::flag);
    static final Setting<Long> MAX_MEMORY = define(OF_CACHE, "max-memory", Values::memory);
    static final Setting<Optional<Long>> MAX_ENTRIES = define(OF_CACHE, "max-entries", Values::countOrNone);
    static final Setting<Integer> MAX_VALUE_SIZE = define(OF_CACHE, "max-value-size", Values::valueSize);
    static final Setting<Eviction> EVICTION = define(OF_CACHE, "eviction", text -> Values.oneOf(Eviction.class, text));
    static final Setting<Optional<Duration>> TTL = define(OF_CACHE, "ttl", Values::durationOrNone);
    static final Setting<Optional<Duration>> IDLE_TTL = define(OF_CACHE, "idle-ttl", Values::durationOrNone);
    static final Setting<Class<?>> CODEC = defineWithLoader(OF_CACHE, "codec", Values::codec);

    private final BiFunction<String, ClassLoader, T> reader;

    private Setting(BiFunction<String, ClassLoader, T> reader) {
        this.reader = reader;
    }

    private static <T> Setting<T> define(Vocabulary vocabulary, String name, Function<String, T> reader) {
        return defineWithLoader(vocabulary, name, (text, loader) -> reader.apply(text));
    }

    private static <T> Setting<T> defineWithLoader(
            Vocabulary vocabulary, String name, BiFunction<String, ClassLoader, T> reader) {
        Setting<T> setting = new Setting<>(reader);
        vocabulary.add(name, setting);
        return setting;
    }

    T read(Assignment assignment, ClassLoader loader) {
        String text = assignment.text();
        if (text == null) {
            throw new SettingsException(assignment.describe("expected a value, not a block"));
        }
        try {
            return reader.apply(text.strip(), loader);
        } catch (IllegalArgumentException e) {
            throw new SettingsException(assignment.describe(String.valueOf(e.getMessage())), e);
        }
    }
}
