package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code delete key N}. */
class HoldTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private FlagstoneServer server;
    private Client client;

    @BeforeEach
    void holdAKeyForTenSeconds() throws IOException {
        server = servers.start("-I 1k");
        client = servers.connect(server);
        client.expect("set k 0 0 1|1|delete k 10", "STORED|DELETED");
    }

    @Test
    void addAndReplaceAreRefusedUntilTheTimeIsUp() throws IOException {
        servers.clock.advanceSeconds(9);
        client.expect("add k 0 0 1|x|replace k 0 0 1|x", "NOT_STORED|NOT_STORED");
        servers.clock.advanceSeconds(1);
        client.expect("replace k 0 0 1|x|add k 0 0 1|x", "NOT_STORED|STORED");
    }

    @Test
    void aSetGoesThroughAndEndsTheWait() throws IOException {
        client.expect("set k 0 0 1|x|replace k 0 0 1|y", "STORED|STORED");
        servers.clock.advanceSeconds(60);
        client.expect("get k|delete k|add k 0 0 1|z", "VALUE k 0 1|y|END|DELETED|STORED");
    }

    @Test
    void everyOtherCommandFindsNothingAndLeavesTheHoldAsItIs() throws IOException {
        client.expect("get k|gat 0 k|touch k 0|incr k 1|append k 0 0 1|x", "END|END|NOT_FOUND|NOT_FOUND|NOT_STORED");
        client.expect("cas k 0 0 1 2|x|delete k|delete k 5|md k|md k I", "NOT_FOUND|NOT_FOUND|NOT_FOUND|NF|NF");
        client.expect("mg k N0|ma k N0|ms k 1 MA N0|x|ms k 1 ME|x|me k", "EN|NS|NS|NS|EN");
        client.expect("lru_crawler metadump all|lru_crawler mgdump all", "OK|END|OK|EN");
        client.expect("set k 0 0 2000 noreply|" + "x".repeat(2000) + "|add k 0 0 1|x", "NOT_STORED");
        servers.clock.advanceSeconds(10);
        client.expect("add k 0 0 1|x", "STORED");
    }

    @Test
    void binaryClientsAreHeldOffToo() throws IOException {
        Client binary = servers.connect(server);
        assertThat(binary.ask(Packet.of(Packet.GET, "k")).status()).isEqualTo(1);
        assertThat(binary.ask(Packet.store(Packet.ADD, "k", 0, 0, "x")).status())
                .isEqualTo(2);
        assertThat(binary.ask(Packet.count(Packet.INCREMENT, "k", 1, 0, 0)).status())
                .isEqualTo(5);
    }

    @Test
    void theTimeMayBeAUnixTime() throws IOException {
        client.ask("set u 0 0 1|x|delete u " + (TestClock.START_UNIX_SECONDS + 5));
        client.expect("add u 0 0 1|x", "NOT_STORED");
        servers.clock.advanceSeconds(5);
        client.expect("add u 0 0 1|x", "STORED");
    }

    @Test
    void aKeyWithoutAnItemIsHeldToo() throws IOException {
        client.expect("get a|delete a 10|add a 0 0 1|x|get a", "END|NOT_FOUND|NOT_STORED|END");
        assertThat(client.stat("delete_misses")).isOne();
        servers.clock.advanceSeconds(10);
        client.expect("add a 0 0 1|x", "STORED");
    }

    @Test
    void theLongerOfTwoHoldsCounts() throws IOException {
        client.expect("delete k 20|delete k 1", "NOT_FOUND|NOT_FOUND");
        servers.clock.advanceSeconds(19);
        client.expect("add k 0 0 1|x", "NOT_STORED");
        servers.clock.advanceSeconds(1);
        client.expect("add k 0 0 1|x", "STORED");
    }

    @Test
    void thereIsNoHoldWithoutATime() throws IOException {
        client.expect("delete a|delete a -1|add a 0 0 1|x", "NOT_FOUND|NOT_FOUND|STORED");
        client.expect("delete a 0|add a 0 0 1|x", "DELETED|STORED");
    }

    @Test
    void aFlushEndsTheWait() throws IOException {
        client.expect("flush_all|add k 0 0 1|x", "OK|STORED");
    }
}
