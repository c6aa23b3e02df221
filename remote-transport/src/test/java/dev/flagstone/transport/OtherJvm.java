package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.text;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** A client in a process of its own. It prints a line when it is ready, and goes on when it reads one. */
final class OtherJvm implements AutoCloseable {
    private final Process process;

    OtherJvm(String task, String server, Duration lease) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        process = new ProcessBuilder(
                        java, "-Xmx64m", "-cp", classPath, getClass().getName(), task, server, "" + lease)
                .redirectErrorStream(true)
                .start();
    }

    String readLine() throws IOException {
        return process.inputReader().readLine();
    }

    void proceed() throws IOException {
        process.getOutputStream().close();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    /** Adds 1,000 on each of four threads. */
    static void count(Store store) {
        inParallel(4, thread -> {
            for (int i = 0; i < 1_000; i++) {
                Item seen = new Item();
                try (Lease lease = store.lock(key("n"), seen)) {
                    lease.put(item("" + (lease.found() ? Integer.parseInt(text(seen)) + 1 : 1)));
                }
            }
        });
    }

    public static void main(String[] arguments) throws IOException {
        try (Fleet fleet =
                Rig.fleet(arguments[1]).lease(Duration.parse(arguments[2])).connect()) {
            Store store = fleet.open("c", null);
            if (arguments[0].equals("hold")) {
                store.lock(key("present"), null);
                store.lock(key("tried"), null);
                store.lock(key("absent"), null);
            }
            System.out.println("ready");
            System.in.readAllBytes();
            count(store);
            System.out.println("done");
        }
    }
}
