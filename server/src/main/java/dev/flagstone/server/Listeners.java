package dev.flagstone.server;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The listening sockets. They hand each connection to an event loop, and so to that loop's worker. */
final class Listeners {
    /** An option that a kind of socket lacks is passed over. */
    private static final Map<ChannelOption<?>, ?> CONNECTION_OPTIONS = Map.of(
            ChannelOption.TCP_NODELAY, true,
            ChannelOption.SO_KEEPALIVE, true,
            ChannelOption.ALLOW_HALF_CLOSURE, true,
            // A client with more than the high mark left to read is not served until it is down to the low one.
            ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(128 << 10, 256 << 10),
            ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(1 << 10, 2 << 10, 128 << 10));

    private final Node node;
    private final Transport transport;
    private final EventLoopGroup loops;
    private final Map<EventExecutor, Worker> workers = new HashMap<>();
    private final ChannelGroup channels = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);

    Listeners(Node node, Transport transport, EventLoopGroup loops) {
        this.node = node;
        this.transport = transport;
        this.loops = loops;
        for (EventExecutor loop : loops) {
            workers.put(loop, new Worker(node, node.cache.tallies.get(workers.size())));
        }
    }

    void bindUnix(Path socket) throws IOException {
        Addresses.removeSocket(socket);
        bind(transport.unixAddress(socket), socket.toString());
        Addresses.setPermissions(socket, node.options.unixMask);
        node.addresses.add(UnixDomainSocketAddress.of(socket));
    }

    void bindTcp(Set<InetSocketAddress> addresses) throws IOException {
        for (InetSocketAddress address : addresses) {
            int port = address.getPort();
            if (!Addresses.sharesSocket(address, addresses)) {
                port = ((InetSocketAddress) bind(address, Addresses.hostAndPort(address))).getPort();
            }
            node.addresses.add(new InetSocketAddress(address.getAddress(), port));
        }
    }

    /** Binds a socket that does not accept yet, and returns the address that it got. */
    private SocketAddress bind(SocketAddress address, String name) throws IOException {
        ChannelFactory<ServerChannel> factory = () -> transport.newListener(address);
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channelFactory(factory)
                .option(ChannelOption.SO_BACKLOG, node.options.backlog)
                .option(ChannelOption.SO_REUSEADDR, address instanceof InetSocketAddress ? true : null)
                .option(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        connect(channel);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            Throwable cause = bound.cause();
            throw new IOException("Cannot listen on " + name + ": " + cause.getMessage(), cause);
        }
        channels.add(bound.channel());
        return bound.channel().localAddress();
    }

    void accept() {
        channels.forEach(listener -> listener.config().setAutoRead(true));
    }

    private void connect(Channel channel) {
        if (channel.localAddress() instanceof InetSocketAddress local && !Addresses.covers(node.addresses, local)) {
            var unused = channel.close();
            return;
        }
        channel.config().setOptions(CONNECTION_OPTIONS);
        Entrance.furnish(Objects.requireNonNull(workers.get(channel.eventLoop())), channel);
    }

    /** Closes the sockets without waiting, and runs the action when they are closed. */
    void close(Runnable then) {
        channels.close().addListener(closed -> then.run());
    }
}
