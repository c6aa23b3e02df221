package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Store;
import dev.flagstone.server.FlagstoneServer;
import dev.flagstone.transport.History.Op;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients with near caches read and write three keys, and so does a plain memcached client, whose part is played here. */
class LinearizabilityTest extends Rig {
    private final List<Op> history = new ArrayList<>();
    private final List<Network> networks = new ArrayList<>();
    private Backend server = serve(0);

    @Test
    void threeJvmsAgreeWhileLinksFailOneIsFrozenAndTheServerRestarts(@TempDir Path folder) throws Exception {
        String kill = Backend.find("kill");
        List<Process> jvms = new ArrayList<>();
        for (String name : List.of("x", "y", "z")) {
            jvms.add(start(name, folder));
        }
        untilAllRead();

        networks.get(0).onSession = LinearizabilityTest::delayed;
        networks.get(1).onReply = LinearizabilityTest::delayed;
        write(20);
        untilAllRead();

        for (Network network : networks) {
            network.cutSessions();
        }
        write(2);
        untilAllRead();
        networks.get(2).cutAll();
        write(2);
        untilAllRead();

        networks.get(0).partition();
        outlastALease();
        untilAllRead();

        networks.get(1).cutBehindAPartition();
        write(3);
        untilAllRead();

        signal(kill, "-STOP", jvms.get(1));
        outlastALease();
        signal(kill, "-CONT", jvms.get(1));
        untilAllRead();

        // One client does not learn of the restart, and serves its copies for as long as it may.
        networks.get(2).partition();
        long stoppedAt = System.nanoTime();
        server.close();
        server = serve(server.port());
        assertThat(server.ask("set ready 0 0 0\r\n")).isEqualTo("STORED\r\n");
        long restartedAt = System.nanoTime();
        Recorder.KEYS.forEach(key -> history.add(new Op(key, true, History.ABSENT, stoppedAt, restartedAt)));
        write(2);
        untilAllRead();

        for (Process jvm : jvms) {
            jvm.getOutputStream().close();
            assertThat(jvm.waitFor()).isZero();
        }
        for (String name : List.of("x", "y", "z")) {
            Files.readAllLines(folder.resolve(name)).forEach(line -> history.add(Op.parse(line)));
        }
        assertThat(History.violation(history)).isEmpty();
        long hits = history.stream()
                .filter(op -> !op.writes() && !op.value().equals(History.ABSENT))
                .count();
        long fetched =
                networks.stream().mapToLong(network -> network.values.get()).sum();
        assertThat(hits - fetched).as("hits in near caches").isGreaterThan(100);
    }

    /** Each key has one writer, which counts up, so a read is stale if it is below what anyone has known before it. */
    @Test
    void readersAtFullSpeedNeverGoBackWhileTheServerForgetsKeys() {
        int keys = 200;
        server = serve(0, "-o", "tracking_memory=32k");
        List<Store> stores = Stream.generate(
                        () -> own(fleet(server.address()).connect()).open("c", null, 1 << 20))
                .limit(3)
                .toList();
        AtomicIntegerArray known = new AtomicIntegerArray(keys);
        AtomicInteger writing = new AtomicInteger(2);
        IntStream.range(0, keys).forEach(key -> stores.get(0).put(key(key), item("0")));
        inParallel(5, thread -> {
            Random random = new Random(thread);
            Store store = stores.get(thread % 3);
            if (thread < 2) {
                try {
                    for (int count = 1; count <= Integer.getInteger("near.writes", 1500); count++) {
                        int key = 2 * random.nextInt(2) + thread;
                        store.put(key(key), item("" + count));
                        known.accumulateAndGet(key, count, Math::max);
                    }
                } finally {
                    writing.decrementAndGet();
                }
            }
            while (writing.get() > 0) {
                int key = random.nextInt(random.nextInt(50) == 0 ? keys : 4);
                int least = known.get(key);
                int read = Integer.parseInt(get(store, key));
                assertThat(read).isGreaterThanOrEqualTo(least);
                known.accumulateAndGet(key, read, Math::max);
            }
        });
    }

