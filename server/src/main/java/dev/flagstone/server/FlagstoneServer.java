package dev.flagstone.server;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A memcached server in this JVM. It takes the options of the command line:
 *
 * <pre>{@code
 * try (FlagstoneServer server = FlagstoneServer.start("-p", "0", "-m", "256")) {
 *     connectTo("127.0.0.1", server.port());
 * }
 * }</pre>
 *
 * <p>Its threads keep the JVM alive until it is closed.
 */
public final class FlagstoneServer implements AutoCloseable {
    private final Options options;
    private final Transport transport;
    private final Node node;
    private final EventLoopGroup loops;
    private final Listeners listeners;
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final List<Path> ownFiles = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private final BiConsumer<Level, String> report;
    private volatile @Nullable WarmRestart restart;
    private volatile @Nullable MetricsEndpoint metrics;
    private volatile boolean opened;

    private FlagstoneServer(Options options, Clock clock, BiConsumer<Level, String> report) {
        this.report = report;
        this.options = options;
        this.transport = Transport.choose(options.transport);
        this.node = new Node(options, clock, this::beginToStop);
        this.loops = new MultiThreadIoEventLoopGroup(
                options.threads, new DefaultThreadFactory("flagstone-server"), transport.handlers());
        this.listeners = new Listeners(node, transport, loops);
        // A save takes seconds, and the thread that tells of the end is shared by all users of Netty.
        loops.terminationFuture().addListener(done -> new Thread(this::release, "flagstone-stop").start());
    }

    /**
     * Starts a server, which accepts connections by the time this returns.
     *
     * @param options as on the command line, one word each
     * @throws IllegalArgumentException if an option is unknown, not supported or out of range
     * @throws UncheckedIOException if an address or a file cannot be had
     */
    public static FlagstoneServer start(String... options) {
        Options parsed = Options.parse(options);
        Options.require(!parsed.help && !parsed.version, "--help and --version are for the command line");
        parsed.notices.forEach(notice -> Node.logger().log(Level.INFO, notice));
        return start(parsed, Clock.SYSTEM);
    }

    static FlagstoneServer start(Options options, Clock clock) {
        return start(options, clock, (level, message) -> Node.logger().log(level, message));
    }

    /** Tells {@code report} where the metrics are, and how the warm restart went. */
    static FlagstoneServer start(Options options, Clock clock, BiConsumer<Level, String> report) {
        FlagstoneServer server = new FlagstoneServer(options, clock, report);
        try {
            server.open();
            return server;
        } catch (IOException e) {
            server.close();
            throw new UncheckedIOException(e.getMessage(), e);
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    private void open() throws IOException {
        Set<InetSocketAddress> addresses = options.unixSocket != null ? Set.of() : Addresses.resolve(options);
        if (options.metricsPort != null) {
            Health health = new Health(loops, () -> opened && !stopping.get());
            String host = Objects.requireNonNullElse(options.metricsHost, "127.0.0.1");
            metrics = new MetricsEndpoint(host, options.metricsPort, node, health);
            report.accept(Level.INFO, String.valueOf(metrics));
        }
        // Before there is a port, so that clients are refused at once and do not wait for their timeouts.
        if (options.restartFile != null) {
            restart = new WarmRestart(options.restartFile, node, report);
            restart.load();
        }
        boolean fixedPort = false;
        if (options.unixSocket != null) {
            listeners.bindUnix(options.unixSocket);
            ownFiles.add(options.unixSocket);
        } else {
            fixedPort = addresses.stream().anyMatch(address -> address.getPort() != 0);
            listeners.bindTcp(addresses);
        }
        if (options.pidFile != null) {
            writePid(options.pidFile);
        }
        if (options.idleTimeout > 0) {
            var unused = loops.scheduleAtFixedRate(node::kickIdleConnections, 250, 250, TimeUnit.MILLISECONDS);
        }
        node.watch.start(loops, fixedPort);
        opened = true;
        listeners.accept();
    }

    private void writePid(Path file) throws IOException {
        try {
            Files.writeString(file, ProcessHandle.current().pid() + "\n");
        } catch (IOException e) {
            throw new IOException("Cannot write the process id to " + file + ": " + e, e);
        }
        // It may be a device, such as /dev/null.
        if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            ownFiles.add(file);
        }
    }

    /** Returns the addresses that the server listens on, with the ports that they were given. */
    public List<SocketAddress> addresses() {
        return List.copyOf(node.addresses);
    }

    /**
     * Returns the port of the first address.
     *
     * @throws IllegalStateException if the server listens on a Unix socket
     */
    public int port() {
        if (node.addresses.get(0) instanceof InetSocketAddress address) {
            return address.getPort();
        }
        throw new IllegalStateException("The server has no port: it listens on " + options.unixSocket);
    }

    /**
     * Returns the port of {@code /metrics} and {@code /health}.
     *
     * @throws IllegalStateException without {@code --metrics-port}
     */
    public int metricsPort() {
        if (metrics == null) {
            throw new IllegalStateException("The server was started without --metrics-port");
        }
        return metrics.address.getPort();
    }

    /** Waits until the server has been closed, or has obeyed a client's {@code shutdown}. */
    public void awaitStop() {
        stopped.join();
    }

    /** Like {@link #close}, and returns false if there were items to save and that failed. */
    boolean stop() {
        beginToStop();
        return stopped.join();
    }

    /**
     * Closes every connection, saves the items if {@code -e} asks for that, gives up the addresses and the memory, and
     * waits for all this. Safe to repeat.
     */
    @Override
    public void close() {
        stop();
    }

    private void beginToStop() {
        if (stopping.compareAndSet(false, true)) {
            node.watch.stop();
            // The listeners go first, so that no connection is handed to a loop that has ended.
            listeners.close(() -> {
                var unused = loops.shutdownGracefully(0, 5, TimeUnit.SECONDS);
            });
        }
    }

    /** Runs once every event loop has ended, so nothing can write any more. */
    private void release() {
        boolean saved = false;
        try {
            // After a failed start another server may have the port, and take the writes that make these items stale.
            saved = restart == null || !opened || restart.save();
        } finally {
            giveUp(saved);
        }
    }

    private void giveUp(boolean saved) {
        try {
            if (metrics != null) {
                metrics.close();
            }
            if (restart != null) {
                restart.close();
            }
            node.cache.close();
            for (Path file : ownFiles) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            Node.logger().log(Level.WARNING, "Cannot remove one of " + ownFiles, e);
        } finally {
            stopped.complete(saved);
        }
    }

    /** Says in one line what the server serves, and where. */
    @Override
    public String toString() {
        String where = node.addresses.stream()
                .map(address -> address instanceof InetSocketAddress inet ? Addresses.hostAndPort(inet) : "" + address)
                .collect(Collectors.joining(", "));
        return String.format(
                Locale.ROOT,
                "Flagstone serves memcached's %s on %s (%d MiB, eviction %s, %d %s, %s; %s)",
                options.protocol.description,
                where,
                node.cache.memory.limit() >> 20,
                options.eviction().name().toLowerCase(Locale.ROOT),
                options.threads,
                options.threads == 1 ? "thread" : "threads",
                transport,
                options.security.describe(node.addresses));
    }
}
