package dev.flagstone.engine.slab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Fixtures;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that survives an {@link OutOfMemoryError} must find its caches whole. It takes a JVM of its own. */
class ExhaustedHeapTest {
    private static Object[] ballast;

    @Test
    void storesStayWholeWhenTheHeapRunsOutInsideThem(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx8m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Application.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
            assertThat(process.exitValue()).as(Files.readString(output)).isZero();
        } finally {
            process.destroyForcibly();
        }
    }

    static final class Application {
        private final AtomicLong now = new AtomicLong();
        private final SlabMemory memory =
                SlabMemory.builder(512 << 10).clock(now::get).seed(1).build();
        private final Store[] stores = {
            memory.open(Eviction.ADAPTIVE, 3_000, 1 << 16), memory.open(Eviction.LRU, Long.MAX_VALUE, 1 << 16)
        };
        private final Key[] keys =
                IntStream.range(0, 4_000).mapToObj(Fixtures::key).toArray(Key[]::new);
        private final Item item = Item.of(new byte[5_000]);
        private final SplittableRandom random = new SplittableRandom(1);

        public static void main(String[] arguments) {
            new Application().run();
        }

        private void run() {
            for (int round = 0; round < 4; round++) {
                for (int i = 0; i < 3_000; i++) {
                    act();
                }
                if (round % 3 == 0) {
                    stores[round % 2].clear();
                }
                exhaustHeap();
                for (int failures = 0, i = 0; failures < 25 && i < 100_000; i++) {
                    try {
                        act();
                    } catch (OutOfMemoryError expected) {
                        failures++;
                    }
                }
                ballast = null;
                Structure.validate(memory, stores);
            }
            now.set(Long.MAX_VALUE / 1_000);
            Fixtures.await(() -> stores[0].usage().plus(stores[1].usage()).entries() == 0);
            memory.close();
            assertThat(memory.used()).isZero();
        }

        private void act() {
            Store store = stores[random.nextInt(2)];
            Key key = keys[random.nextInt(keys.length)];
            item.resize(random.nextInt(10 << random.nextInt(10)) % 5_000);
            item.reference(random.nextInt(4) == 0 ? key : null);
            item.ttl(random.nextInt(1, 1_000));
            switch (random.nextInt(40)) {
                case 0 -> {
                    try (Lease lease = store.lock(key, null)) {
                        lease.put(item);
                    }
                }
                case 1, 2, 3, 4, 5, 6, 7, 8 -> store.delete(key);
                default -> store.put(key, item);
            }
        }

        private static void exhaustHeap() {
            for (int size = 1 << 14; size > 0; size /= 8) {
                try {
                    while (true) {
                        Object[] more = new Object[size];
                        more[0] = ballast;
                        ballast = more;
                    }
                } catch (OutOfMemoryError full) {
                    // Smaller pieces may still fit.
                }
            }
        }
    }
}
