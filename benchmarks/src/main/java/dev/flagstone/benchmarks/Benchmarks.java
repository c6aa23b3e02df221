package dev.flagstone.benchmarks;

import dev.flagstone.benchmarks.hibernate.HibernateCommand;
import dev.flagstone.benchmarks.hitratio.HitRatioCommand;
import dev.flagstone.benchmarks.local.LocalCommand;
import dev.flagstone.benchmarks.patterns.PatternsCommand;
import dev.flagstone.benchmarks.remote.NearCommand;
import dev.flagstone.benchmarks.remote.RemoteCommand;
import dev.flagstone.benchmarks.remote.TlsCommand;
import dev.flagstone.benchmarks.server.ServerCommand;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The command line. A sub-command prints Markdown to standard output, and its progress to standard error. */
@Command(
        name = "benchmarks",
        description = "Measures Flagstone beside its peers, and prints the results as Markdown.",
        subcommands = {
            LocalCommand.class,
            HitRatioCommand.class,
            ServerCommand.class,
            RemoteCommand.class,
            PatternsCommand.class,
            NearCommand.class,
            TlsCommand.class,
            HibernateCommand.class
        },
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpWidth = 110)
public final class Benchmarks {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Benchmarks() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Benchmarks()).execute(args));
    }

    @Command(description = "Runs hit-ratio and local with their defaults, within ten minutes, and server in five more.")
    int all(
            @Option(
                            names = "--memcached",
                            paramLabel = "FILE",
                            description = "As for server, which is skipped without it.")
                    @Nullable
                    String memcached,
            @Parameters(paramLabel = "TRACE", description = "As for hit-ratio.") @Nullable List<String> traces) {
        // The quick one goes first, so that a misspelt trace does not cost ten minutes.
        String[] hitRatioArguments =
                Objects.requireNonNullElse(traces, List.<String>of()).toArray(String[]::new);
        int status = new CommandLine(new HitRatioCommand()).execute(hitRatioArguments);
        if (status == ExitCode.OK && memcached != null) {
            status = new CommandLine(new ServerCommand()).execute("--", memcached);
        }
        return status == ExitCode.OK ? new CommandLine(new LocalCommand()).execute() : status;
    }
}
