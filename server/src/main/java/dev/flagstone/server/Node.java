package dev.flagstone.server;

import java.net.SocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The state of one running server, which all its event loops share. */
final class Node {
    /** The memcached release whose protocol this is. Clients read it to learn what they may ask. */
    static final String PROTOCOL_VERSION = "1.6.45";

    final Options options;
    final Cache cache;
    final Stats stats;
    final Watch watch;
    final Bypassed bypassed = new Bypassed();
    final List<SocketAddress> addresses = new CopyOnWriteArrayList<>();
    final Set<Connection> connections = ConcurrentHashMap.newKeySet();

    /** The bytes left for large requests and unread replies. The JVM allows as much direct memory as heap. */
    final AtomicLong bufferBudget = new AtomicLong(Runtime.getRuntime().maxMemory() / 4);

    /** Begins to stop the server, without waiting. */
    final Runnable shutdown;

    volatile int verbosity;

    private final AtomicInteger seats;
    private final AtomicLong lastId = new AtomicLong();

    Node(Options options, Clock clock, Runnable shutdown) {
        this.options = options;
        this.shutdown = shutdown;
        this.verbosity = options.verbose.length;
        this.seats = new AtomicInteger(options.maxConnections);
        this.cache = new Cache(options, clock);
        this.watch = new Watch(options, cache);
        this.stats = new Stats(this);
    }

    /** Looked up when needed, since starting the JDK's logging is slow. */
    static System.Logger logger() {
        return System.getLogger(FlagstoneServer.class.getName());
    }

    /** Returns a number for a connection. The first ones belong to the addresses. */
    long nextId() {
        return addresses.size() + lastId.getAndIncrement();
    }

    /** Registers the connection, or returns false if there are too many. */
    boolean admit(Connection connection) {
        return seats.getAndUpdate(free -> Math.max(0, free - 1)) > 0 && connections.add(connection);
    }

    void dismiss(Connection connection) {
        if (connections.remove(connection)) {
            seats.incrementAndGet();
        }
    }

    void kickIdleConnections() {
        long now = cache.uptimeSeconds();
        for (Connection connection : connections) {
            if (now - connection.lastServed > options.idleTimeout) {
                connection.kick();
            }
        }
    }
}
