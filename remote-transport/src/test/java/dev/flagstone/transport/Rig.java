package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;

import dev.flagstone.engine.Store;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** Closes what a test has started. */
abstract class Rig {
    /** For a test that waits for a timeout or a lease to pass. */
    static final Duration SHORT = Duration.ofMillis(600);

    /** For one that must not. */
    static final Duration LONG = Duration.ofSeconds(20);

    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    static Fleet.Builder fleet(String... servers) {
        return Fleet.of(List.of(servers)).timeout(LONG);
    }

    Store open(Fleet.Builder fleet) {
        return own(fleet.connect()).open("c", null);
    }

    /** Waits until a call no longer fails. */
    static void eventually(Runnable call) {
        await(() -> {
            try {
                call.run();
                return true;
            } catch (ServerException notYet) {
                return false;
            }
        });
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!owned.isEmpty()) {
            owned.pop().close();
        }
    }
}
