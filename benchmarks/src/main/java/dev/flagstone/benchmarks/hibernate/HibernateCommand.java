package dev.flagstone.benchmarks.hibernate;

import static dev.flagstone.benchmarks.report.Table.format;

import com.zaxxer.hikari.HikariDataSource;
import dev.flagstone.benchmarks.hibernate.HibernateReport.Result;
import dev.flagstone.benchmarks.server.Server;
import dev.flagstone.hibernate.rig.Postgres;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.hibernate.Version;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code hibernate} sub-command. All contenders share a JVM, so that Hibernate's own code is the same for each. */
@Command(name = "hibernate", description = "Times Hibernate on PostgreSQL with each second-level cache, on 127.0.0.1.")
public final class HibernateCommand implements Callable<Integer> {
    private static final int SERVER_MEGABYTES = 256;

    /** Held, since a logger that is collected forgets its level. */
    private static final Logger HIBERNATE_LOG = Logger.getLogger("org.hibernate");

    @Option(names = "--redis", paramLabel = "FILE", description = "A redis-server. Without one, Redisson is left out.")
    @Nullable
    Path redis;

    @Option(
            names = "--memcached",
            paramLabel = "FILE",
            description = "A memcached to use in place of Flagstone's server.")
    @Nullable
    Path memcached;

    @Option(names = "--initdb", paramLabel = "FILE", description = "PostgreSQL's initdb, unless it is Debian's.")
    @Nullable
    Path initdb;

