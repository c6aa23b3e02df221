package dev.flagstone.benchmarks.patterns;

import dev.flagstone.benchmarks.patterns.Race.Lap;
import dev.flagstone.benchmarks.provider.Providers;
import dev.flagstone.benchmarks.report.Table;
import dev.flagstone.benchmarks.server.Server;
import dev.flagstone.jcache.FlagstoneCache;
import dev.flagstone.jcache.FlagstoneCachingProvider;
import dev.flagstone.jcache.FlagstoneConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoader;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code patterns} sub-command. */
@Command(name = "patterns", description = "Times loading reads, invoke, counters and locks, within 90 seconds.")
public final class PatternsCommand implements Callable<Integer> {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final double NEARLY = 0.9;

    /** Two round trips would give a half. */
    private static final double ONE_ROUND_TRIP = 0.75;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of each sample (${DEFAULT-VALUE}).")
    double sampleSeconds = 0.2;

    @Option(names = "--rounds", paramLabel = "N", description = "Samples of each call (${DEFAULT-VALUE}).")
    int rounds = 7;

    @Option(names = "--call", paramLabel = "TEXT", description = "Only the calls whose names hold this text.")
    String only = "";

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    private final Table table = new Table(2, Race.HEADINGS);
    private final ExecutorService pool = Executors.newCachedThreadPool();
    private int caches;

    @Override
    public Integer call() throws Exception {
        if (rounds < 1) {
            throw new ParameterException(command.commandLine(), "--rounds must be at least 1");
        }
        try {
            inProcess();
            onServer();
        } finally {
            pool.shutdown();
        }
        command.commandLine().getOut().println(Table.format("""
                        ## Patterns

                        Thousands of calls a second on %,d entries, with Zipf keys and strings of 100 characters. \
                        A ratio is the median of %d pairs of samples of %s s, with half their range in brackets. \
                        Caffeine stores by reference. A call of two round trips would have half the speed of a get.

                        %s""", Laps.ENTRIES, rounds, sampleSeconds, table));
        command.commandLine().getOut().flush();
        return ExitCode.OK;
    }

    private void inProcess() throws InterruptedException, ExecutionException {
        Laps laps = new Laps(1_000);
        var byReference = new MutableConfiguration<String, Object>().setStoreByValue(false);
        Cache<String, Object> caffeine = Providers.caffeine(byReference, 2L * Laps.ENTRIES, unused -> {});
        try (CacheManager manager = new FlagstoneCachingProvider().getCacheManager()) {
            var plain = laps.filled(cache(manager, unused -> {}));
            var mortal = laps.filled(cache(manager, settings -> settings.setTtl(HOUR)));
            var loading = laps.filled(cache(manager, PatternsCommand::readThrough));
            var refreshing = laps.filled(
                    cache(manager, settings -> readThrough(settings.setTtl(HOUR).setRefreshAfter(HOUR.dividedBy(2)))));
            Lap get = laps.get(plain);
            Lap caffeineRead = laps.invokeToRead(laps.filled(caffeine));

            run(new Race("read-through hit", laps.get(loading), "get", get, NEARLY), 1, 2);
            run(new Race("get(key, loader) hit", laps.getWithLoader(plain), "get", get, NEARLY), 1, 2);
            run(new Race("refresh-after hit", laps.get(refreshing), "get, with a ttl", laps.get(mortal), 0), 1);
            run(new Race("invoke that reads", laps.invokeToRead(plain), "Caffeine's", caffeineRead, 1), 1, 2);
            run(new Race("put(key, value, ttl)", laps.putWithTtl(plain), "put, with a ttl", laps.put(mortal), 0), 1);
            Lap caffeineCount = laps.invokeToCount(laps.zeroed(caffeine));
            run(new Race("increment", laps.increment(laps.zeroed(plain)), "Caffeine's invoke", caffeineCount, 0), 1);
            run(new Race("tryLock and unlock", laps.lockAndUnlock(plain), "put, with a ttl", laps.put(mortal), 0), 1);
        } finally {
            caffeine.getCacheManager().close();
        }
    }

    private void onServer() throws Exception {
        Laps laps = new Laps(10);
        try (Server server = new Server(Server.flagstone(), 64, 1)) {
            Properties properties = new Properties();
            properties.put("flagstone.servers", "127.0.0.1:" + server.address.getPort());
            try (CacheManager manager = new FlagstoneCachingProvider().getCacheManager(null, null, properties)) {
                Lap get = laps.get(laps.filled(cache(manager, unused -> {})));
                var counters = cache(manager, unused -> {});
                Lap increment = laps.increment(laps.started(counters));
                run(new Race("remote increment", increment, "remote get", get, ONE_ROUND_TRIP), 1, 32);
                run(new Race("remote tryLock and unlock", laps.lockAndUnlock(counters), "remote get", get, 0), 1);
            }
        }
    }

    private void run(Race race, int... threadCounts) throws InterruptedException, ExecutionException {
        for (int threads : race.call().contains(only) ? threadCounts : new int[0]) {
            List<String> row = race.run(threads, rounds, Duration.ofNanos((long) (sampleSeconds * 1e9)), pool);
            command.commandLine().getErr().println(String.join("  ", row));
            command.commandLine().getErr().flush();
            table.add(row);
        }
    }

    private FlagstoneCache<String, Object> cache(
            CacheManager manager, Consumer<FlagstoneConfiguration<String, Object>> settings) {
        var configuration = new FlagstoneConfiguration<String, Object>();
        settings.accept(configuration);
        return (FlagstoneCache<String, Object>) manager.createCache("cache" + caches++, configuration);
    }

    private static void readThrough(FlagstoneConfiguration<String, Object> configuration) {
        configuration.setReadThrough(true).setCacheLoaderFactory(NeverCalled::new);
    }

    private static final class NeverCalled implements CacheLoader<String, Object> {
        @Override
        public Object load(String key) {
            throw new IllegalStateException("A key missed, though it was put and the cache has room");
        }

        @Override
        public Map<String, Object> loadAll(Iterable<? extends String> keys) {
            throw new UnsupportedOperationException();
        }
    }
}
