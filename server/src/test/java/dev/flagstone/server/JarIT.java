package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The runnable jar, as a process. */
class JarIT {
    @RegisterExtension
    final Servers servers = new Servers();

    private Program run(String heap, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(Program.JAVA, heap, "-jar", System.getProperty("server.jar")));
        command.addAll(List.of(options));
        return servers.own(new Program(command));
    }

    private Client connect(Program server) throws Exception {
        Servers.await("the first line", () -> server.output().endsWith(")\n") || !server.process.isAlive());
        assertThat(server.output()).matches("Flagstone serves .* on 127\\.0\\.0\\.1:\\d+ \\(.*\\)\n");
        return servers.own(new Client(Integer.parseInt(server.output().replaceAll("(?s).*:(\\d+) .*", "$1"))));
    }

    @Test
    void itSaysOneLineAndStopsCleanlyOnSigterm(@TempDir Path directory) throws Exception {
        Path pidFile = directory.resolve("pid");
        Program server = run("-Xmx64m", "-p", "0", "-P", pidFile.toString());
        Client client = connect(server);
        client.expect("ms k 1|x|mg k v", "HD|VA 1|x");
        assertThat(pidFile).hasContent(server.process.pid() + "\n");
        server.process.destroy();
        assertThat(server.result().lines()).singleElement().asString().endsWith(Transport.choose(null) + ")");
        assertThat(client.isClosedByServer()).isTrue();
        assertThat(pidFile).doesNotExist();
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
