package dev.flagstone.benchmarks.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;

class LocalCommandTest {
    /** Nothing here depends on speed, so another JMH on the machine does no harm. */
    private static final String TINY = "--quick --data strings --operation get --entries 1000 --threads 1 --rounds 1"
            + " --warmup 0.01 --seconds 0.01 --jvm-arg=-Xms32m --jvm-arg=-Djmh.ignoreLock=true";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void theChosenCellIsTimedInAJvmOfItsOwn() {
        assertThat(run(TINY + " --contender cache2k")).isEqualTo(ExitCode.OK);

        assertThat(out.toString().replaceAll(" +", " "))
                .contains("| Operation | Entries | Threads | cache2k |", "The string itself")
                .containsPattern("\\| get \\| 1,000 \\| 1 \\| [0-9.]*[1-9]")
                .doesNotContain("| put |");
    }

    @Test
    void aJvmThatFailsFailsTheRunAndGivesNoFigure() {
        assertThat(run(TINY + " --contender cache2k --jvm-arg=-XX:+NoSuchOption"))
                .isEqualTo(ExitCode.SOFTWARE);

        assertThat(err.toString()).contains("The JVM of cache2k (strings, 1,000 entries) failed");
        assertThat(out.toString()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --entries 10                   | --entries must be from 1000
            --threads 0                    | --threads must be at least 1
            --quick --seconds 0            | --seconds must be at least
            --data ttl --contender ehcache | drop a filter
            """)
    void aBadOptionIsNamedBeforeAnythingRuns(String arguments, String message) {
        assertThat(run(arguments)).isEqualTo(ExitCode.USAGE);
        assertThat(err.toString().lines().findFirst().orElseThrow()).contains(message);
    }

    private int run(String arguments) {
        return new CommandLine(new LocalCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments.split(" ", -1));
    }
}