    @Option(
            names = "--cache",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Contender> contenders = EnumSet.allOf(Contender.class);

    @Option(
            names = "--session",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Operation> operations = EnumSet.allOf(Operation.class);

    @Option(names = "--threads", split = ",", paramLabel = "N", description = "Numbers of callers (${DEFAULT-VALUE}).")
    List<Integer> threadCounts = List.of(1, 16);

    @Option(names = "--categories", paramLabel = "N", description = "Each has ten products (${DEFAULT-VALUE}).")
    int categories = 200;

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "Of each cache for each kind of session (${DEFAULT-VALUE}).")
    double warmUpSeconds = 3;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of each sample (${DEFAULT-VALUE}).")
    double sampleSeconds = 0.4;

    @Option(names = "--rounds", paramLabel = "N", description = "Samples of each cache in each row (${DEFAULT-VALUE}).")
    int rounds = 4;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final ExecutorService threadPool = Executors.newCachedThreadPool();

    @Override
    public Integer call() throws Exception {
        HIBERNATE_LOG.setLevel(Level.WARNING);
        try {
            Map<Contender, Shop> shops = openShops();
            HibernateReport report = new HibernateReport(shops.keySet());
            for (Operation operation : EnumSet.copyOf(operations)) {
                warmUp(shops, operation);
                for (int threads : threadCounts) {
                    command.commandLine().getErr().println("Timing " + operation + " with " + threads);
                    report.add(operation, threads, inTurns(shops, operation, threads));
                }
            }
            command.commandLine()
                    .getOut()
                    .println(format(
                            """
                    ## Hibernate %s on PostgreSQL, and %s

                    There are %,d products, chosen with Zipf's skew. A session finds one, reads its collection of %d \
                    reviews, or runs a cached query that returns %d. The mix is %s.

                    Thousands of sessions a second: the mean of %d samples of %s s, and in brackets half their range.

                    %s""",
                            Version.getVersionString(),
                            memcached == null ? "Flagstone's server" : "memcached",
                            categories * Shop.CATEGORY_SIZE,
                            Shop.REVIEWS,
                            Shop.CATEGORY_SIZE,
                            Operation.MIX_IN_WORDS,
                            rounds,
                            sampleSeconds,
                            report));
        } finally {
            threadPool.shutdown();
            for (AutoCloseable resource : resources) {
                resource.close();
            }
        }
        return ExitCode.OK;
    }

    private Map<Contender, Shop> openShops() throws IOException {
        HikariDataSource pool = own(new HikariDataSource());
        pool.setJdbcUrl(new Postgres(initdb == null ? debianInitdb() : initdb).start());
        pool.setMaximumPoolSize(Collections.max(threadCounts));
        Map<Contender, Shop> shops = new EnumMap<>(Contender.class);
        for (Contender contender : contenders) {
            boolean lacksServer =
                    contender == Contender.REDISSON ? redis == null : contender == Contender.NEAR && memcached != null;
            if (!lacksServer) {
                String schema = "shop_" + contender.name().toLowerCase(Locale.ROOT);
                shops.put(contender, own(new Shop(schema, pool, settings(contender), categories * Shop.CATEGORY_SIZE)));
            }
        }
        return shops;
    }

    private Path debianInitdb() {
        return Postgres.debianFolders()
                .map(folder -> folder.resolve("initdb"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new ParameterException(
                        command.commandLine(), "Debian's PostgreSQL is not installed: name another with --initdb"));
    }

    private Map<String, ?> settings(Contender contender) throws IOException {
        return switch (contender) {
            case NONE ->
                Map.of("hibernate.cache.use_second_level_cache", false, "hibernate.cache.use_query_cache", false);
            case CAFFEINE -> Peers.caffeine();
            case EHCACHE -> Peers.ehcacheOffHeap();
            case REDISSON -> Peers.redisson(redisson());
            default -> flagstone(contender);
        };
    }

    private RedissonClient redisson() throws IOException {
        InetSocketAddress address = own(Server.redis(Objects.requireNonNull(redis))).address;
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + address.getHostString() + ":" + address.getPort());
        RedissonClient client = Redisson.create(config);
        resources.push(client::shutdown);
        return client;
    }

    private Map<String, ?> flagstone(Contender variant) throws IOException {
        Map<String, String> settings = new HashMap<>(Map.of("hibernate.cache.region.factory_class", "flagstone"));
        variant.settings.forEach((name, value) -> settings.put("hibernate.cache.flagstone." + name, value));
        if (variant.shared) {
            List<String> program = memcached == null ? Server.flagstone() : Server.memcached(memcached);
            InetSocketAddress address = own(new Server(program, SERVER_MEGABYTES, 1)).address;
            settings.put("hibernate.cache.flagstone.servers", address.getHostString() + ":" + address.getPort());
            settings.put("hibernate.cache.flagstone.namespace", "shop");
        }
        return settings;
    }

    private <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Goes round twice, so that the compiler has seen every cache before it settles. */
    private void warmUp(Map<Contender, Shop> shops, Operation operation) throws Exception {
        for (int pass = 0; pass < 2; pass++) {
            for (Shop shop : shops.values()) {
                shop.fill(operation == Operation.MIX ? Operation.COLLECTION : operation);
                shop.time(operation, 1, duration(warmUpSeconds / 2), threadPool);
            }
        }
    }

    private Map<Contender, Result> inTurns(Map<Contender, Shop> shops, Operation operation, int threads)
            throws Exception {
        Duration length = duration(sampleSeconds);
        Map<Contender, double[]> rates = new EnumMap<>(Contender.class);
        for (int round = 0; round < rounds; round++) {
            for (var each : shops.entrySet()) {
                rates.computeIfAbsent(each.getKey(), contender -> new double[rounds])[round] =
                        each.getValue().time(operation, threads, length, threadPool);
            }
        }
        Map<Contender, Result> results = new EnumMap<>(Contender.class);
        for (var each : rates.entrySet()) {
            Shop shop = Objects.requireNonNull(shops.get(each.getKey()));
            results.put(
                    each.getKey(), new Result(each.getValue(), shop.observe(operation, threads, length, threadPool)));
        }
        return results;
    }

    private static Duration duration(double seconds) {
        return Duration.ofNanos((long) (seconds * 1e9));
    }
}
