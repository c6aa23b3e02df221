package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;

import dev.flagstone.engine.Fixtures;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Store;
import dev.flagstone.transport.History.Op;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** A client with a near cache that notes all its calls. Each key has a reader, which goes on while others are stuck. */
final class Recorder {
    static final List<String> KEYS = List.of("a", "b", "c");

    private final Queue<Op> ops = new ConcurrentLinkedQueue<>();
    private final List<Thread> threads = new ArrayList<>();
    private final String name;
    private final Store store;
    private final Random random;
    private volatile boolean stopped;
    private int writes;

    Recorder(String name, Store store) {
        this.name = name;
        this.store = store;
        this.random = new Random(name.hashCode());
        KEYS.forEach(key -> repeat(500_000, () -> read(key)));
        repeat(15_000_000, this::write);
    }

    private void repeat(long pause, Runnable call) {
        Thread thread = new Thread(() -> {
            while (!stopped) {
                call.run();
                LockSupport.parkNanos(pause);
            }
        });
        threads.add(thread);
        thread.start();
    }

    private void read(String key) {
        Item item = new Item();
        long start = System.nanoTime();
        try {
            String value = store.get(key(key), item) ? Fixtures.text(item) : History.ABSENT;
            ops.add(new Op(key, false, value, start, System.nanoTime()));
        } catch (ServerException e) {
            // A read that fails says nothing.
        }
    }

    private void write() {
        String key = KEYS.get(random.nextInt(KEYS.size()));
        int kind = random.nextInt(40);
        String value = kind < 4 ? History.ABSENT : name + ++writes;
        long start = System.nanoTime();
        long end = History.UNKNOWN;
        try {
            if (kind == 0) {
                store.clear();
            } else if (kind < 4) {
                store.delete(key(key));
            } else if (kind < 8) {
                lockAndRelease(key);
                return;
            } else {
                store.put(key(key), item(value));
            }
            end = System.nanoTime();
        } catch (ServerException e) {
            // It was applied once or not at all.
        }
        for (String written : kind == 0 ? KEYS : List.of(key)) {
            ops.add(new Op(written, true, value, start, end));
        }
    }

    /** It rewrites the item twice, and must change nothing. A lock that a fault has left is not waited for. */
    private void lockAndRelease(String key) {
        Lease lease = store.tryLock(key(key), null);
        if (lease != null) {
            lease.close();
        }
    }

    List<Op> stop() throws InterruptedException {
        stopped = true;
        for (Thread thread : threads) {
            thread.join();
        }
        return List.copyOf(ops);
    }

    /** Takes a name, a server and a file. Runs until its input ends, and then writes its history to the file. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (Fleet fleet = Fleet.of(List.of(arguments[1])).connect()) {
            Recorder recorder = new Recorder(arguments[0], fleet.open("c", null, 1 << 20));
            System.in.readAllBytes();
            Files.write(
                    Path.of(arguments[2]),
                    recorder.stop().stream().map(Op::toString).toList());
        }
    }
}
