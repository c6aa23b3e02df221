package dev.flagstone.core.settings;

import dev.flagstone.engine.Eviction;
import dev.flagstone.transport.OnOutage;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one cache manager. Properties beat system properties, which beat the file; a cache's own setting in
 * any of them beats {@code defaults} in any of them.
 *
 * <p>An instance is immutable, and does not keep its class loader alive.
 */
public final class Settings {
    private static final String PREFIX = "flagstone.";
    private static final String DEFAULTS = "defaults.";
    private static final String CACHES = "caches.";

    private final Block manager = new Block(Setting.OF_MANAGER);
    private final Block defaults = new Block(Setting.OF_CACHE);
    private final Map<String, Block> caches = new TreeMap<>();
    private final WeakReference<ClassLoader> classLoader;
    private final long maxMemory;
    private final boolean createMissingCaches;
    private final Duration lease;
    private final Duration replicaLag;
    private final @Nullable RemoteSettings remote;
    private final boolean isForHibernate;

    private Settings(List<Assignment> weakestFirst, ClassLoader loader, boolean isForHibernate) {
        this.isForHibernate = isForHibernate;
        for (Assignment assignment : weakestFirst) {
            if (assignment.text() == null) {
                declare(assignment, loader);
            } else {
                assign(assignment, loader);
            }
        }
        classLoader = new WeakReference<>(loader);
        maxMemory = manager.get(Setting.SHARED_MEMORY, loader, quarterOfHeap());
        createMissingCaches = manager.get(Setting.CREATE_MISSING_CACHES, loader, false);
        lease = manager.get(Setting.LEASE, loader, Duration.ofSeconds(10));
        replicaLag = manager.get(Setting.REPLICA_LAG, loader, Optional.empty()).orElse(Duration.ZERO);
        List<String> servers = manager.get(Setting.SERVERS, loader, List.of());
        remote = servers.isEmpty()
                ? null
                : new RemoteSettings(
                        servers,
                        manager.get(Setting.NAMESPACE, loader, ""),
                        manager.get(Setting.TIMEOUT, loader, Duration.ofSeconds(2)),
                        lease,
                        manager.get(Setting.ON_OUTAGE, loader, OnOutage.FAIL),
                        manager.get(Setting.ALLOWED_CLASSES, loader, List.of()),
                        Security.tls(manager, loader),
                        Security.login(manager, loader));
    }

    /**
     * Reads and checks every layer, also the values that a stronger layer replaces.
     *
     * @param file a URL, a {@code classpath:} resource or a path; null for {@code flagstone.conf} on the loader's class
     *     path, if there is one
     * @param properties the strongest layer; its defaults, and values that are not strings, count too
     * @param prefix what marks a key in {@code properties} as a setting, such as {@code "flagstone."}
     * @param loader finds resources, and the classes that settings name
     * @throws SettingsException if the file cannot be read, a key is unknown or a value is bad
     */
    public static Settings load(@Nullable URI file, Properties properties, String prefix, ClassLoader loader) {
        return new Settings(layers(file, properties, prefix, loader), loader, false);
    }

    /** Like {@link #load}, but an entry lives for an hour by default, less 10% at most. */
    public static Settings loadForHibernate(
            @Nullable URI file, Properties properties, String prefix, ClassLoader loader) {
        List<Assignment> weakestFirst = layers(file, properties, prefix, loader);
        weakestFirst.add(0, new Assignment(prefix, DEFAULTS + "ttl", "1h", null, "default"));
        weakestFirst.add(0, new Assignment(prefix, DEFAULTS + "ttl-jitter", "10%", null, "default"));
        return new Settings(weakestFirst, loader, true);
    }

    private static List<Assignment> layers(
            @Nullable URI file, Properties properties, String prefix, ClassLoader loader) {
        List<Assignment> weakestFirst = new ArrayList<>(SettingsFile.read(file, loader));
        weakestFirst.addAll(Assignment.allIn(System.getProperties(), PREFIX, "system property"));
        weakestFirst.addAll(Assignment.allIn(properties, prefix, "property"));
        return weakestFirst;
    }

    /** The bytes shared by the caches that have no pool of their own; by default a quarter of the maximum heap. */
    public long maxMemory() {
        return maxMemory;
    }

    /** Whether asking for a cache that does not exist creates it. */
    public boolean createMissingCaches() {
        return createMissingCaches;
    }

    /** How long a dead holder keeps a lock or a mark. */
    public Duration lease() {
        return lease;
    }

    /** How much older than a Hibernate session the data that it reads may be. */
    public Duration replicaLag() {
        return replicaLag;
    }

    /** Null if the caches are in this process. */
    public @Nullable RemoteSettings remote() {
        return remote;
    }

    /**
     * A message for each setting that belongs to the other mode. That is no error, so that one file can serve an
     * application with and without servers.
     */
    public List<String> warnings() {
        return Stream.concat(Stream.of(manager, defaults), caches.values().stream())
                .flatMap(this::withoutEffect)
                .toList();
    }

