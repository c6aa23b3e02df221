package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** An update that keeps a deadline never moves it later, however long the write is on its way. */
class KeptDeadlineTest extends Rig {
    private static final List<Consumer<Store>> UPDATES = List.of(
            store -> store.put(key("k"), keeping(60_000)),
            store -> store.put(key("k"), keeping(Item.FOREVER)),
            store -> store.lock(key("k"), null).close(),
            store -> {
                try (Lease lease = store.lock(key("k"), null)) {
                    lease.put(keeping(60_000));
                }
            });

    private final ManualClock clock = new ManualClock();

    private static Item keeping(long ttlIfNew) {
        Item item = item("new");
        item.ttl(ttlIfNew, Item.KEEP_TTL);
        return item;
    }

    @Test
    void aBareItemKeepsItsMillisecond() {
        Backend server = own(Backend.flagstone(clock, 0));
        Link link = own(new Link(server));
        Store store = own(fleet(link.address()).wallClock(clock).connect()).open("c", "");
        store.put(key("k"), item("old", 5_000));
        server.ask("ms witness 0 U5000\r\n");
        link.onRequest = request -> {
            clock.advance(request.matches("(?s)m[gs] k .*") ? 30 : 0);
            return request;
        };

        for (Consumer<Store> update : UPDATES) {
            update.accept(store);
            assertThat(server.ask("mg k f d")).isEqualTo(server.ask("mg witness f d"));
        }
    }

    @Test
    void onStockMemcachedABareItemKeepsItsSecond() {
        Backend server = own(Backend.memcached());
        Link link = own(new Link(server));
        Store store = own(fleet(link.address()).wallClock(clock).connect()).open("c", "");
        long expiry = System.currentTimeMillis() / 1000 + 3600;
        server.ask("ms k 0 T%1$d\r\n\r\nms witness 0 T%1$d\r\n".formatted(expiry));
        link.onRequest = request -> {
            if (request.matches("(?s).*ms k [0-9]+ c T.*")) {
                String before = server.ask("mg witness t");
                await(() -> !server.ask("mg witness t").equals(before));
            }
            return request;
        };

        UPDATES.forEach(update -> update.accept(store));

        long[] left = Pattern.compile("HD f0 t([0-9]+)")
                .matcher(server.ask("mg witness f t\r\nmg k f t"))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .toArray();
        assertThat(left[1]).isBetween(left[0] - 1, left[0]);
    }

    @Test
    void aServerThatKnowsOnlyTimesToLiveIsSentThose() {
        Link link = own(new Link(own(Backend.flagstone(clock, 0))));
        link.onReply = reply -> reply.replace(" deadlines", "");
        Store store = own(fleet(link.address()).wallClock(clock).connect()).open("c", "");
        store.put(key("k"), item("old", 100));

        UPDATES.forEach(update -> update.accept(store));

        assertThat(link.requests).doesNotContain(" a ", " A");
        clock.advance(99);
        assertThat(get(store, "k")).isEqualTo("new");
        clock.advance(1);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void anEternalPutOverALockedEntryDoesNotMakeThatEternal() {
        String server = own(Backend.flagstone(clock, 0)).address();
        Store holder = open(fleet(server).wallClock(clock));
        Store store = open(fleet(server).wallClock(clock));
        store.put(key("short"), item("old", 100));
        store.put(key("long"), item("old", 60_000));
        for (String name : List.of("short", "long", "absent")) {
            own(holder.lock(key(name), null));
            store.put(key(name), keeping(Item.FOREVER));
        }

        clock.advance(100);
        assertThat(get(store, "short")).isNull();
        clock.advance(59_899);
        assertThat(get(store, "long")).isEqualTo("new");
        clock.advance(1);
        assertThat(get(store, "long")).isNull();
        assertThat(get(store, "absent")).isEqualTo("new");
    }

    @Test
    void norDoesALockThatComesBeforeThePutHasItsDeadline() {
        Backend server = own(Backend.flagstone(clock, 0));
        Link link = own(new Link(server));
        Store store = open(fleet(link.address()).wallClock(clock));
        Store other = open(fleet(server.address()).wallClock(clock));
        store.put(key("k"), item("old", 100));
        AtomicBoolean due = new AtomicBoolean(true);
        link.onRequest = request -> {
            if (request.contains(" U100 ") && due.getAndSet(false)) {
                other.lock(key("k"), null).close();
            }
            return request;
        };

        store.put(key("k"), keeping(Item.FOREVER));

        clock.advance(99);
        assertThat(get(store, "k")).isEqualTo("new");
        clock.advance(1);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void onStockMemcachedATouchLeavesANewerValueItsOwnDeadline() {
        Link link = own(new Link(own(Backend.memcached())));
        Store store = open(fleet(link.address()));
        Item old = item("old");
        store.put(key("k"), old);
        link.onRequest = request -> request.replaceFirst("mg c:k .*T3599 ", "ms c:k 3 T600 q\r\nnew\r\n$0");

        assertThat(store.touch(key("k"), old.version(), 3_600_500)).isEqualTo(Outcome.EXISTS);

        Item read = new Item();
        assertThat(store.get(key("k"), read)).isTrue();
        assertThat(read.ttl()).isBetween(500_000L, 600_000L);
    }

    @Test
    void onStockMemcachedAnEternalPutOverAnEntryInItsLastSecondDoesNotMakeThatEternal() {
        Store store = open(fleet(own(Backend.memcached()).address()).wallClock(clock));
        store.put(key("k"), item("old", 900));

        store.put(key("k"), keeping(Item.FOREVER));

        clock.advance(900);
        assertThat(get(store, "k")).isNull();
    }
}
