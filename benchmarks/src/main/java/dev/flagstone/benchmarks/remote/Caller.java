package dev.flagstone.benchmarks.remote;

import dev.flagstone.benchmarks.provider.Providers;
import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Values;
import dev.flagstone.benchmarks.workload.Zipf;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.cache.configuration.MutableConfiguration;

/** A JVM with one cache, which it reads and writes with Zipf's skew when it is told to. Every value read is checked. */
final class Caller implements Closeable {
    static final int ENTRIES = 10_000;

    private static final int DRAWS = 1 << 20;
    private static final int CALLS_PER_LOOK_AT_THE_CLOCK = 64;

    /** Flagstone's entries live for an hour. */
    enum Kind {
        LOCAL,
        NEAR,
        REMOTE,
        REDISSON
    }

    private final Process process;

    /** Starts the JVM, which stores the values if {@code fills} is set, and reads them all. */
    Caller(Kind kind, Values values, InetSocketAddress server, boolean fills) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(java, "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Caller.class.getName()));
        command.addAll(List.of(kind.name(), values.name(), server.getHostString(), "" + server.getPort(), "" + fills));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        rate();
    }

    void begin(int threads, int writesPerHundred, double seconds) throws IOException {
        process.outputWriter().write(threads + " " + writesPerHundred + " " + seconds + "\n");
        process.outputWriter().flush();
    }

    /** Waits for the end of what was begun, and returns its calls a second. */
    double rate() throws IOException {
        String line = process.inputReader().readLine();
        if (line == null) {
            throw new IOException("A JVM of the benchmark has failed");
        }
        return Double.parseDouble(line);
    }

    @Override
    public void close() throws IOException {
        process.outputWriter().close();
        process.onExit().join();
    }

    public static void main(String[] arguments) throws Exception {
        Values values = Values.valueOf(arguments[1]);
        InetSocketAddress server = new InetSocketAddress(arguments[2], Integer.parseInt(arguments[3]));
        Client client = connect(Kind.valueOf(arguments[0]), values, server);
        ExecutorService pool = Executors.newCachedThreadPool();
        try {
            Mix mix = new Mix(client, values, Boolean.parseBoolean(arguments[4]));
            System.out.println(0);
            var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line; (line = in.readLine()) != null; ) {
                String[] words = line.split(" ", -1);
                System.out.println(mix.time(
                        Integer.parseInt(words[0]), Integer.parseInt(words[1]), Double.parseDouble(words[2]), pool));
            }
        } finally {
            pool.shutdown();
            client.close();
        }
    }

    private static Client connect(Kind kind, Values values, InetSocketAddress server) throws Exception {
        if (kind == Kind.REDISSON) {
            return Peer.REDISSON.connect(server, values);
        }
        Map<String, String> settings = new HashMap<>(Map.of("defaults.ttl", "1h"));
        if (kind != Kind.LOCAL) {
            settings.put("servers", server.getHostString() + ":" + server.getPort());
            settings.put("namespace", kind.name());
        }
        if (kind == Kind.NEAR) {
            settings.put("defaults.near-cache", "64MiB");
        }
        var types = new MutableConfiguration<String, Object>().setTypes(String.class, values.type());
        return Client.of(Providers.flagstone(types, settings), () -> {});
    }

    private static final class Mix {
        private final Client client;
        private final Values kind;
        private final String[] keys =
                IntStream.range(0, ENTRIES).mapToObj(Keys::of).toArray(String[]::new);
        private final Object[] values;
        private final int[] sums;
        private final int[] draws;
        private final SplittableRandom random =
                new SplittableRandom(ProcessHandle.current().pid());

        Mix(Client client, Values kind, boolean fills) throws Exception {
            this.client = client;
            this.kind = kind;
            this.values = IntStream.range(0, ENTRIES).mapToObj(kind::create).toArray();
            this.sums =
                    IntStream.range(0, ENTRIES).map(i -> kind.read(values[i])).toArray();
            Zipf zipf = new Zipf(ENTRIES);
            this.draws = IntStream.range(0, DRAWS).map(i -> zipf.next(random)).toArray();
            for (int entry = 0; entry < ENTRIES; entry++) {
                if (fills) {
                    client.put(keys[entry], values[entry]);
                }
                read(entry);
            }
        }

        double time(int threads, int writesPerHundred, double seconds, ExecutorService pool) throws Exception {
            long start = System.nanoTime();
            long end = start + (long) (seconds * 1e9);
            List<Callable<Long>> callers = new ArrayList<>();
            for (int thread = 0; thread < threads; thread++) {
                int first = random.nextInt(DRAWS);
                callers.add(() -> {
                    int next = first;
                    do {
                        next = callSome(next, writesPerHundred);
                    } while (System.nanoTime() - end < 0);
                    return (long) next - first;
                });
            }
            long calls = 0;
            for (Future<Long> caller : pool.invokeAll(callers)) {
                calls += caller.get();
            }
            return calls * 1e9 / (System.nanoTime() - start);
        }

        private int callSome(int first, int writesPerHundred) throws Exception {
            for (int call = first; call < first + CALLS_PER_LOOK_AT_THE_CLOCK; call++) {
                int entry = draws[call & (DRAWS - 1)];
                if (call % 100 < writesPerHundred) {
                    client.put(keys[entry], values[entry]);
                } else {
                    read(entry);
                }
            }
            return first + CALLS_PER_LOOK_AT_THE_CLOCK;
        }

        private void read(int entry) throws Exception {
            Object value = client.get(keys[entry]);
            if (value == null || kind.read(value) != sums[entry]) {
                throw new IllegalStateException("A cache returned no value, or a wrong one");
            }
        }
    }
}
