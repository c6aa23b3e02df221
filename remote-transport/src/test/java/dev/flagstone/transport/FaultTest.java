package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** A server that stalls, cuts replies short, answers late or answers nonsense. */
class FaultTest extends Rig {
    private final Backend server = own(Backend.flagstone());
    private final Link link = own(new Link(server));

    private ThrowableAssertAlternative<ServerException> assertFails(ThrowingCallable call) {
        return assertThatExceptionOfType(ServerException.class)
                .isThrownBy(call)
                .withMessageStartingWith("Server " + link.address());
    }

    @Test
    void aStalledServerFailsEveryCallerAndThenIsNotAskedUntilItAnswers() {
        Store store = open(fleet(link.address()).timeout(SHORT));
        eventually(() -> store.put(key("k"), item("v")));
        link.stall();

        inParallel(20, thread -> assertFails(() -> get(store, "k")).withMessageContaining("in time"));
        assertFails(() -> get(store, "unsent")).withMessageContaining("is down");
        assertThat(link.requests).doesNotContain("unsent");

        link.heal();
        eventually(() -> assertThat(get(store, "k")).isEqualTo("v"));
    }

    @Test
    void aLateReplyReachesNobody() {
        Store store = open(fleet(link.address()).timeout(SHORT));
        eventually(() -> store.put(key("a"), item("of a")));
        eventually(() -> store.put(key("b"), item("of b")));
        CompletableFuture<Object> givenUp = new CompletableFuture<>();
        link.onReply =
                reply -> reply.contains("of a") ? givenUp.thenApply(x -> reply).join() : reply;

        assertFails(() -> get(store, "a"));
        givenUp.complete(null);

        eventually(() -> assertThat(get(store, "b")).isEqualTo("of b"));
    }

    @Test
    void aReplyThatIsCutShortOrIsNonsenseFailsTheCall() {
        Store store = open(fleet(link.address()));
        store.put(key("k"), item("value"));
        List<UnaryOperator<String>> faults = List.of(
                reply -> reply.substring(0, reply.indexOf("value") + 2) + Link.HANG_UP,
                reply -> "HTTP/1.1 400 Bad Request\r\n",
                reply -> "\n",
                reply -> "x".repeat(10_000),
                reply -> "CLIENT_ERROR bad command line format\r\n",
                reply -> reply.replace("VA 5", "VA 4"),
                reply -> reply.replace("VA 5", "VA -5"),
                reply -> reply.replace("VA 5", "VA 2000000000"),
                reply -> reply.replace("VA 5", "VA 99999999999999999999999"),
                reply -> reply.replace(" f0", " f4294967296"),
                reply -> reply.replace(" f0", ""),
                reply -> reply.replaceAll(" O[0-9]+", " O1000"));
        for (UnaryOperator<String> fault : faults) {
            link.onReply = reply -> reply.contains("value") ? fault.apply(reply) : reply;
            assertFails(() -> get(store, "k"));
            link.heal();
            eventually(() -> assertThat(get(store, "k")).isEqualTo("value"));
        }
    }

    @Test
    void whileRepliesAreLostRepeatedAndCutNoCallerGetsAnothers() {
        Store store = open(fleet(link.address()).timeout(SHORT));
        IntStream.range(0, 16).forEach(i -> eventually(() -> store.put(key(i), item("of " + i))));
        SplittableRandom random = new SplittableRandom(4);
        AtomicInteger replies = new AtomicInteger();
        link.onReply = reply -> {
            synchronized (random) {
                int cut = random.nextInt(reply.length());
                return switch (reply.contains("\r\nof ") ? replies.incrementAndGet() % 30 : -1) {
                    case 9 -> reply + reply;
                    case 19 -> reply.substring(0, cut) + Link.HANG_UP;
                    case 29 -> reply.substring(reply.indexOf('\n') + 1);
                    default -> reply;
                };
            }
        };

        inParallel(16, thread -> {
            while (replies.get() < 900) {
                eventually(() -> assertThat(get(store, thread)).isEqualTo("of " + thread));
            }
        });
        assertThat(link.accepted).hasValueGreaterThan(50);
    }

