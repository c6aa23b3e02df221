package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EventsTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private FlagstoneServer server;
    private Client writer;
    private Holder listener;

    @BeforeEach
    void connect() throws IOException {
        server = servers.start("-t 2");
        writer = servers.connect(server);
        listener = new Holder(servers, server);
    }

    @Test
    void eachChangeUnderThePrefixIsToldWithBothValues() throws IOException {
        listener.listen("7 async =c: =marker");
        writer.ask("set c:k 3 0 1|1|set d:k 0 0 1|x|set marker 0 0 0||incr c:k 10|touch c:k 9|delete c:k 5");
        assertThat(listener.event()).isEqualTo("EVENT 7 0 W c:k 0 0 0 0 * 3 1|1");
        assertThat(listener.event()).isEqualTo("EVENT 7 0 W c:k * * 3 1 * 3 2|111");
        assertThat(listener.event()).isEqualTo("EVENT 7 0 R c:k * * 3 2 0 0 0|11");

        listener.say("unlisten 7");
        listener.expectSilence();
        writer.expect("set c:k 0 0 1|1", "STORED");
        listener.expectSilence();
    }

    @Test
    void aMarkerTellsWhetherItsCacheIsListenedTo() throws IOException {
        listener.listen("1 async =c: =marker");
        listener.data.expect("mg marker S|ms marker 0||ms other 0||mg marker S|mg other S", "EN|HD|HD|HD S|HD");
        writer.expect("mg marker S", "CLIENT_ERROR invalid flag");
        listener.say("unlisten 1");
        listener.expectSilence();
        listener.data.expect("mg marker S", "HD");
    }

    @Test
    void anExpiryIsToldOnceAndBeforeTheNextWrite() throws IOException {
        listener.listen("1 async = =");
        writer.expect("set idle 0 1 1|i|set k 0 2 1|a", "STORED|STORED");
        listener.event();
        listener.event();
        servers.clock.advanceSeconds(1);
        assertThat(listener.event()).isEqualTo("EVENT 1 0 E idle 0 * 0 1 0 0 0|i");

        servers.clock.advanceSeconds(1);
        writer.expect("set k 0 0 1|b|set k 0 -1 1|c|mg k", "STORED|STORED|EN");
        assertThat(listener.event()).isEqualTo("EVENT 1 0 E k 0 * 0 1 0 0 0|a");
        assertThat(listener.event()).isEqualTo("EVENT 1 0 W k 0 0 0 0 * 0 1|b");
        assertThat(listener.event()).isEqualTo("EVENT 1 0 D k 0 * 0 1 * 0 1|bc");
        listener.expectSilence();
    }

    @Test
    void aQuietStoreIsNoEventAndAQuietDeleteIsAnExpiry() throws IOException {
        listener.listen("1 async = =");
        listener.data.expect("ms k 1 Q|a|md k Q", "HD|HD");
        assertThat(listener.event()).isEqualTo("EVENT 1 0 E k 0 * 0 1 0 0 0|a");
    }

    @Test
    void aSynchronousListenerHoldsTheReplyToAPlainClient() throws IOException {
        listener.listen("1 sync =c: =");
        writer.send("set c:k 0 0 1\r\n1\r\nquit\r\n");
        assertThat(listener.event()).startsWith("EVENT 1 1 W c:k");
        listener.data.expect("mg c:k v", "VA 1|1");
        assertThat(writer.socket.getInputStream().available()).isZero();
        listener.say("done 1 1");
        assertThat(writer.readToEnd()).isEqualTo("STORED\r\n");
    }

    @Test
    void aClientOfTheExtensionIsAnsweredAtOnceAndWaitsOnItsSession() throws IOException {
        Holder other = new Holder(servers, server);
        listener.listen("1 sync =c: =");
        other.data.expect("ms c:k 1|1|ms d:k 1|1|ma c:k|md c:k", "HD Y|HD|HD Y|HD Y");
        other.say("await 5 =c:k");
        listener.say("done 1 2");
        other.expectSilence();
        listener.say("done 1 3");
        assertThat(other.next()).isEqualTo("HEARD 5");
    }

    @Test
    void aSynchronousListenerThatStandsStillIsCutOffAfterTenSeconds() throws IOException {
        listener.listen("1 sync = =");
        writer.send("set k 0 0 1\r\n1\r\n");
        listener.event();
        servers.clock.advance(Duration.ofSeconds(10));
        assertThat(writer.line()).isEqualTo("STORED\r\n");
        assertThat(listener.session.readToEnd()).startsWith("CUT a synchronous listener has finished no event");
        servers.log.expect("Cutting off");
    }

    @Test
    void aClientThatWaitsWithoutEndIsCutOffAndTheListenerIsNot() throws IOException {
        Holder other = new Holder(servers, server);
        listener.listen("1 sync = =");
        other.data.expect("ms k 1|1", "HD Y");
        other.session.send("await 1 =k\r\n".repeat(65_538));
        assertThat(other.next()).startsWith("CUT it waits");
        listener.event();
        listener.expectSilence();
        servers.log.expect("Cutting off");
    }

    @Test
    void aListenerThatHangsUpHoldsNoWriter() throws IOException {
        listener.listen("1 sync = =");
        writer.send("set k 0 0 1\r\n1\r\n");
        listener.event();
        listener.session.close();
        assertThat(writer.line()).isEqualTo("STORED\r\n");
    }

    @Test
    void aSubscriberThatFallsBehindIsCutOffAndToldSo() throws IOException {
        listener.listen("1 async = =");
        String write = "set k 0 0 500000|" + "x".repeat(500_000);
        for (int i = 0; i < 80; i++) {
            writer.expect(write, "STORED");
        }
        String all = listener.session.readToEnd();
        assertThat(all.length()).isLessThan(32 << 20);
        assertThat(all.substring(all.length() - 60)).containsPattern("x\r\nCUT it is [0-9]+ KiB behind\r\n$");
        servers.log.expect("Cutting off");
    }
}
