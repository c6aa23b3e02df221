package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The runnable jar, as a process. */
class JarIT {
    @RegisterExtension
    final Servers servers = new Servers();

    private Program run(String heap, String... options) throws Exception {
        return run(List.of(Program.JAVA, heap), options);
    }

    private Program run(List<String> java, String... options) throws Exception {
        List<String> command = new ArrayList<>(java);
        command.addAll(List.of("-jar", System.getProperty("server.jar")));
        command.addAll(List.of(options));
        return servers.own(new Program(command));
    }

    private Client connect(Program server) throws Exception {
        Servers.await("the first line", () -> server.output().endsWith(")\n") || !server.process.isAlive());
        assertThat(server.output()).matches("Flagstone serves .* on 127\\.0\\.0\\.1:\\d+ \\(.*\\)\n");
        return servers.own(new Client(portOf(server)));
    }

    private static int portOf(Program server) throws Exception {
        return Integer.parseInt(server.output().replaceAll("(?s).*:(\\d+) .*", "$1"));
    }

    @Test
    void itSaysOneLineAndStopsCleanlyOnSigterm(@TempDir Path directory) throws Exception {
        Path pidFile = directory.resolve("pid");
        Program server = run("-Xmx64m", "-p", "0", "-P", pidFile.toString());
        Client client = connect(server);
        client.expect("ms k 1|x|mg k v", "HD|VA 1|x");
        assertThat(pidFile).hasContent(server.process.pid() + "\n");
        server.process.destroy();
        assertThat(server.result().lines())
                .singleElement()
                .asString()
                .endsWith(Transport.choose(null) + "; no TLS, open to this machine only)");
        assertThat(client.isClosedByServer()).isTrue();
        assertThat(pidFile).doesNotExist();
    }

    @Test
    void itServesOnAfterAHangup() throws Exception {
        Program server = run("-Xmx64m", "-p", "0");
        Client client = connect(server);
        servers.own(new Program(Program.find("sh"), "-c", "kill -HUP " + server.process.pid()))
                .result();
        assertThat(server.process.waitFor(1, TimeUnit.SECONDS)).isFalse();
        client.expect("mg k", "EN");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aConnectionThatTheLimitOnOpenFilesHasNoRoomForGetsAnError() throws Exception {
        Program server =
                run(List.of("sh", "-c", "ulimit -n 100; exec \"$@\"", "sh", Program.JAVA), "-p", "0", "-t", "1");
        Servers.await("the start", () -> server.output().endsWith(")\n"));
        assertThat(server.output()).startsWith("Lowering -c from 1024 to 48");
        for (int i = 0; i < 120; i++) {
            Client client = servers.own(new Client(portOf(server)));
            if (i < 48) {
                client.expect("mg k", "EN");
            } else {
                assertThat(client.line()).isEqualTo("ERROR Too many open connections\r\n");
            }
        }
    }

    @Test
    void aMemoryThatCouldNotBeFilledIsRefusedAtOnce(@TempDir Path directory) throws Exception {
        Program smallHeap = run("-Xmx32m", "-p", "0", "-t", "1", "-m", "8192");
        assertThat(smallHeap.exitCode()).isEqualTo(64);
        assertThat(smallHeap.output()).contains("-m 8192", "-Xmx82m");
        assertThat(connect(run("-Xmx32m", "-p", "0", "-t", "1")).ask("cache_memlimit 8192"))
                .startsWith("MEMLIMIT_ADJUST_FAILED")
                .contains("-Xmx82m");
        Path file = Files.createFile(directory.resolve("file"));
        Program noFolder = run(List.of(Program.JAVA, "-Xmx64m", "-Djava.io.tmpdir=" + file), "-p", "0");
        assertThat(noFolder.exitCode()).isEqualTo(64);
        assertThat(noFolder.output()).contains(file + " is not a writable folder");
    }

    @Test
    void itStopsCleanlyOnShutdown() throws Exception {
        Program server = run("-Xmx64m", "-p", "0", "-A");
        connect(server).send("shutdown graceful\r\n");
        assertThat(server.result().lines()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 1_000_000})
    void itFillsAMemoryThatIsFarLargerThanItsHeap(int size) throws Exception {
        Client client = connect(run("-Xmx32m", "-p", "0", "-t", "2", "-m", "160"));
        String rest = " " + size + " q\r\n" + "v".repeat(size) + "\r\n";
        for (int i = 0; i < 200_000_000 / size; i++) {
            client.send("ms key" + i + rest);
        }
        assertThat(client.stat("evictions")).isPositive();
        assertThat(client.stat("bytes")).isBetween(140L << 20, 160L << 20);
    }

    @Test
    void clientsThatNeverReadCannotTakeTheMemoryOfTheOthers() throws Exception {
        Program server = run("-Xmx32m", "-p", "0", "-t", "1");
        Client client = connect(server);
        client.ask("ms k 1000000|" + "v".repeat(1_000_000));
        for (int i = 0; i < 60; i++) {
            Client deaf = servers.own(new Client(client.socket.getPort()));
            deaf.send("mg k v\r\n".repeat(100));
            client.expect("mg k s", "HD s1000000");
        }
        Servers.await("a dropped client", () -> server.output().contains("No buffer memory is left"));
        client.expect("ms small 1|x|mg small v", "HD|VA 1|x");
        assertThat(server.output()).doesNotContain("OutOf");
    }

    @Test
    void itPrintsHelpAndVersion() throws Exception {
        assertThat(run("-Xmx64m", "--help").result()).contains("--memory-limit", "idle_timeout", "127.0.0.1");
        assertThat(run("-Xmx64m", "-V").result()).matches("flagstone-server \\d.*, protocol of memcached 1.6.45\n");
    }

    @Test
    void aFailedStartIsOneLineAndAnExitCode() throws Exception {
        Program badOption = run("-Xmx64m", "-p", "0", "-I", "10");
        assertThat(badOption.exitCode()).isEqualTo(64);
        assertThat(badOption.output().lines()).singleElement().asString().contains("'10' is not a size");
        Program takenPort = run("-Xmx64m", "-p", "" + servers.start("").port());
        assertThat(takenPort.exitCode()).isEqualTo(71);
        assertThat(takenPort.output().lines()).singleElement().asString().contains("Cannot listen on 127.0.0.1:");
    }
}