    @Test
    void theCheckFindsAClientThatAcknowledgesARecallAndKeepsTheCopy() throws Exception {
        Network network = own(new Network(server.port()));
        networks.add(network);
        Recorder recorder =
                new Recorder("x", own(fleet(network.address()).connect()).open("c", null, 1 << 20));
        try {
            untilAllRead();
            network.onSession = lines -> lines.replace("DROP c:", "DROP d:");
            write(10);
        } finally {
            history.addAll(recorder.stop());
        }
        assertThat(History.violation(history)).isPresent();
    }

    @Test
    void theCheckTellsOverlapFromStaleness() {
        assertThat(violates("k W 1 0 1", "k W 2 2 9", "k R 2 3 5", "k R 1 4 6")).isFalse();
        assertThat(violates("k W 1 0 1", "k W 2 2 9", "k R 2 3 4", "k R 1 5 6")).isTrue();
        assertThat(violates("k W 1 0 1", "k W - 2 3", "k R 1 4 5")).isTrue();
        assertThat(violates("k W 1 0 1", "k R - 4 5")).isTrue();
        assertThat(violates("k W 1 0 1", "k W - 2 " + History.UNKNOWN, "k R 1 3 4", "k R - 5 6"))
                .isFalse();
        assertThat(violates("k W 1 0 1", "k W - 2 " + History.UNKNOWN, "k R - 3 4", "k R 1 5 6"))
                .isTrue();
        assertThat(violates("k R 1 0 1", "k W 1 2 " + History.UNKNOWN)).isTrue();
    }

    private static boolean violates(String... ops) {
        return History.violation(Stream.of(ops).map(Op::parse).toList()).isPresent();
    }

    /** With several threads, so that a session and the writers are on different ones. */
    private Backend serve(int port, String... options) {
        String[] all = Stream.concat(Stream.of("-l", "127.0.0.1", "-p", "" + port, "-t", "3"), Stream.of(options))
                .toArray(String[]::new);
        FlagstoneServer started = FlagstoneServer.start(all);
        return own(new Backend(started.port(), started::close));
    }

    private Process start(String name, Path folder) throws IOException {
        Network network = own(new Network(server.port()));
        networks.add(network);
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx128m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Recorder.class.getName(),
                        name,
                        network.address(),
                        folder.resolve(name).toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(name + ".log").toFile())
                .start();
        own(() -> jvm.destroyForcibly().waitFor());
        return jvm;
    }

    private static void signal(String kill, String signal, Process jvm) throws Exception {
        assertThat(new ProcessBuilder(kill, signal, "" + jvm.pid()).start().waitFor())
                .isZero();
    }

    private static String delayed(String bytes) {
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(20_000_000));
        return bytes;
    }

    /** Ends all faults, and writes until each client has fetched values again, and has had time to keep some. */
    private void untilAllRead() {
        networks.forEach(Network::heal);
        for (Network network : networks) {
            long before = network.values.get();
            await(() -> {
                write(1);
                return network.values.get() > before + 20;
            });
        }
    }

    private void outlastALease() {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(1200);
        while (System.nanoTime() - end < 0) {
            write(1);
        }
    }

    private void write(int rounds) {
        for (int round = 0; round < rounds; round++) {
            for (String key : Recorder.KEYS) {
                String value = "p" + history.size();
                long start = System.nanoTime();
                // Without a marker before it, an item counts as cleared.
                String reply = server.ask("mg ~~47DEQpj8:c: N0\r\nms c:" + key + " " + value.length() + "\r\n" + value);
                assertThat(reply).endsWith("\r\nHD\r\n");
                history.add(new Op(key, true, value, start, System.nanoTime()));
            }
            LockSupport.parkNanos(10_000_000);
        }
    }
}
