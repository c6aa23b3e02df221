package dev.flagstone.server;

import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerDomainSocketChannel;
import io.netty.channel.uring.IoUringServerSocketChannel;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The ways to wait for sockets, fastest first. */
enum Transport {
    IO_URING,
    EPOLL,
    NIO;

    /** Returns the transport that was asked for, or else the fastest that loads. */
    static Transport choose(@Nullable Transport wanted) {
        if (wanted == null) {
            return IO_URING.obstacle() == null ? IO_URING : EPOLL.obstacle() == null ? EPOLL : NIO;
        }
        Throwable obstacle = wanted.obstacle();
        if (obstacle != null) {
            throw new IllegalArgumentException("-o transport=" + wanted + " does not load here: " + obstacle, obstacle);
        }
        return wanted;
    }

    /** Returns why this transport does not work on this machine, or null if it does. */
    @Nullable
    Throwable obstacle() {
        return switch (this) {
            case IO_URING -> IoUring.unavailabilityCause();
            case EPOLL -> Epoll.unavailabilityCause();
            case NIO -> null;
        };
    }

    IoHandlerFactory handlers() {
        return switch (this) {
            case IO_URING -> IoUringIoHandler.newFactory();
            case EPOLL -> SteadyEpoll.newFactory();
            case NIO -> NioIoHandler.newFactory();
        };
    }

    ServerChannel newListener(SocketAddress address) {
        boolean unix = !(address instanceof InetSocketAddress);
        return switch (this) {
            case IO_URING -> unix ? new IoUringServerDomainSocketChannel() : new IoUringServerSocketChannel();
            case EPOLL -> unix ? new EpollServerDomainSocketChannel() : new EpollServerSocketChannel();
            case NIO -> unix ? new NioServerDomainSocketChannel() : new NioServerSocketChannel();
        };
    }

    SocketAddress unixAddress(Path file) {
        return this == NIO ? UnixDomainSocketAddress.of(file) : new DomainSocketAddress(file.toString());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
