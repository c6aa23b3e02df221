package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Store;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutageTest extends Rig {
    private final Backend server = own(Backend.flagstone());
    private final Link link = own(new Link(server));

    private void cut() {
        link.onRequest = request -> Link.HANG_UP;
        link.hangUp();
    }

    @Test
    void aServerThatIsNotThereAtFirstIsNamedAndLaterUsed() {
        int port = Backend.freePort();
        Store store = open(fleet("127.0.0.1:" + port));
        assertThatExceptionOfType(ServerException.class)
                .isThrownBy(() -> get(store, "k"))
                .withMessage("Server 127.0.0.1:" + port + " is down. Connection refused.")
                .extracting(ServerException::server)
                .isEqualTo("127.0.0.1:" + port);

        own(Backend.flagstone(InstantSource.system(), port));

        eventually(() -> store.put(key("k"), item("v")));
        assertThat(get(store, "k")).isEqualTo("v");
    }

    @Test
    void callsForOtherServersNeverWaitForOneThatStalls() {
        Fleet fleet = own(fleet(
                        link.address(),
                        own(Backend.flagstone()).address(),
                        own(Backend.flagstone()).address())
                .timeout(LONG.multipliedBy(100))
                .connect());
        RemoteStore store = (RemoteStore) fleet.open("c", null);
        List<Key> keys = IntStream.range(0, 300).mapToObj(i -> key(i)).toList();
        List<Key> healthy = keys.stream()
                .filter(key -> store.slot(key).node != fleet.nodes.get(0))
                .toList();
        link.stall();
        CompletableFuture<?> bulk = CompletableFuture.runAsync(() ->
                store.putAll(keys, Stream.generate(() -> item("v")).limit(300).toList()));

        await(() -> healthy.stream().allMatch(key -> store.peek(key, null)));

        assertThat(healthy).hasSizeBetween(150, 250);
        assertThat(bulk).isNotDone();
    }

    @Test
    void aBulkCallThatTimesOutOnOneServerKeepsWhatTheOthersSent() {
        Link other = own(new Link(own(Backend.flagstone())));
        Fleet fleet = own(fleet(link.address(), other.address())
                .timeout(SHORT)
                .onOutage(OnOutage.BYPASS)
                .connect());
        RemoteStore store = (RemoteStore) fleet.open("c", null);
        List<Key> keys = IntStream.range(0, 100).mapToObj(i -> key(i)).toList();
        List<Item> items = Stream.generate(() -> item("v")).limit(100).toList();
        await(() -> keys.stream().allMatch(key -> store.put(key, item("v")).applied() && store.peek(key, null)));
        link.stall();

        boolean[] found = store.getAll(keys, items);

        assertThat(IntStream.range(0, 100))
                .allMatch(i -> found[i] == (store.slot(keys.get(i)).node == fleet.nodes.get(1)));
    }

    @Test
    void bypassedWritesAreDeletedBeforeTheServerIsReadAgain() {
        Store store = open(fleet(link.address()).onOutage(OnOutage.BYPASS));
        Stream.of("put", "deleted", "leased", "locked before", "untouched")
                .forEach(name -> store.put(key(name), item("old")));
        try (Lease before = store.lock(key("locked before"), null)) {
            cut();
            before.put(item("new"));
        }
        assertThat(get(store, "untouched")).isNull();
        assertThat(store.scan().next(new Key(), new Item())).isFalse();
        store.put(key("put"), item("new"));
        store.delete(key("deleted"));
        try (Lease lease = store.lock(key("leased"), null)) {
            assertThat(lease.found()).isFalse();
            lease.put(item("new"));
        }

        link.heal();
        await(() -> {
            Stream.of("put", "deleted", "leased", "locked before")
                    .forEach(name -> assertThat(get(store, name)).isNull());
            return get(store, "untouched") != null;
        });
        assertThat(server.ask("get c:put c:deleted c:leased")).isEqualTo("END\r\n");
    }

    @Test
    void aBypassedClearIsMadeUpFor() {
        Fleet fleet = own(fleet(link.address()).onOutage(OnOutage.BYPASS).connect());
        Store store = fleet.open("c", null);
        Store other = fleet.open("other", null);
        store.put(key("k"), item("old"));
        other.put(key("k"), item("old"));
        cut();

        store.clear();

        link.heal();
        await(() -> get(other, "k") != null);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void tooManyBypassedWritesClearTheCacheOrFailWhereItCannotBeCleared() {
        Fleet fleet = own(fleet(link.address()).onOutage(OnOutage.BYPASS).connect());
        Store store = fleet.open("c", null);
        Store bare = fleet.open("bare", "");
        store.put(key("last"), item("old"));
        bare.put(key("witness"), item("old"));
        cut();

        store.deleteAll(
                IntStream.range(0, Backlog.MAX_KEYS).mapToObj(i -> key(i)).toList());
        store.put(key("last"), item("new"));
        assertThatExceptionOfType(ServerException.class)
                .isThrownBy(() -> bare.delete(key("k")))
                .withMessageContaining("has missed 100000 writes");

        link.heal();
        await(() -> get(bare, "witness") != null);
        assertThat(get(store, "last")).isNull();
    }

    @Test
    void aServerWithoutCasOrMetaCommandsIsRefusedWithTheCause() {
        link.onReply = reply -> "ERROR\r\n".repeat(3);
        assertThatExceptionOfType(ServerException.class)
                .isThrownBy(() -> get(open(fleet(link.address())), "k"))
                .withMessageContaining("refuses the meta commands");

        Store store = open(fleet(own(Backend.memcached("-C")).address()));
        assertThatExceptionOfType(ServerException.class)
                .isThrownBy(() -> get(store, "k"))
                .withMessageContaining("without -C");
    }
}
