package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A server process on loopback. The tests of the TCK use it too. */
public final class Server implements AutoCloseable {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    final int port;
    private final Process process;

    private Server(Process process, int port) {
        this.process = process;
        this.port = port;
    }

    public static Server flagstone() throws IOException {
        Process process = start(java("dev.flagstone.server.Main", "-l", "127.0.0.1", "-p", "0", "-m", "64", "-t", "1"));
        List<String> before = new ArrayList<>();
        for (String line; (line = process.inputReader().readLine()) != null; before.add(line)) {
            if (line.startsWith("Flagstone serves")) {
                return new Server(process, Integer.parseInt(line.replaceFirst(".*127\\.0\\.0\\.1:(\\d+).*", "$1")));
            }
        }
        throw new IOException("The server did not start: " + before);
    }

    /** Skips the test if memcached is not installed, or fails it where every test must run. */
    public static Server memcached(String... options) throws IOException {
        Optional<Path> program = Stream.of((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, "memcached"))
                .filter(Files::isExecutable)
                .findFirst();
        if (System.getenv("FLAGSTONE_REQUIRE_PROGRAMS") != null) {
            assertThat(program).as("memcached is installed").isPresent();
        }
        assumeTrue(program.isPresent(), "memcached is not installed");

        int port;
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            port = free.getLocalPort();
        }
        List<String> command = new ArrayList<>(List.of(program.orElseThrow().toString(), "-l", "127.0.0.1", "-U", "0"));
        command.addAll(List.of("-p", "" + port, "-t", "2", "-u", System.getProperty("user.name")));
        command.addAll(List.of(options));
        Server server = new Server(start(command), port);
        server.awaitPort();
        return server;
    }

    /** Returns the command for a small JVM with this one's class path. */
    static List<String> java(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        return command;
    }

    static Process start(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        return process;
    }

    private void awaitPort() throws IOException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (true) {
            try {
                new Socket(LOOPBACK, port).close();
                return;
            } catch (IOException notYet) {
                if (!process.isAlive() || System.nanoTime() - deadline > 0) {
                    close();
                    throw notYet;
                }
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    /** Sends commands as another client would, and returns all that they draw. */
    public String ask(String commands) {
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
        process.destroyForcibly().onExit().join();
    }
}
