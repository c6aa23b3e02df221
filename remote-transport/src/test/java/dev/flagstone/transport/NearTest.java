package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Store.ANY_VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NearTest extends Rig {
    private final ManualClock clock = new ManualClock();
    private final Backend server = own(Backend.flagstone(clock, 0));
    private final Network network = own(new Network(server.port()));
    private final Fleet fleet = own(fleet(network.address()).wallClock(clock).connect());
    private final Store near = own(fleet.open("c", null, 1 << 20));
    private final Store other = open(fleet(server.address()).wallClock(clock));

    /** Reads until the value comes without a word from the server. */
    private void keep(Store store, String key, String value) {
        await(() -> {
            long before = network.values.get();
            assertThat(get(store, key)).isEqualTo(value);
            return network.values.get() == before;
        });
    }

    private void keep(String value) {
        other.put(key("k"), item(value));
        keep(near, "k", value);
    }

    @Test
    void everyKindOfWriteHasEmptiedTheNearCacheWhenItReturns() {
        List<Consumer<Store>> removals = List.of(
                store -> store.delete(key("k")),
                store -> store.delete(key("k"), ANY_VERSION, new Item()),
                store -> store.deleteAll(List.of(key("k"))),
                store -> store.touch(key("k"), ANY_VERSION, 0),
                Store::clear,
                store -> server.ask("delete c:k"),
                store -> server.ask("flush_all"));
        for (Store writer : List.of(other, near)) {
            for (Consumer<Store> removal : removals) {
                keep("old");
                removal.accept(writer);
                assertThat(get(near, "k")).isNull();
            }
            keep("old");
            writer.put(key("k"), item("new"));
            assertThat(get(near, "k")).isEqualTo("new");
        }
        keep("old");
        server.ask("append c:k 0 0 2\r\ner");
        assertThat(get(near, "k")).isEqualTo("older");
    }

    @Test
    void keysOfEveryFormAreRecalled() {
        for (String key : List.of("", "a b", "~", "a%20b", "😀", "{t}x", "k".repeat(248))) {
            other.put(key(key), item("old"));
            keep(near, key, "old");
            other.put(key(key), item("new"));
            assertThat(get(near, key)).isEqualTo("new");
        }
        String hashed = "k".repeat(300);
        for (String value : List.of("old", "new")) {
            other.put(key(hashed), item(value));
            assertThat(get(near, hashed)).isEqualTo(value);
        }
    }

    @Test
    void aCopyExpiresWithItsItemAndByADelayedFlush() {
        Item item = item("v");
        item.ttl(500);
        other.put(key("k"), item);
        clock.advance(200);
        keep(near, "k", "v");
        clock.advance(300);
        assertThat(get(near, "k")).isNull();

        server.ask("flush_all 5");
        keep("v");
        clock.advance(5000);
        assertThat(get(near, "k")).isNull();
    }

    @Test
    void aRemovalThatFindsTheItemEvictedStillRemovesTheCopy() {
        keep("old");
        for (int i = 0; server.ask("lru_crawler mgdump hash").contains("mg c:k\r\n"); i++) {
            server.ask(("set filler" + i + " 0 0 1000000\r\n" + "x".repeat(1_000_000)));
        }
        assertThat(other.delete(key("k"), ANY_VERSION, new Item())).isEqualTo(Outcome.NOT_FOUND);
        assertThat(get(near, "k")).isNull();
    }

    @Test
    void aReadThatRacesWithItsOwnRecallFillsNothing() {
        keep("first");
        other.put(key("k"), item("old"));
        CompletableFuture<Void> read = new CompletableFuture<>();
        CompletableFuture<Void> written = new CompletableFuture<>();
        network.onReply = reply -> {
            if (reply.contains("old")) {
                assertThat(reply).contains(" H\r\nold");
                read.complete(null);
                written.join();
            }
            return reply;
        };
        CompletableFuture<String> slow = CompletableFuture.supplyAsync(() -> get(near, "k"));
        read.join();
        other.put(key("k"), item("new"));
        written.complete(null);

        assertThat(slow.join()).isEqualTo("old");
        assertThat(get(near, "k")).isEqualTo("new");
    }

    @Test
    void aReaderThatIsCutOffDelaysWritersOnceAndServesNothingPastItsLease() {
        List<Key> keys = IntStream.range(0, 30).mapToObj(i -> key("k" + i)).toList();
        for (int i = 0; i < keys.size(); i++) {
            other.put(keys.get(i), item("old"));
            keep(near, "k" + i, "old");
        }
        network.partition();
        long start = System.nanoTime();
        keys.forEach(key -> other.put(key, item("new")));
        // A lease for each write would make thirty seconds. RecallTest has the exact time.
        assertThat(System.nanoTime() - start).isLessThan(10_000_000_000L);

        Item item = new Item();
        CompletableFuture<Boolean> read = new CompletableFuture<>();
        Thread reader = new Thread(() -> read.complete(near.get(keys.get(0), item)));
        reader.start();
        await(() -> read.isDone() || List.of(reader.getStackTrace()).toString().contains("NearStore.fetch"));
        network.heal();
        assertThat(read.join()).isTrue();
        assertThat(item.toByteArray()).isEqualTo(item("new").toByteArray());
    }

    @Test
    void aBrokenSessionEmptiesTheNearCacheWhichThenFillsAgain() {
        keep("old");
        network.cutSessions();
        other.put(key("k"), item("new"));
        keep(near, "k", "new");
    }

    @Test
    void aBulkGetFillsAndIsServed() {
        List<Key> keys = List.of(key("a"), key("absent"), key("b"));
        List<Item> into = List.of(new Item(), new Item(), new Item());
        other.put(key("a"), item("1"));
        other.put(key("b"), item("2"));
        await(() -> {
            long before = network.values.get();
            assertThat(near.getAll(keys, into)).containsExactly(true, false, true);
            return network.values.get() == before;
        });
        other.putAll(keys, List.of(item("3"), item("4"), item("5")));
        assertThat(near.getAll(keys, into)).containsOnly(true);
        assertThat(into).extracting(item -> (char) item.array()[0]).containsExactly('3', '4', '5');
    }

    @Test
    void aWriteThatIsBypassedLeavesNoCopy() {
        Store bypassing =
                own(own(fleet(network.address()).onOutage(OnOutage.BYPASS).connect())
                        .open("c", null, 1 << 20));
        other.put(key("k"), item("old"));
        keep(bypassing, "k", "old");
        server.close();
        bypassing.put(key("k"), item("new"));
        assertThat(get(bypassing, "k")).isNull();
    }

    @Test
    void aFleetThatClosesGivesItsLeaseUp() {
        keep("old");
        CompletableFuture<Void> quit = new CompletableFuture<>();
        network.onSessionRequest = line -> {
            if (line.contains("quit\r\n")) {
                quit.complete(null);
            }
        };
        fleet.close();
        assertThat(quit).isDone();
        assertThatThrownBy(() -> get(near, "k")).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void stockMemcachedIsRefused() {
        Backend memcached = own(Backend.memcached());
        Fleet mixed = own(
                fleet(server.address(), memcached.address()).namespace("mixed").connect());
        assertThatThrownBy(() -> mixed.open("c", null, 1 << 20))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContainingAll("near-cache", memcached.address(), "Flagstone's server");
    }
}
