package dev.flagstone.core.settings;

import dev.flagstone.engine.Eviction;
import dev.flagstone.transport.Fleet;
import dev.flagstone.transport.OnOutage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A setting, and how its value is read. The constants are the whole vocabulary: declaring one makes it known
 * and checked in every layer.
 */
final class Setting<T> {
    static final Vocabulary OF_MANAGER = new Vocabulary("defaults", "caches");
    static final Vocabulary OF_CACHE = new Vocabulary();

    static final Setting<Long> SHARED_MEMORY = define(OF_MANAGER, "max-memory", Values::memory);
    static final Setting<Boolean> CREATE_MISSING_CACHES = define(OF_MANAGER, "create-missing-caches", Values::flag);
    static final Setting<List<String>> SERVERS = defineList(OF_MANAGER, "servers", Values::servers);
    static final Setting<String> NAMESPACE = defineText(OF_MANAGER, "namespace", text -> text);
    static final Setting<Duration> TIMEOUT = define(OF_MANAGER, "timeout", text -> Values.upToADay(text, 1));
    static final Setting<Duration> LEASE = define(OF_MANAGER, "lease", text -> Values.upToADay(text, 100));
    static final Setting<Optional<Duration>> REPLICA_LAG = define(OF_MANAGER, "replica-lag", Values::durationOrNone);
    static final Setting<OnOutage> ON_OUTAGE =
            define(OF_MANAGER, "on-outage", text -> Values.oneOf(OnOutage.class, text));
    static final Setting<List<String>> ALLOWED_CLASSES =
            defineList(OF_MANAGER, "allowed-classes", Values::classPatterns);
    static final Setting<Boolean> TLS = define(OF_MANAGER, "tls", Values::flag);
    static final Setting<String> TLS_CA_FILE = defineText(OF_MANAGER, "tls-ca-file", Security::path);
    static final Setting<String> TLS_CERTIFICATE_FILE = defineText(OF_MANAGER, "tls-certificate-file", Security::path);
    static final Setting<String> TLS_KEY_FILE = defineText(OF_MANAGER, "tls-key-file", Security::path);
    static final Setting<String> USER = defineText(OF_MANAGER, "user", Security::user);
    static final Setting<String> PASSWORD_FILE = defineText(OF_MANAGER, "password-file", Security::path);
    static final Setting<String> PASSWORD_ENV = defineText(OF_MANAGER, "password-env", text -> text);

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
    static final Setting<Jitter> TTL_JITTER = define(OF_CACHE, "ttl-jitter", Values::jitter);
    static final Setting<Optional<Duration>> ABSENT_TTL = define(OF_CACHE, "absent-ttl", Values::durationOrNone);
    static final Setting<Optional<Duration>> REFRESH_AFTER = define(OF_CACHE, "refresh-after", Values::durationOrNone);
    static final Setting<Optional<Duration>> WRITE_BEHIND = define(OF_CACHE, "write-behind", Values::durationOrNone);
    static final Setting<Class<?>> CODEC = defineWithLoader(OF_CACHE, "codec", Values::codec);
    static final Setting<Class<?>> KEY_CODEC = defineWithLoader(OF_CACHE, "key-codec", Values::codec);
    static final Setting<String> KEY_PREFIX = defineText(OF_CACHE, "key-prefix", Fleet::checkKeyPrefix);
    static final Setting<Optional<Integer>> COMPRESS_ABOVE =
            define(OF_CACHE, "compress-above", Values::valueSizeOrNone);
    static final Setting<Optional<Long>> NEAR_CACHE = define(OF_CACHE, "near-cache", Values::memoryOrNone);

    static final List<Setting<?>> ONLY_IN_PROCESS = List.of(SHARED_MEMORY, MAX_MEMORY, MAX_ENTRIES, EVICTION);
    static final List<Setting<?>> ONLY_ON_SERVERS = List.of(
            NAMESPACE,
            TIMEOUT,
            LEASE,
            ON_OUTAGE,
            ALLOWED_CLASSES,
            TLS,
            TLS_CA_FILE,
            TLS_CERTIFICATE_FILE,
            TLS_KEY_FILE,
            USER,
            PASSWORD_FILE,
            PASSWORD_ENV,
            KEY_CODEC,
            KEY_PREFIX,
            COMPRESS_ABOVE,
            NEAR_CACHE);

    private interface Reader<T> {
        T read(String text, @Nullable List<String> elements, ClassLoader loader);
    }

    private final Reader<T> reader;

    private Setting(Reader<T> reader) {
        this.reader = reader;
    }

    private static <T> Setting<T> define(Vocabulary vocabulary, String name, Function<String, T> reader) {
        return defineWithLoader(vocabulary, name, (text, loader) -> reader.apply(text));
    }

    private static <T> Setting<T> defineWithLoader(
            Vocabulary vocabulary, String name, BiFunction<String, ClassLoader, T> reader) {
        return add(vocabulary, name, (text, elements, loader) -> reader.apply(text, loader));
    }

    /** For a setting that takes nearly any text, and so would take a list for some. */
    private static <T> Setting<T> defineText(Vocabulary vocabulary, String name, Function<String, T> reader) {
        return add(vocabulary, name, (text, elements, loader) -> {
            Values.require(elements == null, "expected text, not a list or null");
            return reader.apply(text);
        });
    }

    private static <T> Setting<T> defineList(Vocabulary vocabulary, String name, Function<List<String>, T> reader) {
        return add(
                vocabulary,
                name,
                (text, elements, loader) -> reader.apply(Values.list(elements != null ? elements : List.of(text))));
    }

    private static <T> Setting<T> add(Vocabulary vocabulary, String name, Reader<T> reader) {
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
            return reader.read(text.strip(), assignment.elements(), loader);
        } catch (IllegalArgumentException e) {
            throw new SettingsException(assignment.describe(String.valueOf(e.getMessage())), e);
        }
    }
}
