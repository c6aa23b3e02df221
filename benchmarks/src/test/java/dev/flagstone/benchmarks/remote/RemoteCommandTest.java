package dev.flagstone.benchmarks.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flagstone.benchmarks.server.Server;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;

class RemoteCommandTest {
    @Test
    void theChosenClientsAreTimedOnFlagstonesServer() {
        assumeTrue(Files.exists(Server.builtJar()), "The server is not packaged");
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();

        int status = new CommandLine(new RemoteCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(
                        "--peer=flagstone,folsom",
                        "--threads=2",
                        "--warmup=0",
                        "--seconds=0.05",
                        "--rounds=1",
                        "--other-keys=100");

        assertThat(status).as(err.toString()).isEqualTo(ExitCode.OK);
        assertThat(out.toString().replaceAll(" +", " "))
                .containsPattern(
                        "\\| products \\| get-all \\| 2 \\| [0-9.]+ \\(0%\\) \\| [0-9.]+ \\(0%\\) \\| [0-9.]+x \\| 1.3x")
                .contains("beside 100 other keys");
    }
}
