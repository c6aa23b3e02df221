package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flagstone.server.ClockedServer;
import dev.flagstone.server.FlagstoneServer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A server on loopback for the length of a test. */
record Backend(int port, Runnable stop) implements AutoCloseable {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    static Backend flagstone() {
        return flagstone(InstantSource.system(), 0);
    }

    static Backend flagstone(InstantSource clock, int port) {
        FlagstoneServer server = ClockedServer.start(clock, "-l", "127.0.0.1", "-p", "" + port, "-m", "128", "-t", "1");
        return new Backend(server.port(), server::close);
    }

    /** Starts the memcached on the path, or the one that {@code -Dmemcached} names. */
    static Backend memcached(String... options) {
        int port = freePort();
        String named = System.getProperty("memcached");
        List<String> command = new ArrayList<>(List.of(named != null ? named : find("memcached")));
        command.addAll(List.of("-l", "127.0.0.1", "-U", "0", "-p", "" + port, "-m", "256", "-t", "2"));
        command.addAll(List.of("-u", System.getProperty("user.name")));
        command.addAll(List.of(options));
        return program(port, command);
    }

    static Backend program(int port, List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            await(() -> !process.isAlive() || listens(port));
            assertThat(process.isAlive()).as("%s runs", command).isTrue();
            return new Backend(port, () -> process.destroyForcibly().onExit().join());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Skips the test if the program is not installed, unless CI requires it. */
    static String find(String name) {
        Optional<Path> found = Arrays.stream((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(
                found.isPresent() || System.getenv("FLAGSTONE_REQUIRE_PROGRAMS") != null, name + " is not installed");
        return found.orElseThrow().toString();
    }

    static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, LOOPBACK)) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean listens(int port) {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    static Fleet.Builder fleetOf(Backend... backends) {
        return Fleet.of(Arrays.stream(backends).map(Backend::address).toList());
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    /** Sends commands as another client would, and returns all that they draw. */
    String ask(String commands) {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write((commands + "\r\nquit\r\n").getBytes(ISO_8859_1));
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        stop.run();
    }
}
