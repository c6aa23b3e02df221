package dev.flagstone.benchmarks.local;

import static dev.flagstone.benchmarks.report.Table.format;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** The {@code local} sub-command. */
@Command(name = "local", description = "Times in-process caches through javax.cache.Cache, with JMH.")
public final class LocalCommand implements Callable<Integer> {
    private static final int FEWEST_ENTRIES = 1_000;
    private static final int MOST_ENTRIES = 10_000_000;
    private static final double SHORTEST_SECONDS = 0.01;

    @Option(
            names = "--data",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<DataSet> dataSets = EnumSet.allOf(DataSet.class);

    @Option(
            names = "--contender",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Contender> contenders = EnumSet.allOf(Contender.class);

    @Option(
            names = "--operation",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Operation> operations = EnumSet.allOf(Operation.class);

    @Option(names = "--entries", split = ",", paramLabel = "N", description = "Sizes of the cache (${DEFAULT-VALUE}).")
    Set<Integer> sizes = new LinkedHashSet<>(List.of(10_000, 1_000_000));

    @Option(names = "--threads", split = ",", paramLabel = "N", description = "Numbers of threads (${DEFAULT-VALUE}).")
    Set<Integer> threadCounts = new LinkedHashSet<>(List.of(1, 2));

    @Option(
            names = "--quick",
            description = "For tuning: --contender=flagstone,caffeine --warmup=2 --seconds=0.2 --rounds=2, "
                    + "except where those are given.")
    boolean quick;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "The warm-up of each JVM (${DEFAULT-VALUE}).")
    double warmUpSeconds = 3;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of each sample (${DEFAULT-VALUE}).")
    double sampleSeconds = 0.3;

    @Option(names = "--rounds", paramLabel = "N", description = "Samples of each cell in each JVM (${DEFAULT-VALUE}).")
    int rounds = 3;

    @Option(
            names = "--forks",
            paramLabel = "N",
            description = "JVMs for each contender, data set and size (${DEFAULT-VALUE}).")
    int forks = 1;

    @Option(names = "--jvm-arg", paramLabel = "ARG", description = "For the timed JVMs, as in --jvm-arg=-Xlog:gc.")
    List<String> jvmArguments = new ArrayList<>();

    @Option(
            names = "--profiler",
            paramLabel = "NAME",
            description = "A JMH profiler that works in-process, such as stack:lines=3 or jfr:dir=profiles.")
    List<String> profilers = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    @Override
    public Integer call() throws InterruptedException {
        if (quick) {
            applyQuick();
        }
        validate();
        var results = new Results();
        try {
            measure(results);
            return ExitCode.OK;
        } catch (IOException e) {
            command.commandLine().getErr().println("The run stopped early. " + e.getMessage());
            return ExitCode.SOFTWARE;
        } finally {
            // What was finished before a failure took minutes, and is sound.
            String tables = new LocalReport(results).markdown();
            if (!tables.isEmpty()) {
                command.commandLine().getOut().append(heading()).append(tables).flush();
            }
        }
    }

    private void applyQuick() {
        ParseResult given = command.commandLine().getParseResult();
        contenders = given.<Set<Contender>>matchedOptionValue(
                "--contender", Set.of(Contender.FLAGSTONE, Contender.CAFFEINE));
        warmUpSeconds = given.matchedOptionValue("--warmup", 2.0);
        sampleSeconds = given.matchedOptionValue("--seconds", 0.2);
        rounds = given.matchedOptionValue("--rounds", 2);
    }

    private void measure(Results results) throws IOException, InterruptedException {
        var contest =
                new Contest(duration(warmUpSeconds), duration(sampleSeconds), rounds, forks, jvmArguments, profilers);
        for (DataSet dataSet : chosenDataSets()) {
            for (int entries : sizes) {
                command.commandLine().getErr().println(format("%s, %,d entries", dataSet.title, entries));
                results.addAll(contest.run(subjects(dataSet, entries), cells(dataSet, entries)));
            }
        }
    }

    private List<DataSet> chosenDataSets() {
        return dataSets.stream()
                .filter(dataSet -> !Collections.disjoint(dataSet.contenders(), contenders))
                .filter(dataSet -> !Collections.disjoint(dataSet.operations(), operations))
                .toList();
    }

    private List<Subject> subjects(DataSet dataSet, int entries) {
        return dataSet.contenders().stream()
                .filter(contenders::contains)
                .map(contender -> new Subject(dataSet, contender, entries))
                .toList();
    }

    private List<Cell> cells(DataSet dataSet, int entries) {
        return dataSet.operations().stream()
                .filter(operations::contains)
                .flatMap(operation ->
                        threadCounts.stream().map(threads -> new Cell(dataSet, entries, operation, threads)))
                .toList();
    }

    private String heading() {
        return format(
                """
                ## Throughput in process

                %s %s on %s %s, %d processors%s.
                Millions of operations a second by all threads together: the mean of %d samples of %s s from %s for \
                each contender, and in brackets half their range.

                """,
                System.getProperty("java.vm.name"),
                System.getProperty("java.version"),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                jvmArguments.isEmpty() ? "" : ", with `" + String.join(" ", jvmArguments) + "`",
                rounds * forks,
                sampleSeconds,
                forks == 1 ? "one JVM" : forks + " JVMs");
    }

    private void validate() {
        require(
                !chosenDataSets().isEmpty(),
                "No chosen data set has one of these contenders and operations; drop a filter");
        require(
                sizes.stream().allMatch(entries -> entries >= FEWEST_ENTRIES && entries <= MOST_ENTRIES),
                format("--entries must be from %d to %d, not %s", FEWEST_ENTRIES, MOST_ENTRIES, sizes));
        require(
                threadCounts.stream().allMatch(threads -> threads >= 1),
                "--threads must be at least 1, not " + threadCounts);
        require(rounds >= 1, "--rounds must be at least 1, not " + rounds);
        require(forks >= 1, "--forks must be at least 1, not " + forks);
        require(
                warmUpSeconds >= SHORTEST_SECONDS,
                "--warmup must be at least " + SHORTEST_SECONDS + ", not " + warmUpSeconds);
        require(
                sampleSeconds >= SHORTEST_SECONDS,
                "--seconds must be at least " + SHORTEST_SECONDS + ", not " + sampleSeconds);
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), complaint);
        }
    }

    private static Duration duration(double seconds) {
        return Duration.ofMillis(Math.round(seconds * 1000));
    }
}
