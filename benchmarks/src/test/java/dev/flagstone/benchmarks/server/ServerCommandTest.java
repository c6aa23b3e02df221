package dev.flagstone.benchmarks.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;

class ServerCommandTest {
    private static final String MEMCACHED = System.getProperty("memcached", "/usr/bin/memcached");

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void theChosenLoadsRunOnBothServers() {
        if (System.getenv("FLAGSTONE_REQUIRE_PROGRAMS") == null) {
            assumeTrue(Files.isExecutable(Path.of(MEMCACHED)), "memcached is not installed");
            assumeTrue(Files.exists(new ServerCommand().jar), "The server is not packaged");
        }

        int status = run(MEMCACHED, "--load=multi-get,values-100k", "--warmup=0.2", "--seconds=0.2", "--rounds=1");

        assertThat(status).as(err.toString()).isEqualTo(ExitCode.OK);
        assertThat(out.toString().replaceAll(" +", " "))
                .contains("## The server beside memcached 1.", "Garbage")
                .containsPattern("\\| Gets of 100 keys \\| [0-9,.]+ \\| [0-9,.]+ \\| [0-9.]+x \\| 1.00x \\|")
                .contains("| 100 KB values |")
                .doesNotContain("Geometric mean", "Resident");
    }

    @Test
    void aPathThatIsNoProgramIsNamedBeforeAnythingRuns() {
        assertThat(run("no-such-memcached")).isEqualTo(ExitCode.USAGE);
        assertThat(err.toString()).startsWith("no-such-memcached is not a program");
    }

    private int run(String... arguments) {
        return new CommandLine(new ServerCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
    }
}
