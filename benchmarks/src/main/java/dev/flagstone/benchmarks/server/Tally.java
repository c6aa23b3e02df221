package dev.flagstone.benchmarks.server;

import java.util.function.IntConsumer;

/** What the replies have said so far. */
final class Tally {
    long requests;
    long hits;
    long misses;
    long stored;
    long refused;

    IntConsumer onMiss = key -> {};

    void miss(int key) {
        misses++;
        onMiss.accept(key);
    }

    /** Returns how many keys were looked up or stored. */
    long keys() {
        return hits + misses + stored;
    }
}
