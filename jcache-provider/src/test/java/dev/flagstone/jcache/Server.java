package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A server process on loopback. The tests of the TCK and of Hibernate use it too. */
public final class Server implements AutoCloseable {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    final int port;
    private final List<String> command;
    private volatile Process process;

    private Server(int wantedPort, List<String> program, String... options) throws IOException {
        command = new ArrayList<>(program);
        command.addAll(List.of(options));
        command.addAll(List.of("-l", "127.0.0.1", "-p", "" + wantedPort));
        process = start(command);
        port = wantedPort != 0 ? wantedPort : announcedPort();
        command.set(command.size() - 1, "" + port);
        awaitPort();
    }

    /** On a port of its own choice it has no predecessor, so it takes writes at once. After a restart it does not. */
    public static Server flagstone(String... options) throws IOException {
        return new Server(0, java("dev.flagstone.server.Main", "-m", "64", "-t", "1"), options);
    }

    private int announcedPort() throws IOException {
        List<String> said = new ArrayList<>();
        for (String line; (line = process.inputReader().readLine()) != null; said.add(line)) {
            if (line.startsWith("Flagstone serves")) {
                return Integer.parseInt(line.replaceFirst(".*:([0-9]+) \\(.*", "$1"));
            }
        }
        throw new IOException("The server did not start: " + said);
    }

    /** Starts the installed memcached, or the one that system property {@code memcached} names. */
    public static Server memcached(String... options) throws IOException {
        String program = System.getProperty("memcached");
        if (program == null) {
            program = find("memcached", Stream.of(Path.of("/usr/sbin"))).toString();
        }
        return new Server(
                freePort(), List.of(program, "-U", "0", "-t", "2", "-u", System.getProperty("user.name")), options);
    }

    /** Skips the test if the program is not installed, or fails it where every test must run. */
    public static Path find(String name, Stream<Path> besidesPath) {
        Stream<Path> path =
                Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)).map(Path::of);
        Optional<Path> program = Stream.concat(path, besidesPath)
                .map(directory -> directory.resolve(name))
                .filter(Files::isExecutable)
                .findFirst();
        if (System.getenv("FLAGSTONE_REQUIRE_PROGRAMS") != null) {
            assertThat(program).as(name + " is installed").isPresent();
        }
        assumeTrue(program.isPresent(), name + " is not installed");
        return program.orElseThrow();
    }

    public static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            return free.getLocalPort();
        }
    }

    /** Stops it cleanly, as a service manager would. */
    public void stop() {
        process.toHandle().destroy();
        process.onExit().join();
    }

    /** Kills the server if it runs, and starts another at the same address. */
    public void restart() throws IOException {
        close();
        process = start(command);
        awaitPort();
    }

    /** Returns the command for a small JVM with this one's class path. */
    public static List<String> java(String... arguments) {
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

    public static Process start(List<String> command) throws IOException {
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
                    process.toHandle().destroyForcibly();
                    throw new IOException(
                            "The server did not start: "
                                    + process.inputReader().lines().toList(),
                            notYet);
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

    /** Returns the names of its items, a character for each byte. memcached lists none while it is itself crawling. */
    public List<String> keys() throws IOException {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write("lru_crawler metadump hash\r\n".getBytes(ISO_8859_1));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1))
                    .lines()
                    .dropWhile("OK"::equals) // Newer ones begin with it.
                    .takeWhile(line -> line.startsWith("key="))
                    .map(line -> URLDecoder.decode(line.substring("key=".length(), line.indexOf(' ')), ISO_8859_1))
                    .toList();
        }
    }

    /** Kills it. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