    @Test
    void aWriteWhoseReplyIsLostIsNotSentAgain() {
        Store store = open(fleet(link.address()));
        link.onRequest = request -> {
            if (request.contains("once")) {
                link.onReply = reply -> {
                    link.onReply = UnaryOperator.identity();
                    return Link.HANG_UP;
                };
            }
            return request;
        };

        assertFails(() -> store.put(key("k"), item("put once"))).withMessageContaining("may or may not");
        try (Lease lease = store.lock(key("n"), null)) {
            assertFails(() -> lease.put(item("committed once"))).withMessageContaining("may or may not");
        }

        assertThat(link.requests).containsOnlyOnce("put once").containsOnlyOnce("committed once");
        assertThat(get(store, "n")).isEqualTo("committed once");
    }

    @Test
    void aConnectionThatBrokeCostsAReadNothing() {
        Store store = open(fleet(link.address()));
        store.put(key("k"), item("v"));
        link.hangUp();
        assertThat(get(store, "k")).isEqualTo("v");
        link.hangUp();
        assertThat(store.getAll(List.of(key("k"), key("x")), List.of(new Item(), new Item())))
                .containsExactly(true, false);
    }

    @Test
    void anErrorOfTheServerFailsOnlyItsCall() {
        Store store = open(fleet(link.address()));
        store.put(key("k"), item("value"));
        link.onReply = reply -> reply.replaceAll("VA 5.*\r\nvalue", "SERVER_ERROR out of luck");
        assertFails(() -> get(store, "k")).withMessageContaining("out of luck");
        link.heal();
        assertThat(get(store, "k")).isEqualTo("value");
        assertThat(link.accepted).hasValue(1);
    }

    @Test
    void aConditionalWriteThatIsAlwaysTurnedDownGivesUp() {
        Store store = open(fleet(server.address()));
        assertThat(server.ask("set c:k 0 0 1\r\nv\r\ndelete c:k 1000")).isEqualTo("STORED\r\nDELETED\r\n");
        assertThatExceptionOfType(ServerException.class)
                .isThrownBy(() -> store.lock(key("k"), null))
                .withMessageContaining("10000 times in a row");
    }

    @Test
    void anInterruptNeitherBreaksTheConnectionNorIsLost() {
        Store store = open(fleet(link.address()));
        inParallel(8, thread -> {
            for (int i = 0; i < 100; i++) {
                Thread.currentThread().interrupt();
                store.put(key(thread), item("v" + i));
                assertThat(get(store, thread)).isEqualTo("v" + i);
                assertThat(Thread.interrupted()).isTrue();
            }
        });
        assertThat(link.accepted).hasValue(1);
    }

    @Test
    void closingFreesACallerThatWaits() {
        Fleet fleet = fleet(link.address()).timeout(LONG.multipliedBy(100)).connect();
        Store store = fleet.open("c", null);
        link.stall();
        CompletableFuture<?> call = CompletableFuture.runAsync(() -> assertFails(() -> store.put(key("k"), item("v"))));
        await(() -> link.requests.indexOf("c:k") >= 0);
        fleet.close();
        call.join();
    }

    @Test
    void noSocketOrThreadOutlivesItsFleet() {
        Path descriptors = Path.of("/proc/self/fd");
        Assumptions.assumeTrue(Files.isDirectory(descriptors), "Open files cannot be counted here");
        Runnable life = () -> {
            try (Fleet fleet = fleet(link.address(), "127.0.0.1:" + Backend.freePort())
                    .onOutage(OnOutage.BYPASS)
                    .connect()) {
                Store store = fleet.open("c", null);
                link.hangUp();
                store.getAll(
                        IntStream.range(0, 20).mapToObj(i -> key(i)).toList(),
                        Stream.generate(Item::new).limit(20).toList());
                store.scan().next(new Key(), new Item());
            }
            server.ask("flush_all");
            await(() -> link.openConnections() == 0);
        };
        life.run();
        int before = descriptors.toFile().list().length;

        IntStream.range(0, 30).forEach(i -> life.run());

        assertThat(link.accepted).hasValueGreaterThan(60);
        await(() -> descriptors.toFile().list().length < before + 10);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("flagstone-keeper"));
    }
}
