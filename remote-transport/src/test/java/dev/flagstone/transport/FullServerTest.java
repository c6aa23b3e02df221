package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.server.FlagstoneServer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that may not evict, and has no room even for the transport's own items. */
class FullServerTest extends Rig {
    private int fillers;

    private Backend start(String kind) {
        if (kind.equals("memcached")) {
            return own(Backend.memcached("-M", "-m", "2"));
        }
        FlagstoneServer server = FlagstoneServer.start("-l", "127.0.0.1", "-p", "0", "-t", "1", "-M", "-m", "4");
        return own(new Backend(server.port(), server::close));
    }

    private void fill(Backend server) {
        String replies;
        do {
            replies = server.ask(IntStream.range(0, 2_000)
                    .mapToObj(i -> "set f" + fillers++ + " 0 0 " + i % 40 + "\r\n" + "x".repeat(i % 40))
                    .collect(joining("\r\n")));
        } while (replies.contains("STORED"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    void itStaysInUseAndClaimedSoThatEntriesCanBeReadAndRemoved(String kind) {
        Backend server = start(kind);
        Link link = own(new Link(server));
        Store store = open(fleet(link.address()).lease(SHORT.multipliedBy(3)));
        store.put(key("k"), item("v"));
        // Whatever the keeper frees is taken at once.
        link.onRequest = request -> {
            if (request.contains("~~")) {
                fill(server);
            }
            return request;
        };

        link.requests.setLength(0);
        await(() -> link.requests.toString().split("mg ~~history", -1).length > 7);
        link.heal();

        assertThat(server.ask("mg ~~claim:")).isEqualTo("HD\r\n");
        assertThat(get(store, "k")).isEqualTo("v");
        assertThat(store.delete(key("k"))).isEqualTo(Outcome.DELETED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    void aJvmThatComesWhenTheClaimHasLapsedCanRemoveEntries(String kind) {
        Backend server = start(kind);
        try (Fleet earlier = fleet(server.address()).connect()) {
            earlier.open("c", null).put(key("k"), item("v"));
        }
        server.ask("delete ~~claim:");
        fill(server);

        Store store = open(fleet(server.address()));
        Store ofNewNamespace = open(fleet(server.address()).namespace("new"));

        assertThat(ofNewNamespace.put(key("k"), item("v"))).isEqualTo(Outcome.FULL);
        assertThat(get(store, "k")).isEqualTo("v");
        assertThat(store.delete(key("k"))).isEqualTo(Outcome.DELETED);
    }
}
