package dev.flagstone.benchmarks.remote;

import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One client's keys and values, and the timed calls on them. Every value that is read is checked. */
final class Traffic {
    enum Operation {
        GET,
        PUT,
        GET_ALL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static final int ENTRIES = 5_000;
    static final int BULK = 100;

    private final Client client;
    private final Values kind;
    private final String[] keys = new String[ENTRIES];
    private final Object[] values = new Object[ENTRIES];
    private final List<Set<String>> bulks;

    /** Stores the values, under keys that no other peer uses. */
    @SuppressWarnings("EnumOrdinal")
    Traffic(Peer peer, Client client, Values kind) throws Exception {
        this.client = client;
        this.kind = kind;
        for (int i = 0; i < ENTRIES; i++) {
            keys[i] = Keys.of((long) peer.ordinal() * ENTRIES + i);
            values[i] = kind.create(i);
            client.put(keys[i], values[i]);
        }
        bulks = IntStream.range(0, ENTRIES / BULK)
                .mapToObj(i -> Set.of(Arrays.copyOfRange(keys, i * BULK, (i + 1) * BULK)))
                .toList();
    }

    /** Returns the calls that so many threads complete in a second. */
    double time(Operation operation, int threads, Duration length, ExecutorService pool) throws Exception {
        long start = System.nanoTime();
        long end = start + length.toNanos();
        List<Callable<Long>> callers = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            SplittableRandom random = new SplittableRandom(thread);
            callers.add(() -> {
                long calls = 0;
                do {
                    call(operation, random.nextInt(ENTRIES));
                    calls++;
                } while (System.nanoTime() - end < 0);
                return calls;
            });
        }
        long calls = 0;
        for (Future<Long> caller : pool.invokeAll(callers)) {
            calls += caller.get();
        }
        return calls * 1e9 / (System.nanoTime() - start);
    }

    private void call(Operation operation, int entry) throws Exception {
        switch (operation) {
            case GET -> check(read(client.get(keys[entry])) == kind.read(values[entry]));
            case PUT -> client.put(keys[entry], values[entry]);
            case GET_ALL -> {
                int difference = 0;
                for (Object value : client.getAll(bulks.get(entry / BULK))) {
                    difference += read(value);
                }
                for (int i = 0; i < BULK; i++) {
                    difference -= kind.read(values[entry / BULK * BULK + i]);
                }
                check(difference == 0);
            }
        }
    }

    private int read(@Nullable Object value) {
        if (value == null) {
            throw new IllegalStateException("A key missed, though it was put and the server has room");
        }
        return kind.read(value);
    }

    private static void check(boolean right) {
        if (!right) {
            throw new IllegalStateException("A client returned a wrong value");
        }
    }
}
