package dev.flagstone.benchmarks.server;

import static dev.flagstone.benchmarks.report.Table.format;

import dev.flagstone.benchmarks.server.Throughput.Schedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code server} sub-command. */
@Command(name = "server", description = "Puts the same loads on Flagstone's server and on memcached, on 127.0.0.1.")
public final class ServerCommand implements Callable<Integer> {
    private static final double SHORTEST_SECONDS = 0.01;

    /** A new JVM has everything to compile, and later loads only what is new in them. */
    private static final int FIRST_WARM_UP_FACTOR = 3;

    enum Part {
        THROUGHPUT,
        CAPACITY,
        RESIDENT,
        RECOVERY;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Parameters(paramLabel = "MEMCACHED", description = "The path of a memcached binary.")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    Path memcached;

    @Option(
            names = "--part",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Part> parts = EnumSet.allOf(Part.class);

    @Option(
            names = "--load",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, and only their throughput unless --part is given, of: ${COMPLETION-CANDIDATES}.")
    Set<Load> loads = EnumSet.allOf(Load.class);

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "Of each server for each load (${DEFAULT-VALUE}).")
    double warmUpSeconds = 1.5;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of each sample (${DEFAULT-VALUE}).")
    double sampleSeconds = 0.5;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Samples of each load on each server (${DEFAULT-VALUE}).")
    int rounds = 6;

    @Option(names = "--threads", paramLabel = "N", description = "Worker threads of each server (${DEFAULT-VALUE}).")
    int threads = 1;

    @Option(names = "--jar", paramLabel = "FILE", description = "Flagstone's server (the one in server/target).")
    Path jar = Server.builtJar();

    @Option(
            names = "--jvm-arg",
            paramLabel = "ARG",
            description = "For Flagstone's JVM, as in --jvm-arg=-Xlog:gc:gc.log.")
    List<String> jvmArguments = new ArrayList<>();

    @Option(
            names = "--server-arg",
            paramLabel = "ARG",
            description = "For Flagstone, as in --server-arg=-otransport=nio.")
    List<String> serverArguments = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    @Override
    public Integer call() {
        validate();
        var given = command.commandLine().getParseResult();
        if (given.hasMatchedOption("--load") && !given.hasMatchedOption("--part")) {
            parts = Set.of(Part.THROUGHPUT);
        }
        try {
            print(heading());
            for (Part part : parts) {
                print(measure(part, rivals()));
            }
            return ExitCode.OK;
        } catch (IOException e) {
            progress("The run stopped early. " + e.getMessage());
            return ExitCode.SOFTWARE;
        }
    }

    private String measure(Part part, Rivals rivals) throws IOException {
        progress("Measuring: " + part);
        return switch (part) {
            case THROUGHPUT -> ServerReport.throughput(throughput(rivals));
            case CAPACITY -> {
                List<Capacity> results = new ArrayList<>();
                for (Capacity.Case each : Capacity.cases()) {
                    results.add(Capacity.measure(each, rivals));
                }
                yield ServerReport.capacity(results);
            }
            case RESIDENT -> ServerReport.residence(Residence.measure(loads, rivals, duration(sampleSeconds)));
            case RECOVERY -> ServerReport.recovery(Recovery.measure(rivals));
        };
    }

    /** The loads that need the same memory follow each other on the same two processes, as traffic would. */
    private List<Throughput> throughput(Rivals rivals) throws IOException {
        List<Throughput> results = new ArrayList<>();
        for (int megabytes : loads.stream().mapToInt(Load::megabytes).distinct().toArray()) {
            try (Server ours = rivals.flagstone(megabytes);
                    Server theirs = rivals.memcached(megabytes)) {
                double warmUp = FIRST_WARM_UP_FACTOR * warmUpSeconds;
                for (Load load : loads) {
                    if (load.megabytes() == megabytes) {
                        progress(load.title);
                        var schedule = new Schedule(duration(warmUp), duration(sampleSeconds), rounds);
                        results.add(Throughput.measure(load, ours, theirs, schedule));
                        warmUp = warmUpSeconds;
                    }
                }
            }
        }
        return results;
    }

    private Rivals rivals() {
        List<String> flagstone = new ArrayList<>(List.of(Server.jdkTool("java")));
        flagstone.addAll(jvmArguments);
        flagstone.addAll(List.of("-jar", jar.toString()));
        flagstone.addAll(serverArguments);
        return new Rivals(flagstone, Server.memcached(memcached), threads);
    }

    private String binary() {
        return memcached.toAbsolutePath().toString();
    }

    private String heading() throws IOException {
        List<String> extra = new ArrayList<>(jvmArguments);
        extra.addAll(serverArguments);
        return format(
                """
                ## The server beside %s

                %s %s on %s %s, %d processors, `-t %d`%s.
                Unless a load says otherwise: 8 connections, 90%% gets, 16-byte keys, 100-byte values. A timed figure \
                is the mean of %d samples of %s s, and in brackets half their range.

                """,
                Server.outputOf(binary(), "--version"),
                System.getProperty("java.vm.name"),
                System.getProperty("java.version"),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                threads,
                extra.isEmpty() ? "" : ", Flagstone with `" + String.join(" ", extra) + "`",
                rounds,
                sampleSeconds);
    }

    private void validate() {
        require(Files.isRegularFile(memcached) && Files.isExecutable(memcached), memcached + " is not a program");
        require(Files.isRegularFile(jar), jar + " is missing: build it with mvn package -pl server -am");
        require(rounds >= 1, "--rounds must be at least 1, not " + rounds);
        require(threads >= 1, "--threads must be at least 1, not " + threads);
        require(
                Math.min(warmUpSeconds, sampleSeconds) >= SHORTEST_SECONDS,
                "--warmup and --seconds must be at least " + SHORTEST_SECONDS);
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), complaint);
        }
    }

    private void print(String markdown) {
        command.commandLine().getOut().append(markdown).flush();
    }

    private void progress(String line) {
        command.commandLine().getErr().println(line);
    }

    /** This code lies directly in benchmarks/target, as a jar or as a folder of classes. */
    private static Duration duration(double seconds) {
        return Duration.ofMillis(Math.round(seconds * 1000));
    }
}
