package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How requests arrive: in any pieces, and at any declared size. */
class InputTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private Worker worker(String options) {
        Worker worker = Wire.newWorker(options);
        servers.own(worker.node.cache);
        return worker;
    }

    /** Two connections of one worker take turns, so that neither can leave anything in it between its pieces. */
    private String replies(String stream, String options, IntSupplier pieceSize) {
        Worker worker = worker(options);
        Wire wire = servers.own(new Wire(worker));
        Wire other = servers.own(new Wire(worker));
        StringBuilder replies = new StringBuilder();
        for (int at = 0; at < stream.length(); ) {
            int end = Math.min(stream.length(), at + pieceSize.getAsInt());
            replies.append(wire.feed(stream.substring(at, end)));
            assertThat(other.feed("mg elsewhere q v T5 C9 u\r\n")).isEmpty();
            at = end;
        }
        assertThat(wire.isOpen()).isTrue();
        return replies.toString();
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "meta", "binary"})
    void anySplitOfAStreamGivesTheSameReplies(String protocol) {
        Script script = new Script(7, true);
        StringBuilder requests = new StringBuilder();
        for (int i = 0; i < 600; i++) {
            Script.Step step =
                    protocol.equals("text") ? script.text() : protocol.equals("meta") ? script.meta() : script.binary();
            String request = step.withCas().apply(i / 4);
            // With -I 2k the values of 3,000 bytes are too large, and are quicker to feed byte by byte.
            requests.append(request.length() < 10_000 ? request : "");
        }
        String stream = requests.toString();
        Random random = new Random(7);
        for (String options : new String[] {"-I 2k", "-R 1"}) {
            String whole = replies(stream, options, stream::length);
            assertThat(whole).hasSizeGreaterThan(5000);
            assertThat(replies(stream, options, () -> 1)).isEqualTo(whole);
            for (int round = 0; round < 10; round++) {
                assertThat(replies(stream, options, () -> 1 + random.nextInt(1 << random.nextInt(14))))
                        .isEqualTo(whole);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100, 5000})
    void theLongestLineIsTheSameInAnyPieces(int pieceSize) {
        String longest = "mg k" + " ".repeat(TextCodec.MAX_LINE - 6) + "\r\n";
        assertThat(replies(longest, "", () -> pieceSize)).isEqualTo("EN\r\n");
        Wire wire = servers.own(new Wire(worker("")));
        String tooLong = " " + longest;
        for (int at = 0; at < tooLong.length(); at += pieceSize) {
            assertThat(wire.feed(tooLong.substring(at, Math.min(tooLong.length(), at + pieceSize))))
                    .isEmpty();
        }
        assertThat(wire.isOpen()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4000, 100_000, 10_000_000})
    void aLongGetAndALargeValueAreTheSameInAnyPieces(int pieceSize) {
        String key = "k".repeat(250);
        String value = "0123456789".repeat(20_000);
        String keys = (" absent".repeat(1000) + " ".repeat(300) + key).repeat(30);
        String stream = "set " + key + " 0 0 200000\r\n" + value + "\r\ngat 0" + keys + "\r\nmn\r\n";
        String expected =
                "STORED\r\n" + ("VALUE " + key + " 0 200000\r\n" + value + "\r\n").repeat(30) + "END\r\nMN\r\n";
        assertThat(replies(stream, "-R 7", () -> pieceSize).equals(expected)).isTrue();
    }

    @Test
    void aHugeDeclaredLengthIsRefusedAtOnceAndItsBodyTakesNoMemory() {
        Worker worker = worker("");
        worker.node.bufferBudget.set(0);
        String[] heads = {
            "set k 0 0 2147483645\r\n",
            "ms k 2147483645\r\n",
            Packet.store(Packet.SET, "k", 0, 0, "").header(1 << 30) + "\0".repeat(8) + "k"
        };
        for (String head : heads) {
            Wire wire = servers.own(new Wire(worker));
            assertThat(wire.feed(head)).containsIgnoringCase("too large");
            for (int i = 0; i < 100; i++) {
                assertThat(wire.feed("get k\r\n".repeat(10_000))).isEmpty();
            }
            assertThat(wire.isOpen()).isTrue();
        }
    }

    @Test
    void memoryIsTakenForWhatArrivesAndNotForWhatIsDeclared() {
        Worker worker = worker("");
        long budget = worker.node.bufferBudget.get();
        Wire wire = new Wire(worker);
        wire.feed("set k 0 0 1000000\r\n" + "v".repeat(100_000));
        assertThat(budget - worker.node.bufferBudget.get()).isBetween(100_000L, 100_100L);
        wire.close();
        assertThat(worker.node.bufferBudget).hasValue(budget);
    }

    @Test
    void whenTheBudgetIsSpentLargeRequestsAreRefusedAndSmallOnesServed() {
        Worker worker = worker("");
        worker.node.bufferBudget.set(150_000);
        String half = "set k 0 0 200000\r\n" + "v".repeat(100_000);
        Wire first = servers.own(new Wire(worker));
        Wire second = servers.own(new Wire(worker));
        assertThat(first.feed(half)).isEmpty();
        assertThat(second.feed(half)).isEqualTo("SERVER_ERROR out of memory reading request\r\n");
        assertThat(second.isOpen()).isFalse();
        servers.log.expect("raise -Xmx");
        assertThat(servers.own(new Wire(worker)).feed("set k 0 0 1\r\nx\r\n")).isEqualTo("STORED\r\n");
    }
}
