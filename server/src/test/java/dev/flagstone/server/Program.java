package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Another process, with its output in a file. */
final class Program implements AutoCloseable {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    final Process process;
    private final Path output;

    Program(String... command) throws IOException {
        this(List.of(command));
    }

    Program(List<String> command) throws IOException {
        output = Files.createTempFile("flagstone-test", ".log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    /** Returns the path of an installed program. */
    static String find(String name) {
        Optional<Path> found = Arrays.stream((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory).resolve(name))
                .filter(Files::isExecutable)
                .findFirst();
        require(found.isPresent(), name);
        return found.orElseThrow().toString();
    }

    /** Skips the test for want of a program, or fails it where every test must run. */
    static void require(boolean installed, String name) {
        if (System.getenv("FLAGSTONE_REQUIRE_PROGRAMS") != null) {
            assertThat(installed).as(name + " is installed").isTrue();
        }
        assumeTrue(installed, name + " is not installed");
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    void awaitPort(int port) throws Exception {
        Servers.await("port " + port, () -> {
            assertThat(process.isAlive()).as(output()).isTrue();
            try {
                new Client(port).close();
                return true;
            } catch (ConnectException notYet) {
                return false;
            }
        });
    }

    int exitCode() throws Exception {
        assertThat(process.waitFor(100, TimeUnit.SECONDS)).as(output()).isTrue();
        return process.exitValue();
    }

    /** Waits for a successful end, and returns the output. */
    String result() throws Exception {
        int exitCode = exitCode();
        assertThat(exitCode).as(output()).isZero();
        return output();
    }

    String output() throws IOException {
        return Files.readString(output, StandardCharsets.ISO_8859_1);
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(output);
    }
}
