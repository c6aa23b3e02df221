package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.text;
import static dev.flagstone.engine.Fixtures.untilParked;
import static dev.flagstone.engine.Store.ANY_VERSION;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseTest extends Rig {
    private Backend start(String kind) {
        return own(kind.equals("memcached") ? Backend.memcached() : Backend.flagstone());
    }

    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    void twoJvmsOfFourThreadsLoseNoUpdate(String kind) throws IOException {
        Backend server = start(kind);
        Store store = open(fleet(server.address()));
        OtherJvm other = own(new OtherJvm("count", server.address(), LONG));
        assertThat(other.readLine()).isEqualTo("ready");

        other.proceed();
        OtherJvm.count(store);

        assertThat(other.readLine()).isEqualTo("done");
        assertThat(get(store, "n")).isEqualTo("8000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    void aHolderThatIsKilledFreesItsKeysAndLeavesTheirValues(String kind) throws IOException {
        Backend server = start(kind);
        Store store = open(fleet(server.address()));
        store.put(key("present"), item("before"));
        store.put(key("tried"), item("before"));
        OtherJvm holder = own(new OtherJvm("hold", server.address(), SHORT));
        assertThat(holder.readLine()).isEqualTo("ready");
        assertThat(store.tryLock(key("tried"), null)).isNull();

        holder.kill();

        Item seen = new Item();
        try (Lease lease = store.lock(key("present"), seen)) {
            assertThat(lease.found()).isTrue();
            assertThat(text(seen)).isEqualTo("before");
        }
        assertThat(store.put(key("absent"), item("v"), Mode.ADD, ANY_VERSION, null))
                .isEqualTo(Outcome.CREATED);
        await(() -> store.tryLock(key("tried"), null) != null);
    }

    @Test
    void aLockIsRenewedForAsLongAsItIsHeld() {
        Backend server = start("flagstone");
        Link link = own(new Link(server));
        Store store = open(fleet(link.address()).lease(SHORT.multipliedBy(2)));
        Store other = open(fleet(server.address()));
        CompletableFuture<Outcome> add;
        try (Lease lease = store.lock(key("k"), null)) {
            add = CompletableFuture.supplyAsync(() -> other.put(key("k"), item("added"), Mode.ADD, ANY_VERSION, null));
            await(() -> link.requests.toString().split("ms c:k ", -1).length > 10);
            assertThat(add).isNotDone();
            lease.put(item("loaded"));
        }
        assertThat(add.join()).isEqualTo(Outcome.EXISTS);
        assertThat(get(other, "k")).isEqualTo("loaded");
    }

    @Test
    void aThousandLocksAreRenewedInAFewRoundTripsAlsoAfterATouch() {
        Backend server = start("flagstone");
        Link link = own(new Link(server));
        Store store = open(fleet(link.address()).lease(SHORT.multipliedBy(5)));
        Store other = open(fleet(server.address()));
        IntStream.range(0, 100).forEach(i -> other.put(key(i), item("old")));
        List<Lease> leases = IntStream.range(0, 1_000)
                .mapToObj(i -> own(store.lock(key(i), null)))
                .toList();
        IntStream.range(0, 100).forEach(i -> other.touch(key(i), ANY_VERSION, 600_000));
        other.delete(key(999));
        AtomicInteger sends = new AtomicInteger();
        link.onRequest = request -> {
            sends.incrementAndGet();
            return request;
        };

        for (int round = 0; round < 3; round++) {
            String[] before = versions(server);
            await(() -> {
                String[] now = versions(server);
                return IntStream.range(0, 999).noneMatch(i -> now[i].equals(before[i]));
            });
        }

        assertThat(sends).hasValueLessThan(200);
        leases.forEach(lease -> lease.put(item("new")));
        assertThat(IntStream.range(0, 1_000).filter(i -> "new".equals(get(other, i))))
                .hasSize(999);
    }

    private static String[] versions(Backend server) {
        return server.ask(IntStream.range(0, 999)
                        .mapToObj(i -> "mg c:" + i + " c")
                        .collect(joining("\r\n")))
                .split("\r\n", -1);
    }

    @Test
    void aHolderWhoseLockWasTakenOverCannotCommit() {
        Backend server = start("flagstone");
        Link link = own(new Link(server));
        Store store = open(fleet(link.address()).lease(SHORT));
        Store other = open(fleet(server.address()));
        store.put(key("k"), item("0"));

        try (Lease outlived = store.lock(key("k"), null)) {
            link.stall();
            try (Lease lease = other.lock(key("k"), null)) {
                lease.put(item("successor"));
            }
            link.heal();
            link.hangUp();
            eventually(() -> get(store, "k"));

            assertThatExceptionOfType(ServerException.class)
                    .isThrownBy(() -> outlived.put(item("outlived")))
                    .withMessageContaining("taken over");
        }
        assertThat(get(other, "k")).isEqualTo("successor");
    }

    @Test
    void aDeadlockInThisJvmThrowsAtOnce() {
        Store store = open(fleet(start("flagstone").address()));
        CompletableFuture<Boolean> second;
        try (Lease a = store.lock(key("a"), null)) {
            second = untilParked(() -> {
                try (Lease b = store.lock(key("b"), null);
                        Lease then = store.lock(key("a"), null)) {
                    return !b.found() && then.found();
                }
            });
            assertThatIllegalStateException()
                    .isThrownBy(() -> store.lock(key("b"), null))
                    .withMessageStartingWith("Deadlock");
            a.put(item("v"));
        }
        assertThat(second.join()).isTrue();
    }

    @Test
    void aHolderDoesNotWaitForEverForAKeyThatAnotherJvmHolds() {
        Backend server = start("flagstone");
        Store store = open(fleet(server.address()).lease(Duration.ofMillis(200)));
        Store other = open(fleet(server.address()));
        own(untilParked(() -> other.lock(key("b"), null)).join());
        own(store.lock(key("a"), null));

        assertThatIllegalStateException()
                .isThrownBy(() -> store.lock(key("b"), null))
                .withMessageStartingWith("Likely deadlock");
    }
}
