package dev.flagstone.server;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Starts servers on a test's clock and connects to them. After the test it closes all, and fails if one logged an error. */
final class Servers implements AfterEachCallback {
    final TestClock clock = new TestClock();

    final ErrorLog log = new ErrorLog();
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    FlagstoneServer start(String options) {
        return own(FlagstoneServer.start(Options.parse(("-p 0 " + options).split(" ", 0)), clock));
    }

    Client connect(FlagstoneServer server) throws IOException {
        return own(new Client(server.port()));
    }

    Client startAndConnect(String options) throws IOException {
        return connect(start(options));
    }

    <T extends AutoCloseable> T own(T resource) {
        open.push(resource);
        return resource;
    }

    /** Waits for what another thread or process is about to do. */
    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!condition.call()) {
            if (System.nanoTime() > deadline) {
                throw new AssertionError("Waited in vain for " + what);
            }
            Thread.sleep(5);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
        log.close();
        log.assertEmpty();
    }
}
