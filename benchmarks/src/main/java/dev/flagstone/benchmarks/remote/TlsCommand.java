package dev.flagstone.benchmarks.remote;

import static dev.flagstone.benchmarks.report.Table.format;

import dev.flagstone.benchmarks.remote.Traffic.Operation;
import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import dev.flagstone.benchmarks.server.Server;
import dev.flagstone.benchmarks.workload.Values;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code tls} sub-command. Flagstone's client calls each server with and without TLS, in turns. */
@Command(name = "tls", description = "Times a remote cache with and without TLS, on 127.0.0.1. It needs openssl.")
public final class TlsCommand implements Callable<Integer> {
    private static final int SERVER_MEGABYTES = 64;

    @Option(names = "--memcached", paramLabel = "FILE", description = "A memcached with TLS, to time as well.")
    @Nullable
    Path memcached;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Of each side in each row (${DEFAULT-VALUE}).")
    double warmUpSeconds = 2;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of each sample (${DEFAULT-VALUE}).")
    double sampleSeconds = 0.4;

    @Option(names = "--rounds", paramLabel = "N", description = "Samples of each side in each row (${DEFAULT-VALUE}).")
    int rounds = 3;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final ExecutorService pool = Executors.newCachedThreadPool();

    /** Each server in plain text, and then with TLS. */
    private final List<Traffic> sides = new ArrayList<>();

    @Override
    public Integer call() throws Exception {
        Path pem = Files.createTempFile("flagstone-benchmark", ".pem");
        List<String> heads = new ArrayList<>(List.of("Calls", "Flagstone's server", "With TLS", "Kept"));
        try {
            String request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=benchmark"
                    + " -addext subjectAltName=IP:127.0.0.1 -keyout - -out -";
            Files.writeString(pem, Server.outputOf(("openssl " + request).split(" ", -1)) + "\n");
            add(Server.flagstone(), pem);
            if (memcached != null) {
                add(Server.memcached(memcached), pem);
                heads.addAll(List.of("memcached", "With TLS", "Kept"));
            }
            Table table = new Table(1, heads);
            table.add(row(Operation.GET, 1));
            table.add(row(Operation.PUT, 1));
            table.add(row(Operation.GET_ALL, 1));
            table.add(row(Operation.GET, 32));
            command.commandLine().getOut().println(format("""
                    ## The cost of TLS

                    Thousands of calls a second on strings: the mean of %d samples of %s s, and in brackets half their \
                    range. A get-all has %d keys.

                    %s""", rounds, sampleSeconds, Traffic.BULK, table));
            return ExitCode.OK;
        } finally {
            pool.shutdown();
            for (AutoCloseable resource : resources) {
                resource.close();
            }
            Files.delete(pem);
        }
    }

    private void add(List<String> program, Path pem) throws Exception {
        List<String> secure = new ArrayList<>(program);
        secure.addAll(List.of("-Z", "-o", "ssl_chain_cert=" + pem + ",ssl_key=" + pem));
        add(program, "");
        add(secure, pem.toString());
    }

    private void add(List<String> program, String caFile) throws Exception {
        Server server = new Server(address -> Server.withOptions(program, address, SERVER_MEGABYTES, 1));
        resources.push(server);
        Properties settings = new Properties();
        settings.setProperty("flagstone.servers", "127.0.0.1:" + server.address.getPort());
        settings.setProperty("flagstone.tls-ca-file", caFile);
        settings.setProperty("flagstone.timeout", "10s");
        // A provider has one manager for each loader.
        URLClassLoader loader = new URLClassLoader(new URL[0], getClass().getClassLoader());
        resources.push(loader);
        CacheManager manager = Caching.getCachingProvider("dev.flagstone.jcache.FlagstoneCachingProvider")
                .getCacheManager(null, loader, settings);
        resources.push(manager);
        var cache = manager.createCache("tls", new MutableConfiguration<String, Object>());
        sides.add(new Traffic(Peer.FLAGSTONE, Client.of(cache, () -> {}), Values.STRINGS));
    }

    private List<String> row(Operation operation, int threads) throws Exception {
        for (Traffic side : sides) {
            side.time(operation, threads, duration(warmUpSeconds), pool);
        }
        double[][] rates = new double[sides.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int side = 0; side < sides.size(); side++) {
                rates[side][round] = sides.get(side).time(operation, threads, duration(sampleSeconds), pool);
            }
        }
        List<String> cells = new ArrayList<>(List.of(operation + (threads == 1 ? "" : ", " + threads + " threads")));
        for (int plain = 0; plain < rates.length; plain += 2) {
            double kept = Statistics.mean(rates[plain + 1]) / Statistics.mean(rates[plain]);
            cells.addAll(List.of(
                    NearCommand.describe(rates[plain]), NearCommand.describe(rates[plain + 1]), format("%.2fx", kept)));
        }
        return cells;
    }

    private static Duration duration(double seconds) {
        return Duration.ofNanos((long) (seconds * 1e9));
    }
}
