package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bulk calls that outgrow the sockets' buffers, on links that are slow or stall. */
class BulkTest extends Rig {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final int VALUE_SIZE = 200_000;

    /** Passes on so many bytes a second. */
    private static UnaryOperator<String> throttled(long rate) {
        return bytes -> {
            LockSupport.parkNanos(bytes.length() * 1_000_000_000L / rate);
            return bytes;
        };
    }

    private static List<Item> items(int count, int size) {
        return Stream.generate(() -> Item.of(new byte[size])).limit(count).toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stalledServersCostOneTimeoutAndAHealthyOneNothing(boolean whileConnecting) {
        List<Link> links = Stream.generate(() -> own(new Link(own(Backend.flagstone()))))
                .limit(5)
                .toList();
        Fleet fleet = own(Fleet.of(links.stream().map(Link::address).toList())
                .timeout(TIMEOUT)
                .onOutage(OnOutage.BYPASS)
                .connect());
        RemoteStore store = (RemoteStore) fleet.open("c", null);
        Link healthy = links.get(4);
        List<Key> keys = IntStream.range(0, 400).mapToObj(i -> key(i)).toList();
        List<Key> its = keys.stream()
                .filter(key -> store.slot(key).node == fleet.nodes.get(4))
                .toList();
        eventually(
                () -> fleet.nodes.forEach(node -> node.call(new Call(key("k").toByteArray(), null).read(null, true))));
        store.putAll(its, items(its.size(), VALUE_SIZE));
        int connections = healthy.accepted.get();
        healthy.onReply = throttled(5_000_000);
        links.subList(0, 4).forEach(Link::stall);
        if (whileConnecting) {
            links.forEach(Link::hangUp);
            connections++;
        }

        long began = System.nanoTime();
        boolean[] found = store.getAll(keys, items(keys.size(), 0));

        assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(TIMEOUT.multipliedBy(3));
        assertThat(IntStream.range(0, keys.size()).filter(i -> found[i])).hasSameSizeAs(its);
        assertThat(store.peek(its.get(0), null)).isTrue();
        assertThat(healthy.accepted).hasValue(connections);
    }

    @Test
    void aHealthyServerGetsAllOfALargeBatchWhileTheCallerStillWaitsForAnother() {
        Link stalled = own(new Link(own(Backend.flagstone())));
        Backend healthy = own(Backend.flagstone());
        AtomicBoolean keepersPaused = new AtomicBoolean();
        CompletableFuture<Object> over = new CompletableFuture<>();
        Fleet fleet = own(fleet(stalled.address(), healthy.address())
                .lease(LONG.multipliedBy(100))
                .wallClock(() -> {
                    // A keeper's next call would push the batch along.
                    if (keepersPaused.get() && Thread.currentThread().getName().startsWith("flagstone-keeper")) {
                        over.join();
                    }
                    return Instant.now();
                })
                .connect());
        own(() -> over.complete(null));
        keepersPaused.set(true);
        stalled.stall();
        List<Batch> batches = fleet.nodes.stream().map(Batch::new).toList();
        Item value = Item.of(new byte[VALUE_SIZE]);
        batches.get(0).add(new Call(key("k").toByteArray(), null).read(null, true));
        IntStream.range(0, 200).forEach(i -> batches.get(1).add(new Call(key(i).toByteArray(), null).swap(0, value)));

        CompletableFuture<?> exchange = CompletableFuture.runAsync(() -> Batch.exchange(
                batches, System.nanoTime() + LONG.multipliedBy(100).toNanos()));

        await(() -> healthy.ask("mg 199").startsWith("HD"));
        assertThat(exchange).isNotDone();
    }

    @Test
    void aBatchMayTakeLongerThanTheTimeoutWhileItsBytesKeepMoving() {
        Link link = own(new Link(own(Backend.flagstone())));
        Store store = open(fleet(link.address()).timeout(TIMEOUT));
        List<Key> keys = IntStream.range(0, 15).mapToObj(i -> key(i)).toList();
        eventually(() -> store.peek(keys.get(0), null));
        link.onRequest = throttled(1_200_000);
        link.onReply = throttled(1_200_000);

        assertThat(store.putAll(keys, items(15, VALUE_SIZE))).containsOnly(Outcome.CREATED);
        assertThat(store.getAll(keys, items(15, 0))).containsOnly(true);
    }

    @Test
    void aServerThatOnlyTricklesTimesOut() {
        Link link = own(new Link(own(Backend.flagstone())));
        Store store = open(fleet(link.address()).timeout(SHORT));
        List<Key> keys = IntStream.range(0, 1_000).mapToObj(i -> key(i)).toList();
        eventually(() -> store.putAll(keys, items(1_000, 2_000)));
        link.onReply = throttled(200_000);

        assertThatExceptionOfType(ServerException.class)
                .isThrownBy(() -> store.getAll(keys, items(1_000, 0)))
                .withMessageContaining("in time");
    }
}
