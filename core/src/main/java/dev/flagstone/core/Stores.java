package dev.flagstone.core;

import static java.util.Objects.requireNonNull;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.RemoteSettings;
import dev.flagstone.core.settings.Settings;
import dev.flagstone.core.settings.SettingsException;
import dev.flagstone.engine.Store;
import dev.flagstone.transport.Fleet;
import dev.flagstone.transport.OnOutage;
import dev.flagstone.transport.RemoteLedger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Opens the stores of one manager: on its servers if it has any, else in this process. Thread-safe. */
public final class Stores implements AutoCloseable {
    /** The JVM's monotonic clock. */
    public static final LongSupplier SYSTEM_CLOCK = System::nanoTime;

    private static final System.Logger LOG = System.getLogger("dev.flagstone.core");

    private final Settings settings;
    private final LongSupplier clock;
    private final @Nullable Fleet fleet;

    /** The same servers, with no outage bypassed. Guarded by this. */
    private @Nullable Fleet failing;

    /** The first cache that was opened with each key prefix. */
    private final Map<String, String> cacheByPrefix = new ConcurrentHashMap<>();

    /**
     * Tries the servers, for one timeout at most, and logs each setting that has no effect in this mode.
     *
     * @throws SettingsException if a certificate, a key or the password cannot be read, or if there is to be a near
     *     cache, and a server cannot keep it coherent
     */
    public Stores(Settings settings, LongSupplier clock) {
        this.settings = settings;
        this.clock = clock;
        settings.warnings().forEach(Stores::warn);
        RemoteSettings remote = settings.remote();
        fleet = remote == null ? null : connect(remote, remote.onOutage());
        if (fleet != null && settings.hasNearCache()) {
            try {
                checkNearCaches(fleet);
            } catch (SettingsException e) {
                fleet.close();
                throw e;
            }
        }
    }

    private static void checkNearCaches(Fleet fleet) {
        try {
            fleet.checkNearCaches();
        } catch (UnsupportedOperationException e) {
            throw new SettingsException(String.valueOf(e.getMessage()), e);
        }
    }

    private static Fleet connect(RemoteSettings remote, OnOutage onOutage) {
        try {
            return Fleet.of(remote.servers())
                    .namespace(remote.namespace())
                    .timeout(remote.timeout())
                    .lease(remote.lease())
                    .onOutage(onOutage)
                    .tls(remote.tls())
                    .login(remote.login())
                    .connect();
        } catch (IllegalArgumentException e) {
            throw new SettingsException(String.valueOf(e.getMessage()), e);
        }
    }

    /**
     * Opens a store, for {@link #close(Store)} to close. One in this process is empty; one on servers has what they hold.
     *
     * @throws UnsupportedOperationException for a store of references on servers
     */
    public Store open(CacheSettings cache, boolean byValue) {
        cache.warnings().forEach(Stores::warn);
        if (fleet == null) {
            return Pools.open(settings, cache, byValue, clock);
        }
        if (!byValue) {
            throw new UnsupportedOperationException(
                    "Cache " + cache.name() + " stores by reference, which it cannot do "
                            + "on servers. Set store-by-value, or give it a manager with servers = none.");
        }
        String prefix = cache.keyPrefix();
        String first = prefix == null ? null : cacheByPrefix.putIfAbsent(prefix, cache.name());
        if (first != null && !first.equals(cache.name())) {
            warn("The caches " + first + " and " + cache.name() + " share their entries, since both have the "
                    + "key-prefix \"" + prefix + "\"");
        }
        Long near = cache.nearCache();
        if (near == null) {
            return fleet.open(cache.name(), prefix);
        }
        checkNearCaches(fleet);
        if (cache.idleTtl() != null) {
            warn("Cache " + cache.name() + " gains nothing by its near-cache: with idle-ttl, each hit is a write");
        }
        return fleet.open(cache.name(), prefix, near);
    }

    /** Returns the ledger on the servers, or null if there are none. */
    public @Nullable RemoteLedger remoteLedger() {
        return fleet == null ? null : fleet.ledger();
    }

    /**
     * Opens a store for what belongs to a cache and is none of its entries. In this process it evicts nothing. On servers
     * it is shared by all who share the entries.
     *
     * @param neverBypassed whether its calls fail in an outage, whatever {@code on-outage} says
     */
    public Store openBeside(CacheSettings cache, String purpose, boolean neverBypassed) {
        if (fleet == null) {
            return Pools.openUnevicted(settings, clock);
        }
        String prefix = cache.keyPrefix();
        String name = purpose + '\0' + (prefix == null ? cache.name() : '\0' + prefix);
        return (neverBypassed ? failingFleet() : fleet).open(name, null);
    }

    private synchronized Fleet failingFleet() {
        if (failing == null) {
            RemoteSettings remote = requireNonNull(settings.remote());
            failing = remote.onOutage() == OnOutage.FAIL ? requireNonNull(fleet) : connect(remote, OnOutage.FAIL);
        }
        return failing;
    }

    /** Frees a store in this process, and leaves the entries of one on servers. Safe to repeat. */
    public static void close(Store store) {
        Pools.close(store);
    }

    /**
     * Removes what the servers, if there are any, hold of a cache. It need not be open.
     *
     * @throws dev.flagstone.transport.ServerException if a server cannot be used, unless outages are bypassed
     */
    public void wipe(CacheSettings cache) {
        if (fleet != null && "".equals(cache.keyPrefix())) {
            warn("The entries of cache " + cache.name() + " stay on the servers: with an empty key-prefix, nothing "
                    + "tells them from those of other clients");
        } else if (fleet != null) {
            try (Store store = fleet.open(cache.name(), cache.keyPrefix())) {
                store.clear();
            }
        }
    }

    /** Hangs up on the servers. Safe to repeat. */
    @Override
    public synchronized void close() {
        if (failing != null) {
            failing.close();
        }
        if (fleet != null) {
            fleet.close();
        }
    }

    private static void warn(String message) {
        LOG.log(Level.WARNING, message);
    }
}
