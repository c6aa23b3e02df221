package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The runnable jar, as a service manager would run it. */
class RestartIT {
    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    private Program run() throws Exception {
        String jar = System.getProperty("server.jar");
        String file = folder.resolve("items").toString();
        return servers.own(
                new Program(Program.JAVA, "-Xmx64m", "-jar", jar, "-p", "0", "-e", file, "--metrics-port", "0"));
    }

    private Client connect(Program server) throws Exception {
        Servers.await("the start", () -> server.output().endsWith(")\n") || !server.process.isAlive());
        return servers.own(new Client(Integer.parseInt(server.output().replaceAll("(?s).*:(\\d+) \\(.*", "$1"))));
    }

    @Test
    void sigtermSavesOnceAndACrashBringsNothingBack() throws Exception {
        Program first = run();
        connect(first).expect("ms kept 1 T1000|x|ms deleted 1|x", "HD|HD");
        int metrics = Integer.parseInt(first.output().replaceAll("(?s).*http://127.0.0.1:(\\d+).*", "$1"));
        assertThat(MetricsTest.get(metrics, "/metrics").body()).contains("memcached_current_items 2.0");

        Program rival = run();
        assertThat(rival.exitCode()).isEqualTo(71);
        assertThat(rival.output()).contains("another server uses it");

        first.process.destroy();
        assertThat(first.result()).contains("Saved 2 items");

        Program second = run();
        connect(second).expect("mg kept v|md deleted", "VA 1|x|HD");
        second.process.destroyForcibly().waitFor();

        Program third = run();
        connect(third).expect("mg kept|mg deleted", "EN|EN");
        assertThat(third.output()).contains("Starting empty, since there is no restart file");
    }
}
