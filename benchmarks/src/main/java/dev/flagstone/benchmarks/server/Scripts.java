package dev.flagstone.benchmarks.server;

import java.io.IOException;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Requests for given keys, each once. */
final class Scripts {
    /** The most requests in a batch of these scripts. */
    static final int DEPTH = 64;

    private Scripts() {}

    static Consumer<Batch> set(IntStream keys) {
        return each(keys, Batch::set);
    }

    static Consumer<Batch> get(IntStream keys) {
        return each(keys, (batch, key) -> batch.get(key).endGet());
    }

    /** Stores the keys from 0 to {@code count - 1}. */
    static void fill(Server server, Values values, int count) throws IOException {
        try (Driver driver = connect(server, values)) {
            driver.run(set(IntStream.range(0, count)));
        }
    }

    static Driver connect(Server server, Values values) throws IOException {
        return new Driver(server.address, values, 2, DEPTH, 1);
    }

    private static Consumer<Batch> each(IntStream keys, ObjIntConsumer<Batch> request) {
        PrimitiveIterator.OfInt next = keys.iterator();
        return batch -> {
            for (int i = 0; i < DEPTH && next.hasNext(); i++) {
                request.accept(batch, next.nextInt());
            }
        };
    }
}
