package dev.flagstone.benchmarks.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flagstone.benchmarks.server.Server;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;

class PatternsCommandTest {
    @Test
    void eachCallIsTimedBesideItsYardstickAndJudgedByItsTarget() {
        assumeTrue(Files.exists(Server.builtJar()), "The server is not packaged");
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();

        int status = new CommandLine(new PatternsCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute("--seconds=0.001", "--rounds=1");

        assertThat(status).as(err.toString()).isEqualTo(ExitCode.OK);
        assertThat(out.toString().replaceAll(" +", " "))
                .containsPattern(
                        "\\| invoke that reads \\| Caffeine's \\| 2 \\|.*x \\(0%\\) \\| 1.0x \\| (yes|\\*\\*no)")
                .contains("| remote increment | remote get | 32 |");
    }
}
