package dev.flagstone.benchmarks.remote;

import static dev.flagstone.benchmarks.report.Table.format;

import dev.flagstone.benchmarks.remote.Traffic.Operation;
import dev.flagstone.benchmarks.report.Table;
import dev.flagstone.benchmarks.server.Server;
import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Values;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code remote} sub-command. */
@Command(name = "remote", description = "Times a remote cache beside memcached clients and Redisson, on 127.0.0.1.")
public final class RemoteCommand implements Callable<Integer> {
    private static final int SERVER_MEGABYTES = 512;
    private static final double CLEAR_TARGET_MILLIS = 50;
    private static final int SMALL_CACHE = 1_000;
    private static final double WARM_UP_STEP_SECONDS = 0.25;
    private static final int QUIET_STEPS = 4;

    @Option(
            names = "--memcached",
            paramLabel = "FILE",
            description = "A memcached to use in place of Flagstone's server.")
    @Nullable
    Path memcached;

    @Option(names = "--redis", paramLabel = "FILE", description = "A redis-server. Without one, Redisson is left out.")
    @Nullable
    Path redis;

    @Option(
            names = "--peer",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Peer> peers = EnumSet.allOf(Peer.class);

    @Option(
            names = "--call",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Operation> operations = EnumSet.allOf(Operation.class);

    @Option(names = "--threads", split = ",", paramLabel = "N", description = "Numbers of callers (${DEFAULT-VALUE}).")
    List<Integer> threadCounts = List.of(1, 32);

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "Of each client in each row, at most (${DEFAULT-VALUE}).")
    double warmUpSeconds = 10;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of each sample (${DEFAULT-VALUE}).")
    double sampleSeconds = 0.4;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Samples of each client in each row (${DEFAULT-VALUE}).")
    int rounds = 3;

    @Option(
            names = "--other-keys",
            paramLabel = "N",
            description = "Beside the cache that is cleared (${DEFAULT-VALUE}).")
    int otherKeys = 2_000_000;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    @Override
    public Integer call() throws Exception {
        Set<Peer> chosen = EnumSet.copyOf(peers);
        if (redis == null) {
            chosen.remove(Peer.REDISSON);
        }
        RemoteReport report = new RemoteReport(chosen);
        ExecutorService pool = Executors.newCachedThreadPool();
        try (Server server = new Server(
                        memcached == null ? Server.flagstone() : Server.memcached(memcached), SERVER_MEGABYTES, 1);
                Server redisServer = redis == null ? null : Server.redis(redis)) {
            for (Values values : Values.values()) {
                measure(values, chosen, server, redisServer == null ? server : redisServer, pool, report);
            }
            command.commandLine()
                    .getOut()
                    .println(format(
                            """
                    ## Remote calls, on %s

                    Thousands of calls a second: the mean of %d samples of %s s, and in brackets half their range. \
                    A get-all has %d keys.

                    %s
                    %s
                    """,
                            memcached == null ? "Flagstone's server" : "memcached",
                            rounds,
                            sampleSeconds,
                            Traffic.BULK,
                            report,
                            timeClear(server)));
        } finally {
            pool.shutdown();
        }
        return ExitCode.OK;
    }

    private void measure(
            Values values, Set<Peer> chosen, Server server, Server redis, ExecutorService pool, RemoteReport report)
            throws Exception {
        List<Client> clients = new ArrayList<>();
        try {
            Map<Peer, Traffic> traffic = new EnumMap<>(Peer.class);
            for (Peer peer : chosen) {
                Client client = peer.connect((peer == Peer.REDISSON ? redis : server).address, values);
                clients.add(client);
                traffic.put(peer, new Traffic(peer, client, values));
            }
            for (Operation operation : operations) {
                for (int threads : threadCounts) {
                    command.commandLine()
                            .getErr()
                            .println("Timing " + operation + " of " + values + " with " + threads);
                    report.add(values, operation, threads, inTurns(traffic, operation, threads, pool));
                }
            }
        } finally {
            for (Client client : clients) {
                client.close();
            }
        }
    }

    private Map<Peer, double[]> inTurns(
            Map<Peer, Traffic> traffic, Operation operation, int threads, ExecutorService pool) throws Exception {
        Map<Peer, double[]> rates = new EnumMap<>(Peer.class);
        for (Traffic each : traffic.values()) {
            warmUp(each, operation, threads, pool);
        }
        for (int round = 0; round < rounds; round++) {
            for (var each : traffic.entrySet()) {
                rates.computeIfAbsent(each.getKey(), peer -> new double[rounds])[round] =
                        each.getValue().time(operation, threads, duration(sampleSeconds), pool);
            }
        }
        return rates;
    }

    /** Ends when the JIT compiler has come to rest. A crowd of callers on few cores starves it for seconds. */
    private void warmUp(Traffic traffic, Operation operation, int threads, ExecutorService pool) throws Exception {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        Duration step = duration(Math.min(WARM_UP_STEP_SECONDS, warmUpSeconds));
        int quietSteps = 0;
        for (double spent = 0; spent < warmUpSeconds && quietSteps < QUIET_STEPS; spent += WARM_UP_STEP_SECONDS) {
            long before = compiler.getTotalCompilationTime();
            traffic.time(operation, threads, step, pool);
            boolean quiet = compiler.getTotalCompilationTime() - before <= step.toMillis() / 20;
            quietSteps = quiet ? quietSteps + 1 : 0;
        }
    }

    private String timeClear(Server server) {
        Cache<String, Object> large = Peer.flagstone(server.address, Values.STRINGS);
        try (CacheManager manager = large.getCacheManager()) {
            Cache<String, Object> small = manager.createCache("small", new MutableConfiguration<>());
            fill(large, otherKeys);
            double slowest = 0;
            for (int round = 0; round < rounds; round++) {
                fill(small, SMALL_CACHE);
                long start = System.nanoTime();
                small.clear();
                slowest = Math.max(slowest, (System.nanoTime() - start) / 1e6);
                if (small.containsKey(Keys.of(0)) || (otherKeys > 0 && !large.containsKey(Keys.of(0)))) {
                    throw new IllegalStateException("A clear left its own key, or took another cache's");
                }
            }
            return format(
                    "Clearing a cache of %,d entries beside %,d other keys takes %.2f ms at most. Under %.0f ms: %s.",
                    SMALL_CACHE, otherKeys, slowest, CLEAR_TARGET_MILLIS, Table.verdict(slowest < CLEAR_TARGET_MILLIS));
        }
    }

    private static void fill(Cache<String, Object> cache, int count) {
        Map<String, Object> batch = new HashMap<>();
        for (int i = 0; i < count; i++) {
            batch.put(Keys.of(i), "value");
            if (batch.size() == SMALL_CACHE || i == count - 1) {
                cache.putAll(batch);
                batch.clear();
            }
        }
    }

    private static Duration duration(double seconds) {
        return Duration.ofNanos((long) (seconds * 1e9));
    }
}
