package dev.flagstone.benchmarks.remote;

import static dev.flagstone.benchmarks.report.Table.format;

import dev.flagstone.benchmarks.hibernate.HibernateCommand;
import dev.flagstone.benchmarks.remote.Caller.Kind;
import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import dev.flagstone.benchmarks.server.Server;
import dev.flagstone.benchmarks.workload.Values;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code near} sub-command. Each cache has a JVM of its own, and those of a row take turns. */
@Command(name = "near", description = "Times the near cache beside a local cache, a remote one and Redisson.")
public final class NearCommand implements Callable<Integer> {
    private static final int SERVER_MEGABYTES = 64;

    @Option(names = "--redis", paramLabel = "FILE", description = "A redis-server. Without one, Redisson is left out.")
    @Nullable
    Path redis;

    @Option(names = "--no-hibernate", description = "Leaves out the finds by id, which need Debian's PostgreSQL.")
    boolean withoutHibernate;

    @Option(
            names = "--values",
            paramLabel = "KIND",
            description = "One of ${COMPLETION-CANDIDATES} (${DEFAULT-VALUE}).")
    Values values = Values.STRINGS;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Of each side in each row (${DEFAULT-VALUE}).")
    double warmUpSeconds = 2;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of each sample (${DEFAULT-VALUE}).")
    double sampleSeconds = 0.4;

    @Option(names = "--rounds", paramLabel = "N", description = "Samples of each side in each row (${DEFAULT-VALUE}).")
    int rounds = 5;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    private final Deque<Closeable> resources = new ArrayDeque<>();
    private final Table table = new Table(2, List.of("Calls", "Against", "Flagstone", "The other", "Result", "Target"));

    /** JVMs that are timed together, whose calls add up. */
    private record Side(List<Caller> jvms, int threads, int writesPerHundred) {
        double time(double seconds) throws IOException {
            for (Caller jvm : jvms) {
                jvm.begin(threads, writesPerHundred, seconds);
            }
            double rate = 0;
            for (Caller jvm : jvms) {
                rate += jvm.rate();
            }
            return rate;
        }
    }

    @Override
    public Integer call() throws IOException {
        try {
            measure();
        } finally {
            for (Closeable resource : resources) {
                resource.close();
            }
        }
        command.commandLine()
                .getOut()
                .println(format(
                        """
                ## The near cache

                %,d %s, chosen with Zipf's skew. Thousands of calls a second: the mean of %d samples of %s s, and in \
                brackets half their range.

                %s""",
                        Caller.ENTRIES,
                        values == Values.STRINGS ? "strings" : "objects",
                        rounds,
                        sampleSeconds,
                        table));
        return redis == null || withoutHibernate
                ? ExitCode.OK
                : new CommandLine(new HibernateCommand())
                        .execute("--redis=" + redis, "--cache=redisson,near", "--session=find");
    }

    private void measure() throws IOException {
        Server server = own(new Server(Server.flagstone(), SERVER_MEGABYTES, 1));
        Caller local = jvm(Kind.LOCAL, server, true);
        Caller near = jvm(Kind.NEAR, server, true);
        Caller remote = jvm(Kind.REMOTE, server, true);
        Side hits = new Side(List.of(near), 1, 0);
        compare("A near hit", hits, "A local hit with a ttl", new Side(List.of(local), 1, 0), 0.5);
        compare("A near hit", hits, "A remote get", new Side(List.of(remote), 1, 0), 100);

        Caller alone = jvm(Kind.REMOTE, own(new Server(Server.flagstone(), SERVER_MEGABYTES, 1)), true);
        Side beside = new Side(List.of(remote), 1, 100);
        compare("A put that nobody tracks", beside, "A server with no near cache", new Side(List.of(alone), 1, 100), 0);

        if (redis != null) {
            Server peer = own(Server.redis(redis));
            List<Caller> ours = List.of(near, jvm(Kind.NEAR, server, false));
            List<Caller> theirs = List.of(jvm(Kind.REDISSON, peer, true), jvm(Kind.REDISSON, peer, false));
            for (int threads : new int[] {16, 1}) {
                String calls = "1% writes, 2 JVMs, " + (threads == 1 ? "1 thread" : threads + " threads") + " each";
                compare(calls, new Side(ours, threads, 1), "Redisson", new Side(theirs, threads, 1), 10);
            }
        }
    }

    /** A target of 0 is none. */
    private void compare(String calls, Side ours, String against, Side theirs, double target) throws IOException {
        command.commandLine().getErr().println("Timing: " + calls + ". Against: " + against);
        ours.time(warmUpSeconds);
        theirs.time(warmUpSeconds);
        double[] ourRates = new double[rounds];
        double[] theirRates = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            ourRates[round] = ours.time(sampleSeconds);
            theirRates[round] = theirs.time(sampleSeconds);
        }
        double ratio = Statistics.mean(ourRates) / Statistics.mean(theirRates);
        String verdict = target == 0 ? "" : format("%.1fx %s", target, Table.verdict(ratio >= target));
        table.add(List.of(calls, against, describe(ourRates), describe(theirRates), format("%.2fx", ratio), verdict));
    }

    static String describe(double[] rates) {
        return format("%,.1f (%.0f%%)", Statistics.mean(rates) / 1_000, 100 * Statistics.spread(rates));
    }

    private Caller jvm(Kind kind, Server server, boolean fills) throws IOException {
        return own(new Caller(kind, values, server.address, fills));
    }

    private <T extends Closeable> T own(T resource) {
        resources.push(resource);
        return resource;
    }
}
