package dev.flagstone.server;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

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
    /** A client with more than the high mark left to read is not served until it is down to the low one. */
    private static final WriteBufferWaterMark UNREAD_REPLIES = new WriteBufferWaterMark(128 << 10, 256 << 10);

    private static final AdaptiveRecvByteBufAllocator READ_SIZES =
            new AdaptiveRecvByteBufAllocator(1 << 10, 2 << 10, 128 << 10);

    private final Options options;
    private final Transport transport;
    private final Node node;
    private final EventLoopGroup loops;
    private final Map<EventExecutor, Worker> workers = new HashMap<>();
    private final ChannelGroup listeners = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final List<Path> ownFiles = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    private FlagstoneServer(Options options, Clock clock) {
        this.options = options;
        this.transport = Transport.choose(options.transport);
        this.node = new Node(options, clock, this::beginToStop);
        this.loops = new MultiThreadIoEventLoopGroup(
                options.threads, new DefaultThreadFactory("flagstone-server"), transport.handlers());
        for (EventExecutor loop : loops) {
            workers.put(loop, new Worker(node, node.cache.tallies.get(workers.size())));
        }
        loops.terminationFuture().addListener(done -> release());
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
        parsed.notice().ifPresent(notice -> Node.logger().log(Level.INFO, notice));
        return start(parsed, Clock.SYSTEM);
    }

    static FlagstoneServer start(Options options, Clock clock) {
        FlagstoneServer server = new FlagstoneServer(options, clock);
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
        Path socket = options.unixSocket;
        if (socket != null) {
            Addresses.removeSocket(socket);
            listeners.add(listen(transport.unixAddress(socket), socket.toString()));
            ownFiles.add(socket);
            Addresses.setPermissions(socket, options.unixMask);
            node.addresses.add(UnixDomainSocketAddress.of(socket));
        } else {
            for (InetSocketAddress address : Addresses.resolve(options)) {
                Channel listener = listen(address, Addresses.hostAndPort(address));
                listeners.add(listener);
                int port = ((InetSocketAddress) listener.localAddress()).getPort();
                node.addresses.add(new InetSocketAddress(address.getAddress(), port));
            }
        }
        if (options.pidFile != null) {
            writePid(options.pidFile);
        }
        if (options.idleTimeout > 0) {
            var unused = loops.scheduleAtFixedRate(node::kickIdleConnections, 250, 250, TimeUnit.MILLISECONDS);
        }
        listeners.forEach(listener -> listener.config().setAutoRead(true));
    }

    /** Binds a listener that does not accept yet. */
    private Channel listen(SocketAddress address, String name) throws IOException {
        ChannelFactory<ServerChannel> factory = () -> transport.newListener(address);
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channelFactory(factory)
                .option(ChannelOption.SO_BACKLOG, options.backlog)
                .option(ChannelOption.SO_REUSEADDR, address instanceof InetSocketAddress ? true : null)
                .option(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accept(channel);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(
                    "Cannot listen on " + name + ": " + bound.cause().getMessage(), bound.cause());
        }
        return bound.channel();
    }

    private void accept(Channel channel) {
        // An option that a kind of socket lacks is passed over.
        channel.config()
                .setOptions(Map.of(
                        ChannelOption.TCP_NODELAY, true,
                        ChannelOption.SO_KEEPALIVE, true,
                        ChannelOption.ALLOW_HALF_CLOSURE, true,
                        ChannelOption.WRITE_BUFFER_WATER_MARK, UNREAD_REPLIES,
                        ChannelOption.RECVBUF_ALLOCATOR, READ_SIZES));
        channel.pipeline().addLast(new Connection(Objects.requireNonNull(workers.get(channel.eventLoop())), channel));
    }

    private void writePid(Path file) throws IOException {
        try {
            Files.writeString(file, ProcessHandle.current().pid() + "\n");
        } catch (IOException e) {
            throw new IOException("Cannot write the process id to " + file + ": " + e, e);
        }
        ownFiles.add(file);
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

    /** Waits until the server has been closed, or has obeyed a client's {@code shutdown}. */
    public void awaitStop() {
        stopped.join();
    }

    /** Closes every connection, gives up the addresses and the memory, and waits for that. Safe to repeat. */
    @Override
    public void close() {
        beginToStop();
        awaitStop();
    }

    private void beginToStop() {
        if (stopping.compareAndSet(false, true)) {
            // The listeners go first, so that no connection is handed to a loop that has ended.
            listeners.close().addListener(closed -> {
                var unused = loops.shutdownGracefully(0, 5, TimeUnit.SECONDS);
            });
        }
    }

    private void release() {
        try {
            node.cache.close();
            for (Path file : ownFiles) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            Node.logger().log(Level.WARNING, "Cannot remove one of " + ownFiles, e);
        } finally {
            stopped.complete(true);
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
                "Flagstone serves memcached's %s on %s (%d MiB, eviction %s, %d %s, %s)",
                options.protocol.description,
                where,
                node.cache.memory.limit() >> 20,
                options.eviction().name().toLowerCase(Locale.ROOT),
                options.threads,
                options.threads == 1 ? "thread" : "threads",
                transport);
    }
}
