package dev.flagstone.benchmarks.server;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** A kind of traffic. Its keys are drawn evenly. */
enum Load {
    SINGLE("One request at a time", 8, 1, 1, 90, 100, 100_000),
    PIPELINED_16("Pipelined 16", 8, 16, 1, 90, 100, 100_000),
    PIPELINED_64("Pipelined 64", 8, 64, 1, 90, 100, 100_000),
    MULTI_GET("Gets of 100 keys", 8, 1, 100, 100, 100, 100_000),
    SETS("Sets, pipelined 16", 8, 16, 1, 0, 100, 100_000),
    CONNECTIONS("1,000 connections", 1_000, 1, 1, 90, 100, 100_000),
    VALUES_4K("4 KB values", 8, 1, 1, 90, 4_096, 20_000),
    VALUES_4K_PIPELINED("4 KB values, pipelined 16", 8, 16, 1, 90, 4_096, 20_000),
    VALUES_100K("100 KB values", 8, 1, 1, 90, 100_000, 1_000),
    VALUES_100K_PIPELINED("100 KB values, pipelined 16", 8, 16, 1, 90, 100_000, 1_000),
    EVICTING("Constant eviction, pipelined 16, half sets", 8, 16, 1, 50, 100, 2_000_000);

    /** The loads whose geometric mean has a target. */
    static final List<Load> BATCHED = List.of(PIPELINED_16, PIPELINED_64, MULTI_GET, SETS);

    final String title;
    final int valueSize;
    final int keys;

    private final int connections;
    private final int depth;
    private final int keysPerGet;
    private final int percentGets;

    Load(String title, int connections, int depth, int keysPerGet, int percentGets, int valueSize, int keys) {
        this.title = title;
        this.connections = connections;
        this.depth = depth;
        this.keysPerGet = keysPerGet;
        this.percentGets = percentGets;
        this.valueSize = valueSize;
        this.keys = keys;
    }

    /** Returns the servers' {@code -m}, which holds every key unless the load is to evict. */
    int megabytes() {
        return this == EVICTING ? Capacity.MEGABYTES : 1024;
    }

    Driver connect(Server server) throws IOException {
        return new Driver(server.address, Values.of(valueSize), connections, depth, keysPerGet);
    }

    /** Returns a script that ends when this much time has passed from now. */
    Consumer<Batch> script(RandomGenerator random, Duration length) {
        long end = System.nanoTime() + length.toNanos();
        return batch -> {
            if (System.nanoTime() - end < 0) {
                compose(batch, random);
            }
        };
    }

    private void compose(Batch batch, RandomGenerator random) {
        for (int request = 0; request < depth; request++) {
            if (random.nextInt(100) < percentGets) {
                for (int i = 0; i < keysPerGet; i++) {
                    batch.get(random.nextInt(keys));
                }
                batch.endGet();
            } else {
                batch.set(random.nextInt(keys));
            }
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
