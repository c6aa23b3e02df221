package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server's half of a near cache. Its clock stands still, so a lease ends only where a test says so. */
class RecallTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private FlagstoneServer server;
    private Client writer;
    private Client bystander;
    private Holder holder;

    @BeforeEach
    void holdAKey() throws IOException {
        start("");
    }

    private void start(String options) throws IOException {
        server = servers.start("-t 2 " + options);
        writer = servers.connect(server);
        bystander = servers.connect(server);
        holder = new Holder(servers, server);
        writer.expect("set k 0 0 1|1", "STORED");
        assertThat(holder.hold("k")).isTrue();
    }

    private void send(Client client, String lines) throws IOException {
        client.send(lines.replace("|", "\r\n") + "\r\n");
    }

    private void assertWaits(Client client) throws IOException {
        bystander.expect("set other 0 0 1|x|mg k v", "STORED|VA 1|1");
        assertThat(client.socket.getInputStream().available()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            set k 0 0 1|2      ; STORED  ; VA 1|2
            append k 0 0 1|2   ; STORED  ; VA 2|12
            incr k 4           ; 5       ; VA 1|5
            delete k           ; DELETED ; EN
            delete k 9         ; DELETED ; EN
            touch k -1         ; TOUCHED ; EN
            gat -1 k           ; VALUE k 0 1 ; EN
            ms k 1|2           ; HD      ; VA 1|2
            md k               ; HD      ; EN
            ma k               ; HD      ; VA 1|2
            mg k T-1           ; HD      ; EN
            ms aw== 1 b|2      ; HD      ; VA 1|2
            set k 0 0 99999999 ; SERVER_ERROR object too large for cache ; EN
            """)
    void aWriteIsAppliedOnlyOnceTheHolderHasAcknowledged(String write, String reply, String after) throws IOException {
        send(writer, write);
        holder.expectRecall("DROP k");
        assertWaits(writer);

        holder.acknowledge();
        assertThat(writer.line()).isEqualTo(reply + "\r\n");
        bystander.expect("mg k v", after);
        holder.expectSilence();
    }

    @Test
    void aBinaryWriteWaitsToo() throws IOException {
        Client binary = servers.connect(server);
        binary.send(Packet.of(Packet.DELETE, "k").encode());
        holder.expectRecall("DROP k");
        assertWaits(binary);
        holder.acknowledge();
        assertThat(binary.receive().status()).isZero();
        bystander.expect("mg k", "EN");
    }

    @Test
    void aWriteThatWaitedCountsOnce() throws IOException {
        long sets = writer.stat("cmd_set");
        send(writer, "set k 0 0 1|2");
        holder.expectRecall("DROP k");
        holder.acknowledge();
        assertThat(writer.line()).isEqualTo("STORED\r\n");
        assertThat(writer.stat("cmd_set")).isEqualTo(sets + 1);
    }

    @Test
    void whatChangesNothingRecallsNothing() throws IOException {
        writer.expect("add k 0 0 1|2|cas k 0 0 1 999|2|get k", "NOT_STORED|EXISTS|VALUE k 0 1|1|END");
        assertThat(holder.hold("absent")).isFalse();
        writer.expect("set absent 0 0 1|1", "STORED");
        holder.expectSilence();
    }

    @Test
    void laterWritesQueueBehindAndReadsMeanwhileGetNoHold() throws IOException {
        send(writer, "append k 0 0 1|a");
        holder.expectRecall("DROP k");
        Client second = servers.connect(server);
        send(second, "mn|append k 0 0 1|b");
        assertThat(second.line()).isEqualTo("MN\r\n");
        assertThat(holder.hold("k")).isFalse();
        assertWaits(second);

        holder.acknowledge();
        assertThat(writer.line() + second.line()).isEqualTo("STORED\r\nSTORED\r\n");
        bystander.expect("mg k v", "VA 3|1ab");
        assertThat(holder.hold("k")).isTrue();
    }

    @Test
    void aWriterThatLeavesHoldsUpNoOther() throws IOException {
        send(writer, "set k 0 0 1|2");
        holder.expectRecall("DROP k");
        writer.socket.setSoLinger(true, 0);
        writer.close();
        send(bystander, "set k 0 0 1|3");
        holder.acknowledge();
        assertThat(bystander.line()).isEqualTo("STORED\r\n");
    }

    @Test
    void everyHolderIsWaitedFor() throws IOException {
        Holder other = new Holder(servers, server);
        assertThat(other.hold("k")).isTrue();
        send(writer, "delete k");
        holder.expectRecall("DROP k");
        other.expectRecall("DROP k");
        holder.acknowledge();
        holder.expectSilence();
        assertWaits(writer);
        other.acknowledge();
        assertThat(writer.line()).isEqualTo("DELETED\r\n");
    }

    @Test
    void aHolderThatRenewsButNeverAcknowledgesDelaysWritersOnceByOneLease() throws IOException {
        writer.expect("set k2 0 0 1|1", "STORED");
        assertThat(holder.hold("k2")).isTrue();
        send(writer, "delete k");
        holder.expectRecall("DROP k");
        servers.clock.advance(Duration.ofMillis(999));
        assertThat(holder.renew()).isEqualTo("LEASE 1");
        assertWaits(writer);

        servers.clock.advance(Duration.ofMillis(1));
        assertThat(writer.line()).isEqualTo("DELETED\r\n");
        writer.expect("delete k2", "DELETED");

        holder.say("renew");
        holder.expectRecall("DROP k2");
        assertThat(holder.next()).isEqualTo("LEASE 0");
        holder.acknowledge();
        assertThat(holder.renew()).isEqualTo("LEASE 1000");
    }

    @Test
    void aClosedConnectionIsNoAcknowledgement() throws Exception {
        long connections = bystander.stat("curr_connections");
        holder.session.close();
        Servers.await("the close", () -> bystander.stat("curr_connections") < connections);
        send(writer, "mn|delete k");
        assertThat(writer.line()).isEqualTo("MN\r\n");
        assertWaits(writer);
        servers.clock.advanceSeconds(1);
        assertThat(writer.line()).isEqualTo("DELETED\r\n");
    }

    @Test
    void aHolderThatQuitsIsNotWaitedFor() throws IOException {
        send(writer, "delete k");
        holder.expectRecall("DROP k");
        holder.say("quit");
        assertThat(writer.line()).isEqualTo("DELETED\r\n");
    }

    @Test
    void anEvictionIsNotSeenBeforeTheCopyHasGone() throws IOException {
        start("-m 2");
        for (int i = 0; i < 100; i++) {
            writer.expect("set filler" + i + " 0 0 100000|" + "x".repeat(100_000), "STORED");
        }
        send(writer, "mg k v");
        holder.expectRecall("DROP k");
        bystander.expect("mg other", "EN");
        assertThat(writer.socket.getInputStream().available()).isZero();
        holder.acknowledge();
        assertThat(writer.line()).isEqualTo("EN\r\n");
    }

    @Test
    void aFlushWaitsForAllAndGrantsNothingMeanwhile() throws IOException {
        send(writer, "flush_all");
        holder.expectRecall("DROPALL");
        assertWaits(writer);
        assertThat(holder.hold("other")).isFalse();
        holder.acknowledge();
        assertThat(writer.line()).isEqualTo("OK\r\n");
        writer.expect("mg other|set other 0 0 1|1", "EN|STORED");
        assertThat(holder.hold("other")).isTrue();
    }

    @Test
    void noCopyOutlivesADelayedFlush() throws IOException {
        send(writer, "flush_all 5");
        holder.expectRecall("DROPALL");
        holder.acknowledge();
        assertThat(writer.line()).isEqualTo("OK\r\n");
        holder.data.expect("mg k d H" + holder.id, "HD d5000 H");
    }

    @Test
    void aPipelineOfWritesIsRecalledAtOnce() throws IOException {
        writer.expect("set k2 0 0 1|1|set k3 0 0 1|1", "STORED|STORED");
        assertThat(holder.hold("k2") && holder.hold("k3")).isTrue();
        send(holder.data, "ms k 7|md k9\r\n|ms k2 1|2|md k3");
        holder.expectRecall("DROP k");
        holder.expectRecall("DROP k2");
        holder.expectRecall("DROP k3");
        holder.acknowledge();
        assertThat(holder.data.exchange("")).isEqualTo("HD\r\nHD\r\nHD\r\n");
    }

    @Test
    void whatTheServerForgetsItRecalls() throws IOException {
        start("-o tracking_memory=128k");
        Set<String> held = new HashSet<>(Set.of("k"));
        int recalls = 0;
        for (int i = 0; i < 3000; i++) {
            writer.expect("set key" + i + " 0 0 1|1", "STORED");
            if (holder.hold("key" + i)) {
                held.add("key" + i);
            }
            holder.say("await 0");
            for (String line = holder.next(); !line.equals("HEARD 0"); line = holder.next()) {
                assertThat(held.remove(line.substring("DROP ".length()))).isTrue();
                holder.say("ack " + ++recalls);
            }
        }
        assertThat(held).hasSizeBetween(300, 128 * 1024 / 200).contains("key2999");
        for (String key : held) {
            send(writer, "delete " + key);
            assertThat(holder.next()).isEqualTo("DROP " + key);
            holder.say("ack " + ++recalls);
            assertThat(writer.line()).isEqualTo("DELETED\r\n");
        }
    }

    @Test
    void aSuccessorAppliesNoWriteWithinALeaseAndKnowsNoSession() throws IOException {
        int port = server.port();
        server.close();
        server = servers.start("-p " + port);
        Client early = servers.connect(server);
        send(early, "mg k|set k 0 0 1|2");
        assertThat(early.line()).isEqualTo("EN\r\n");
        servers.clock.advance(Duration.ofMillis(999));
        servers.connect(server).expect("mg k", "EN");
        servers.clock.advance(Duration.ofMillis(1));
        assertThat(early.line()).isEqualTo("STORED\r\n");
        assertThat(early.ask("flagstone watch=1|mg k H" + holder.id)).endsWith("|HD");
    }

    @Test
    void otherClientsDoNotSeeTheExtension() throws IOException {
        writer.expect("mg k H" + holder.id + "|ms k 1 Q|2", "CLIENT_ERROR invalid flag|CLIENT_ERROR invalid flag");
        assertThat(writer.ask("flagstone")).doesNotContain("watch");
    }

    @ParameterizedTest
    @CsvSource({"ack 1", "ack x", "get k", "listen 1 sync", "listen 1 now =a =b", "done 1", "await 1 k"})
    void aSessionThatTalksNonsenseIsClosed(String line) throws IOException {
        holder.say(line);
        assertThat(holder.session.isClosedByServer()).isTrue();
    }

    @Test
    void aTrackingMemoryThatIsNoSizeStopsTheStart() {
        assertThatThrownBy(() -> servers.start("-o tracking_memory=much")).hasMessageContaining("tracking_memory");
    }
}
