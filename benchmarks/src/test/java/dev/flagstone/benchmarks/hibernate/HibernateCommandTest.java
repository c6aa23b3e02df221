package dev.flagstone.benchmarks.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flagstone.hibernate.rig.Postgres;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;

class HibernateCommandTest {
    @Test
    void everyCacheInThisProcessServesAllReadsOnceItIsFilled() {
        assumeTrue(
                System.getenv("FLAGSTONE_REQUIRE_PROGRAMS") != null
                        || Postgres.debianFolders().findAny().isPresent(),
                "PostgreSQL is not installed");
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();

        int status = new CommandLine(new HibernateCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(
                        "--cache=caffeine,ehcache,in-process",
                        "--threads=2",
                        "--categories=2",
                        "--warmup=0",
                        "--seconds=0.02",
                        "--rounds=1");

        assertThat(status).as(err.toString()).isEqualTo(ExitCode.OK);
        String allHits = " | 2 |" + " 100.0% (0.0) |".repeat(3);
        assertThat(out.toString().replaceAll(" +", " "))
                .contains("| find" + allHits, "| collection" + allHits, "| query" + allHits, "points of hits");
    }
}
