package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Store;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A server that sits on a write which has timed out, and answers on other connections meanwhile. */
class LateWriteTest extends Rig {
    private final Backend server = own(Backend.flagstone());
    private final Link link = own(new Link(server));
    private final CompletableFuture<Object> resumed = new CompletableFuture<>();

    private Store afterATimedOutWrite(Duration lease) {
        Store store = open(fleet(link.address()).timeout(SHORT).lease(lease));
        eventually(() -> store.put(key("k"), item("first")));
        own(() -> resumed.complete(null));
        link.onRequest = request ->
                request.contains("late") ? resumed.thenApply(x -> request).join() : request;
        assertThatExceptionOfType(ServerException.class)
                .isThrownBy(() -> store.put(key("k"), item("late")))
                .withMessageContaining("may or may not");
        return store;
    }

    @Test
    void aWriteThatTimedOutDoesNotLandOnANewerOne() {
        Store store = afterATimedOutWrite(LONG.multipliedBy(10));
        int connections = link.accepted.get();

        eventually(() -> {
            if (link.accepted.get() > connections + 1) {
                resumed.complete(null);
            }
            store.put(key("k"), item("newer"));
        });
        resumed.complete(null);

        await(() -> link.openConnections() == 1);
        eventually(() -> assertThat(get(store, "k")).isEqualTo("newer"));
    }

    @Test
    void aConnectionThatNeverEndsKeepsTheServerOutOfUseForOneLease() {
        Store store = afterATimedOutWrite(SHORT.multipliedBy(2));

        eventually(() -> assertThat(get(store, "k")).isEqualTo("first"));
    }
}
