package dev.flagstone.server;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the server listens. */
final class Addresses {
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[.+]|[^:]+):([0-9]{1,5})");

    // Of a file's mode.
    private static final int FILE_TYPE = 0170000;
    private static final int SOCKET = 0140000;

    private Addresses() {}

    /** Returns every address of each host that {@code -l} names. */
    static Set<InetSocketAddress> resolve(Options options) {
        Set<InetSocketAddress> addresses = new LinkedHashSet<>();
        for (String name : options.hosts()) {
            Matcher parts = HOST_AND_PORT.matcher(name.strip());
            String host = parts.matches() ? parts.group(1) : name.strip();
            int port = parts.matches() ? Integer.parseInt(parts.group(2)) : options.port;
            Options.require(!host.isEmpty() && port <= 65535, "-l takes HOST or HOST:PORT, not '" + name + "'");
            try {
                for (InetAddress address : InetAddress.getAllByName(host)) {
                    addresses.add(new InetSocketAddress(address, port));
                }
            } catch (UnknownHostException e) {
                throw new IllegalArgumentException("-l names the unknown host '" + host + "'", e);
            }
        }
        return addresses;
    }

    // Java binds either wildcard, 0.0.0.0 or ::, for both families. The next two methods keep them apart.

    /** Returns whether the address is the IPv4 wildcard, and the IPv6 one on its port is listened on as well. */
    static boolean sharesSocket(InetSocketAddress address, Set<InetSocketAddress> all) {
        return isWildcard(address, false)
                && address.getPort() != 0
                && all.stream().anyMatch(other -> isWildcard(other, true) && other.getPort() == address.getPort());
    }

    /** Returns whether a connection that came in on {@code local} is one that the server was asked to take. */
    static boolean covers(List<SocketAddress> addresses, InetSocketAddress local) {
        boolean ipv6 = local.getAddress() instanceof Inet6Address;
        return addresses.stream()
                .anyMatch(address -> address instanceof InetSocketAddress inet
                        && inet.getPort() == local.getPort()
                        && (inet.getAddress().equals(local.getAddress()) || isWildcard(inet, ipv6)));
    }

    private static boolean isWildcard(InetSocketAddress address, boolean ipv6) {
        return address.getAddress().isAnyLocalAddress() && (address.getAddress() instanceof Inet6Address) == ipv6;
    }

    /** Removes the socket that an earlier server left, but neither one in use nor a file of another kind. */
    static void removeSocket(Path file) throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            int mode = (int) Files.getAttribute(file, "unix:mode", LinkOption.NOFOLLOW_LINKS);
            if ((mode & FILE_TYPE) != SOCKET) {
                throw new IOException("Cannot listen on " + file + ": it exists, and is not a socket");
            }
            if (isListenedOn(file)) {
                throw new IOException("Cannot listen on " + file + ": it is in use");
            }
            Files.delete(file);
        }
    }

    private static boolean isListenedOn(Path socket) throws IOException {
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            // A blocking connect would wait for a listener whose backlog is full.
            probe.configureBlocking(false);
            probe.connect(UnixDomainSocketAddress.of(socket));
            return true;
        } catch (ConnectException abandoned) {
            return false;
        } catch (SocketException e) {
            throw new IOException("Cannot listen on " + socket + ", which may be in use: " + e.getMessage(), e);
        }
    }

    static void setPermissions(Path file, String octal) throws IOException {
        int mask = Integer.parseInt(octal, 8);
        StringBuilder letters = new StringBuilder("rwxrwxrwx");
        for (int i = 0; i < letters.length(); i++) {
            if ((mask & (0400 >> i)) == 0) {
                letters.setCharAt(i, '-');
            }
        }
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(letters.toString()));
    }

    /** Writes an address as memcached does: {@code tcp:127.0.0.1:11211}, {@code unix:/run/cache.sock}. */
    static String describe(SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            return (inet.getAddress() instanceof Inet6Address ? "tcp6:" : "tcp:") + hostAndPort(inet);
        }
        return "unix:" + address;
    }

    static String hostAndPort(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(NetUtil.toAddressString(address.getAddress()), address.getPort());
    }
}
