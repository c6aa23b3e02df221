package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the comparison with memcached cannot show: time, limits and broken frames. */
class BinaryProtocolTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private FlagstoneServer server;
    private Client client;
    private Client text;

    @BeforeEach
    void connect() throws IOException {
        server = servers.start("-I 4k");
        client = servers.connect(server);
        text = servers.connect(server);
    }

    @Test
    void allProtocolsShareTheItems() throws IOException {
        long cas = client.ask(Packet.store(Packet.SET, "k", -1, 30, "value")).cas();
        text.expect("mg k v f t c", "VA 5 f4294967295 t30 c" + cas + "|value");
        assertThat(client.ask(Packet.of(0x0c, "k").withOpaque(0xCAFEBABE)))
                .isEqualTo(new Packet(0x0c, 0, 0xCAFEBABE, cas, Packet.int32(-1), "k", "value"));
    }

    @Test
    void touchCountersAndFlushTakeTheirTimes() throws IOException {
        client.ask(Packet.count(Packet.INCREMENT, "n", 1, 5, 20));
        text.expect("mg n v t", "VA 1 t20|5");
        client.ask(Packet.of(Packet.TOUCH, "n").withExtras(Packet.int32(40)));
        client.ask(Packet.of(Packet.FLUSH, "").withExtras(Packet.int32(10)));
        text.expect("mg n t", "HD t40");
        servers.clock.advanceSeconds(10);
        text.expect("mg n", "EN");
    }

    @Test
    void aValueThatIsTooLargeIsSwallowedAndDropsTheOldOneOnlyForASet() throws IOException {
        text.ask("ms k 1|x");
        assertThat(client.ask(Packet.store(Packet.REPLACE, "k", 0, 0, "v".repeat(99_999)))
                        .status())
                .isEqualTo(3);
        text.expect("mg k", "HD");
        assertThat(client.ask(Packet.store(0x11, "k", 0, 0, "v".repeat(99_999))).status())
                .isEqualTo(3);
        text.expect("mg k", "EN");
    }

    @Test
    void statsEndWithAnEmptyPacket() throws IOException {
        List<Packet> replies = client.exchange(Packet.of(Packet.STAT, "settings"));
        assertThat(replies).contains(Packet.of(Packet.STAT, "item_size_max").withValue("4096"));
        assertThat(replies).last().isEqualTo(Packet.of(Packet.STAT, ""));
        assertThat(client.ask(Packet.of(Packet.STAT, "nonsense")).status()).isEqualTo(1);
    }

    @Test
    void anUnknownOpcodeIsSkippedWithItsBody() throws IOException {
        assertThat(client.ask(Packet.store(0x77, "k", 0, 0, "value")).status()).isEqualTo(0x81);
    }

    @Test
    void aBrokenFrameGetsAnErrorAndEndsTheConnection() throws IOException {
        List<String> frames = List.of(
                Packet.of(Packet.GET, "").encode(),
                Packet.of(Packet.GET, "k".repeat(251)).encode(),
                Packet.of(Packet.SET, "k").encode(),
                Packet.of(Packet.GET, "key").header(1),
                Packet.store(Packet.SET, "k", 0, 0, "").header(-1));
        for (String frame : frames) {
            Client broken = servers.connect(server);
            broken.send(frame);
            assertThat(broken.receive().status()).isIn(0x04, 0x81);
            assertThat(broken.isClosedByServer()).isTrue();
        }
    }

    @Test
    void aQuietQuitSaysNothing() throws IOException {
        client.send(Packet.of(0x17, "").encode());
        assertThat(client.readToEnd()).isEmpty();
    }
}