    private Stream<String> withoutEffect(Block block) {
        // Hibernate's marks have a lease in either mode.
        List<Setting<?>> onlyOnServers = Setting.ONLY_ON_SERVERS.stream()
                .filter(setting -> !isForHibernate || setting != Setting.LEASE)
                .toList();
        return remote == null
                ? block.describe(onlyOnServers, "has no effect without servers")
                : block.describe(
                        Setting.ONLY_IN_PROCESS,
                        "has no effect with servers, which bound and evict by their own options");
    }

    /** Whether the defaults, or a declared cache, ask for a near cache. */
    public boolean hasNearCache() {
        ClassLoader loader = loader();
        return Stream.concat(Stream.of(defaults), caches.values().stream())
                .anyMatch(block ->
                        block.get(Setting.NEAR_CACHE, loader, Optional.empty()).isPresent());
    }

    /** The names under {@code caches} in any layer, sorted. */
    public Set<String> declaredCaches() {
        return Collections.unmodifiableSet(caches.keySet());
    }

    /**
     * The settings of a cache, declared or not.
     *
     * @param overrides from a {@code FlagstoneConfiguration}, and stronger than every layer: each setting's name, and
     *     its text as it would stand in a property
     * @throws SettingsException if an override is unknown or bad
     */
    public CacheSettings cache(String name, Map<String, String> overrides) {
        ClassLoader loader = loader();
        Block cache = new Block(Setting.OF_CACHE);
        cache.assignAll(defaults);
        if (caches.containsKey(name)) {
            cache.assignAll(caches.get(name));
        }
        String origin = "FlagstoneConfiguration of cache " + name;
        Block inCode = new Block(Setting.OF_CACHE);
        overrides.forEach(
                (setting, text) -> inCode.assign(setting, new Assignment("", setting, text, null, origin), loader));
        cache.assignAll(inCode);

        return new CacheSettings(
                name,
                cache.get(Setting.KEY_TYPE, loader),
                cache.get(Setting.VALUE_TYPE, loader),
                cache.get(Setting.STORE_BY_VALUE, loader),
                cache.get(Setting.STATISTICS, loader),
                cache.get(Setting.MAX_MEMORY, loader),
                cache.get(Setting.MAX_ENTRIES, loader, Optional.empty()).orElse(Long.MAX_VALUE),
                cache.get(Setting.MAX_VALUE_SIZE, loader),
                cache.get(Setting.EVICTION, loader, Eviction.ADAPTIVE),
                cache.get(Setting.TTL, loader, Optional.empty()).orElse(null),
                cache.get(Setting.IDLE_TTL, loader, Optional.empty()).orElse(null),
                cache.get(Setting.TTL_JITTER, loader),
                cache.get(Setting.ABSENT_TTL, loader, Optional.empty()).orElse(null),
                cache.get(Setting.REFRESH_AFTER, loader, Optional.empty()).orElse(null),
                cache.get(Setting.WRITE_BEHIND, loader, Optional.empty()).orElse(null),
                cache.get(Setting.CODEC, loader),
                cache.get(Setting.KEY_CODEC, loader),
                cache.get(Setting.KEY_PREFIX, loader),
                cache.get(Setting.COMPRESS_ABOVE, loader, Optional.empty()).orElse(Integer.MAX_VALUE),
                cache.get(Setting.NEAR_CACHE, loader, Optional.empty()).orElse(null),
                withoutEffect(inCode).toList());
    }

    private ClassLoader loader() {
        return Objects.requireNonNull(classLoader.get(), "The settings' class loader was collected");
    }

    /** An empty block under {@code caches} declares a cache. Anywhere else it must be one that may hold settings. */
    private void declare(Assignment emptyBlock, ClassLoader loader) {
        String path = emptyBlock.path();
        if (path.startsWith(CACHES)) {
            declared(path.substring(CACHES.length()));
        } else if (!Set.of(DEFAULTS, CACHES).contains(path + '.')) {
            assign(emptyBlock, loader);
        }
    }

    private void assign(Assignment assignment, ClassLoader loader) {
        String path = assignment.path();
        int lastDot = path.lastIndexOf('.');
        if (path.startsWith(CACHES) && lastDot >= CACHES.length()) {
            declared(path.substring(CACHES.length(), lastDot)).assign(path.substring(lastDot + 1), assignment, loader);
        } else if ((path + '.').startsWith(CACHES)) {
            throw new SettingsException(assignment.describe("expected caches.<name>.<setting>"));
        } else if (path.startsWith(DEFAULTS)) {
            defaults.assign(path.substring(DEFAULTS.length()), assignment, loader);
        } else if ((path + '.').equals(DEFAULTS)) {
            throw new SettingsException(assignment.describe("expected defaults.<setting>"));
        } else {
            manager.assign(path, assignment, loader);
        }
    }

    private Block declared(String name) {
        return caches.computeIfAbsent(name, unused -> new Block(Setting.OF_CACHE));
    }

    private static long quarterOfHeap() {
        return Math.max(Values.LEAST_MEMORY, Math.min(Runtime.getRuntime().maxMemory() / 4, Values.MOST_MEMORY));
    }
}
