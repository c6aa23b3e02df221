package dev.flagstone.transport;

import dev.flagstone.engine.Store;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Memcached servers, Flagstone's or stock, on which caches are opened as {@link Store}s. It holds one socket and one
 * daemon thread for each server, whatever the number of caches and callers, and a second of each for near caches and
 * {@link Feed}s. Thread-safe.
 *
 * <pre>{@code
 * try (Fleet fleet = Fleet.of(List.of("cache-1", "cache-2:11212")).namespace("shop").connect();
 *         Store products = fleet.open("products", null)) {
 *     products.put(key, item);
 * }
 * }</pre>
 *
 * <p>Hand a store a string key as its UTF-8 bytes: it then goes to the server as it is, if memcached allows, and a
 * <code>{tag}</code> in it decides its server. Begin every other key with {@link #NOT_TEXT}.
 *
 * <p>Such a store differs from one in this process. Its calls may throw {@link ServerException}. Versions rise on each
 * server, not across them. It takes no object keys and no references, reports no expiry and no usage, and an eviction
 * drops the write of a lease. {@link Store#getAll} may give an item the time to live {@code KEEP_TTL}, for "not told".
 */
public final class Fleet implements AutoCloseable {
    /** The first byte of a key that is not a string. No UTF-8 text holds it. */
    public static final byte NOT_TEXT = (byte) 0xFF;

    final List<Node> nodes;
    final OnOutage onOutage;
    final Turns turns = new Turns();
    final Watch watch;

    /** Turns the monotonic time into that by which copies expire. They are the same unless a test has its own clock. */
    final LongUnaryOperator expiryTime;

    private final String namespace;
    private final Timing timing;
    private final Membership membership;
    private final Ring ring;
    private volatile boolean closed;

    private Fleet(Builder builder) {
        namespace = builder.namespace;
        onOutage = builder.onOutage;
        timing = new Timing(builder.timeout.toNanos(), builder.lease.toMillis() * 1_000_000, builder.wallClock);
        membership = new Membership(builder.servers, namespace);
        ring = new Ring(builder.servers);
        Dialer dialer = new Dialer(builder.tls, builder.login);
        nodes = builder.servers.stream()
                .map(server -> new Node(server, timing, dialer, membership))
                .toList();
        watch = new Watch(nodes);
        expiryTime = builder.expiryTime;
        disclose(RemoteLedger.root(namespace) + "/");
        if (!namespace.isEmpty()) {
            disclose(KeyLayout.escapeName(namespace) + "/");
        }
    }

    /**
     * Begins to describe a fleet.
     *
     * @param servers each as {@code host}, {@code host:port} or {@code host:port:weight}, in any order
     * @throws IllegalArgumentException if there is none, or one is malformed or listed twice
     */
    public static Builder of(List<String> servers) {
        return new Builder(servers);
    }

    /**
     * Opens a cache. Closing the store leaves its items on the servers.
     *
     * @param keyPrefix what its keys begin with, after the namespace, in place of its name. If it is empty, the keys
     *     stand bare among those of other clients, and {@link Store#clear} and {@link Store#scan} throw {@link
     *     UnsupportedOperationException}.
     * @throws IllegalArgumentException if the prefix cannot be part of a memcached key
     */
    public Store open(String cache, @Nullable String keyPrefix) {
        RemoteStore store = new RemoteStore(this, layoutOf(cache, keyPrefix));
        store.checkOpen();
        return store;
    }

    /**
     * Opens a cache with a near cache of so many bytes in front, which never serves what a write has replaced.
     *
     * @throws UnsupportedOperationException as {@link #checkNearCaches}
     */
    public Store open(String cache, @Nullable String keyPrefix, long nearBytes) {
        return new NearStore(this, layoutOf(cache, keyPrefix), nearBytes);
    }

    private KeyLayout layoutOf(String cache, @Nullable String keyPrefix) {
        KeyLayout layout = new KeyLayout(namespace, cache, keyPrefix, membership.fingerprint);
        disclose(layout.prefix());
        return layout;
    }

    private void disclose(String prefix) {
        if (onOutage == OnOutage.BYPASS) {
            nodes.forEach(node -> node.disclosure.add(prefix));
        }
    }

    /**
     * Checks the servers that have answered so far. Nothing is kept from one that is found wanting later.
     *
     * @throws UnsupportedOperationException if one cannot keep a near cache coherent
     */
    public void checkNearCaches() {
        for (Node node : nodes) {
            if (node.lacksWatch()) {
                throw new UnsupportedOperationException(
                        "near-cache needs Flagstone's server, of this release or later, "
                                + "to recall what is overwritten, and " + node.server
                                + " cannot do that. Replace the server, "
                                + "or remove the setting.");
            }
        }
    }

    /**
     * Returns the prefix, if {@link #open} takes it.
     *
     * @throws IllegalArgumentException if it cannot be part of a memcached key
     */
    public static String checkKeyPrefix(String keyPrefix) {
        KeyLayout.checked(keyPrefix);
        return keyPrefix;
    }

    /** Returns the namespace's ledger. It lasts as long as this fleet, and ignores {@link Builder#onOutage}. */
    public RemoteLedger ledger() {
        return new RemoteLedger(this, namespace);
    }

    Node nodeOf(byte[] name) {
        return nodes.get(positionOf(name));
    }

    int positionOf(byte[] name) {
        return ring.locate(name);
    }

    int maxItemSize() {
        int smallest = Integer.MAX_VALUE;
        for (int i = 0; i < nodes.size(); i++) {
            smallest = Math.min(smallest, nodes.get(i).dialect().maxItemSize());
        }
        return smallest;
    }

    boolean isClosed() {
        return closed;
    }

    /** Closes every store, socket and thread. Safe to repeat. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            watch.close();
            nodes.forEach(Node::close);
            long deadline = System.nanoTime() + timing.timeout();
            nodes.forEach(node -> node.awaitClosed(deadline));
            watch.awaitClosed(deadline);
        }
    }

    /** The settings of a fleet. */
    public static final class Builder {
        private static final Duration LONGEST = Duration.ofDays(1);

        private final List<Server> servers;
        private String namespace = "";
        private Duration timeout = Duration.ofSeconds(2);
        private Duration lease = Duration.ofSeconds(10);
        private OnOutage onOutage = OnOutage.FAIL;
        private @Nullable Tls tls;
        private @Nullable Login login;
        private InstantSource wallClock = InstantSource.system();
        private LongUnaryOperator expiryTime = LongUnaryOperator.identity();

        private Builder(List<String> list) {
            servers = list.stream().map(Server::parse).toList();
            if (servers.isEmpty()) {
                throw new IllegalArgumentException("A fleet needs at least one server.");
            }
            Set<String> seen = new HashSet<>();
            for (Server server : servers) {
                if (!seen.add(server.toString())) {
                    throw new IllegalArgumentException(
                            "The server " + server + " is listed twice. To give it more keys, write host:port:weight.");
                }
            }
        }

        /** Sets what keeps this application's caches apart from others on the same servers. By default nothing does. */
        public Builder namespace(String namespace) {
            this.namespace = Objects.requireNonNull(namespace);
            return this;
        }

        /** Sets how long a round trip may take, from 1 ms to a day. The default is 2 seconds. */
        public Builder timeout(Duration timeout) {
            this.timeout = within("timeout", timeout, Duration.ofMillis(1));
            return this;
        }

        /** Sets how long a dead holder keeps a lock, from 100 ms to a day. The default is 10 seconds. */
        public Builder lease(Duration lease) {
            this.lease = within("lease", lease, Duration.ofMillis(100));
            return this;
        }

        /** The default is {@link OnOutage#FAIL}. */
        public Builder onOutage(OnOutage onOutage) {
            this.onOutage = Objects.requireNonNull(onOutage);
            return this;
        }

        /** The default is null, for plain text. */
        public Builder tls(@Nullable Tls tls) {
            this.tls = tls;
            return this;
        }

        /** Sets the login for the servers that ask for one. The default is null, for none. */
        public Builder login(@Nullable Login login) {
            this.login = login;
            return this;
        }

        Builder wallClock(InstantSource wallClock) {
            this.wallClock = wallClock;
            this.expiryTime = now -> wallClock.millis() * 1_000_000;
            return this;
        }

        /**
         * Tries every server, for one timeout at most. One that cannot be had is tried again in the background.
         *
         * @throws IllegalArgumentException if a certificate, a key or the password cannot be read
         */
        public Fleet connect() {
            Fleet fleet = new Fleet(this);
            fleet.nodes.forEach(Node::start);
            long deadline = System.nanoTime() + timeout.toNanos();
            fleet.nodes.forEach(node -> node.awaitFirstRound(deadline));
            return fleet;
        }

        private static Duration within(String name, Duration value, Duration shortest) {
            if (value.compareTo(shortest) < 0 || value.compareTo(LONGEST) > 0) {
                throw new IllegalArgumentException(
                        "The " + name + " must be from " + shortest.toMillis() + " ms to one day.");
            }
            return value;
        }
    }
}
