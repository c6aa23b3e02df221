package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Store.ANY_VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Things that happen while a request or its reply is on the way. */
class DelayTest extends Rig {
    private final ManualClock clock = new ManualClock();
    private final Backend server = own(Backend.flagstone(clock, 0));
    private final Link link = own(new Link(server));
    private final Fleet fleet = own(fleet(link.address()).wallClock(clock).connect());
    private final Store store = fleet.open("c", null);
    private final Store other = open(fleet(server.address()).wallClock(clock));

    /** Runs the action once, before the server gets the first request with that text. */
    private void before(String text, Runnable action) {
        AtomicBoolean due = new AtomicBoolean(true);
        link.onRequest = request -> {
            if (request.contains(text) && due.getAndSet(false)) {
                action.run();
            }
            return request;
        };
    }

    @Test
    void aSlowReplyDoesNotMoveADeadlineThatIsKept() {
        link.onReply = reply -> {
            clock.advance(reply.contains("slow") ? 30 : 0);
            return reply;
        };
        for (Store cache : Arrays.asList(store, fleet.open("c", "p."))) {
            cache.put(key("k"), item("slow", 100));
            Item keeping = item("new");
            keeping.ttl(100, Item.KEEP_TTL);
            try (Lease lease = cache.lock(key("k"), null)) {
                lease.put(keeping);
            }

            clock.advance(69);
            assertThat(get(cache, "k")).isEqualTo("new");
            clock.advance(1);
            assertThat(get(cache, "k")).isNull();
        }
    }

    @Test
    void aTouchLeavesANewerValueItsOwnDeadline() {
        Item old = item("old", 100);
        store.put(key("k"), old);
        before(" U5000 ", () -> other.put(key("k"), item("new", 100)));

        assertThat(store.touch(key("k"), old.version(), 5_000)).isEqualTo(Outcome.EXISTS);

        clock.advance(98);
        assertThat(get(store, "k")).isEqualTo("new");
        clock.advance(2);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void aTouchLeavesAValueThatCameTheInstantBeforeItsOwnDeadline() {
        Item old = item("old", 100);
        store.put(key("k"), old);
        link.onRequest = request -> request.replaceFirst("mg c:k .*U5000 ", "ms c:k 3 U100 q\r\nnew\r\n$0");

        assertThat(store.touch(key("k"), old.version(), 5_000)).isEqualTo(Outcome.EXISTS);

        assertThat(get(store, "k")).isEqualTo("new");
        clock.advance(100);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void givingAValueBackItsDeadlineSparesAThird() {
        Item old = item("old", 100);
        store.put(key("k"), old);
        before(" U5000 ", () -> {
            other.put(key("k"), item("new", 950));
            before(" U9", () -> other.put(key("k"), item("third", 100)));
        });

        assertThat(store.touch(key("k"), old.version(), 5_000)).isEqualTo(Outcome.EXISTS);

        assertThat(get(store, "k")).isEqualTo("third");
        clock.advance(100);
        assertThat(get(store, "k")).isNull();
    }

    @Test
    void aTouchDoesNotCutShortALockThatCameBetween() {
        store.put(key("k"), item("old"));
        AtomicReference<Lease> taken = new AtomicReference<>();
        before(" U50 ", () -> taken.set(other.lock(key("k"), null)));

        assertThat(store.touch(key("k"), ANY_VERSION, 50)).isEqualTo(Outcome.UPDATED);

        clock.advance(50);
        try (Lease lease = taken.get()) {
            assertThat(get(store, "k")).isNull();
            lease.put(item("new"));
        }
        assertThat(get(store, "k")).isEqualTo("new");
    }

    @Test
    void aTouchThatExpiresAValueSparesANewerOne() {
        Item old = item("old");
        store.put(key("k"), old);
        before("md c:k", () -> other.put(key("k"), item("new")));

        assertThat(store.touch(key("k"), old.version(), 0)).isEqualTo(Outcome.EXISTS);
        assertThat(get(store, "k")).isEqualTo("new");
    }

    @Test
    void whatIsWrittenWhileTheServerHasNoRoomForAMarkerDoesNotOutliveAClear() {
        link.onRequest = request -> request.replace(" c N0", " c");
        try (Lease lease = store.lock(key("k"), null)) {
            lease.put(item("v"));
        }
        link.heal();

        store.clear();

        assertThat(get(store, "k")).isNull();
    }

    @Test
    void bytesThatHadNotLeftWhenAConnectionWasGivenUpNeverArrive() throws IOException {
        ServerSocket listener = own(new ServerSocket(0, 1, Backend.LOOPBACK));
        try (Wire wire = new Wire()) {
            wire.connect(Server.parse("127.0.0.1:" + listener.getLocalPort()), System.nanoTime() + LONG.toNanos());
            while (wire.out.isEmpty()) {
                wire.out.put(new byte[Wire.TRANSFER]);
                wire.send();
            }
        }

        Socket stalled = own(listener.accept());
        stalled.setSoTimeout((int) LONG.toMillis());
        assertThatExceptionOfType(SocketException.class)
                .isThrownBy(() -> stalled.getInputStream().transferTo(OutputStream.nullOutputStream()));
    }

    @Test
    void aServerIsStillKeptAfterTheHeapRanOutDuringARenewal() {
        AtomicBoolean struck = new AtomicBoolean();
        Fleet starved = own(fleet(server.address())
                .lease(SHORT)
                .wallClock(() -> {
                    if (isRenewing() && !struck.getAndSet(true)) {
                        throw new OutOfMemoryError("Java heap space");
                    }
                    return clock.instant();
                })
                .connect());
        Store cache = starved.open("c", null);
        cache.put(key("k"), item("v", 60_000));
        own(cache.lock(key("k"), null));
        String locked = server.ask("mg c:k c");

        await(struck::get);

        await(() -> !server.ask("mg c:k c").equals(locked));
        assertThat(get(cache, "k")).isEqualTo("v");
    }

    private static boolean isRenewing() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("renew")));
    }
}
