package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TextProtocolTest {
    private static final String BAD_FORMAT = "CLIENT_ERROR bad command line format";
    private static final String TOO_LARGE = "SERVER_ERROR object too large for cache";

    @RegisterExtension
    final Servers servers = new Servers();

    private final TestClock clock = servers.clock;
    private Client client;

    @BeforeEach
    void connect() throws IOException {
        client = servers.startAndConnect("-I 4k");
    }

    @Test
    void anExptimeIsRelativeUpToThirtyDaysAndAUnixTimeBeyond() throws IOException {
        long inAMinute = TestClock.START_UNIX_SECONDS + 60;
        client.ask("set month 0 2592000 1|x|set past 0 2592001 1|x|set unix 0 " + inAMinute + " 1|x");
        client.ask("set never 0 0 1|x|set negative 0 -1 1|x|set far 0 2200000000 1|x");
        client.expect("mg past|mg negative|mg month t|mg unix t|mg never t", "EN|EN|HD t2592000|HD t60|HD t-1");
        client.expect("mg far t", "HD t400000000");
    }

    @Test
    void anItemLivesToTheMillisecond() throws IOException {
        client.ask("set k 0 2 1|x");
        clock.advance(Duration.ofMillis(1999));
        client.expect("get k", "VALUE k 0 1|x|END");
        clock.advance(Duration.ofMillis(1));
        client.expect("get k|add k 0 0 1|y", "END|STORED");
    }

    @Test
    void aSetThatIsAlreadyPastRemovesTheOldValue() throws IOException {
        client.expect("set k 0 0 1|x|set k 0 -1 1|y|get k", "STORED|STORED|END");
    }

    @Test
    void countersWrapUpwardsStopAtZeroAndKeepFlagsAndDeadline() throws IOException {
        client.ask("set n 7 100 20|18446744073709551615");
        clock.advanceSeconds(40);
        client.expect("incr n 3|decr n 5|mg n f t", "2|0|HD f7 t60");
        client.expect("incr n 18446744073709551615", "18446744073709551615");
        client.expect("incr n 18446744073709551616", "CLIENT_ERROR invalid numeric delta argument");
        client.expect("decr n -1", "CLIENT_ERROR invalid numeric delta argument");
    }

    @Test
    void aCounterThatGetsShorterKeepsItsLengthAsInMemcached() throws IOException {
        client.expect(
                "set n 0 0 2|10|decr n 1|get n|incr n 91|get n", "STORED|9|VALUE n 0 2|9 |END|100|VALUE n 0 3|100|END");
    }

    @Test
    void onlyANumberCanBeCounted() throws IOException {
        for (String value : new String[] {"", "x", "1x", "-1", "18446744073709551616", " "}) {
            client.ask("set n 0 0 " + value.length() + "|" + value);
            client.expect("incr n 1", "CLIENT_ERROR cannot increment or decrement non-numeric value");
        }
    }

    @Test
    void appendAndPrependKeepFlagsAndDeadline() throws IOException {
        client.expect("set k 5 100 1|b|append k 9 1 2|cd|prepend k 9 1 1|a", "STORED|STORED|STORED");
        client.expect("mg k f t v|append absent 0 0 1|x", "VA 4 f5 t100|abcd|NOT_STORED");
    }

    @Test
    void touchAndGatMoveTheDeadlineAndKeepTheCas() throws IOException {
        client.ask("set k 0 10 1|x");
        String cas = client.cas("k");
        client.expect("touch k 50|mg k t", "TOUCHED|HD t50");
        client.expect("gats 0 absent k|mg k t", "VALUE k 0 1 " + cas + "|x|END|HD t-1");
        client.expect("gat -1 k|get k|touch k 1", "VALUE k 0 1|x|END|END|NOT_FOUND");
    }

    @Test
    void aCasSucceedsOnce() throws IOException {
        client.ask("set k 0 0 1|x");
        String write = "cas k 0 0 1 " + client.cas("k") + "|y";
        client.expect("cas k 0 0 1 0|z|" + write + "|" + write, "EXISTS|STORED|EXISTS");
        client.expect("delete k|" + write, "DELETED|NOT_FOUND");
    }

    @Test
    void flagsAreUnsignedAndKeysAndValuesAreBytes() throws IOException {
        String key = "\u0001\u00ff\t" + "k".repeat(247);
        client.expect("set " + key + " 4294967295 0 4|\0\r\n\u00fe", "STORED");
        client.expect("get " + key, "VALUE " + key + " 4294967295 4|\0|\u00fe|END");
    }

    @Test
    void theBlockAfterABadLineIsNotTakenForACommand() throws IOException {
        client.ask("set kept 0 0 1|x");
        client.expect("set " + "k".repeat(251) + " 0 0 9|flush_all", BAD_FORMAT);
        client.expect("set k 4294967296 0 9|flush_all", BAD_FORMAT);
        client.expect("set k 0 soon 9|flush_all", BAD_FORMAT);
        client.expect("cas k 0 0 9|flush_all", BAD_FORMAT);
        client.expect("mg kept", "HD");
    }

    @Test
    void aKeyThatIsTooLongFailsItsWholeLineWhereverItStands() throws IOException {
        client.ask("set k 0 0 1|x");
        for (int before = 0; before < 300; before += 7) {
            String keys = "get" + " k".repeat(before);
            client.expect(keys + " " + "x".repeat(251) + " k", BAD_FORMAT);
            client.expect(keys + " " + "x".repeat(251), BAD_FORMAT);
            client.expect(keys + " " + "x".repeat(250), "VALUE k 0 1|x|".repeat(before) + "END");
        }
    }

    @Test
    void aValueThatIsTooLargeDropsTheOldOneOnlyForASet() throws IOException {
        String block = " 0 0 4096|" + "v".repeat(4096);
        client.ask("set k 0 0 3000|" + "x".repeat(3000));
        client.expect("replace k" + block + "|mg k s", TOO_LARGE + "|HD s3000");
        client.expect("append k 0 0 2000|" + "y".repeat(2000) + "|mg k s", "NOT_STORED|HD s3000");
        client.expect("set k" + block + "|mg k s", TOO_LARGE + "|EN");
    }

    @Test
    void aBlockOfTheWrongLengthLeavesTheOldItem() throws IOException {
        client.ask("set k 0 0 1|x");
        assertThat(client.exchange("set k 0 0 1\r\nabc")).isEqualTo("CLIENT_ERROR bad data chunk\r\n");
        assertThat(client.exchange("set k 0 0 1\r\na\n\n")).isEqualTo("CLIENT_ERROR bad data chunk\r\n");
        client.expect("get k", "VALUE k 0 1|x|END");
    }

    @Test
    void noreplyHidesErrorsToo() throws IOException {
        client.expect("set k 0 0 1 noreply|x|add k 0 0 1 noreply|y|incr k 1 noreply|touch k x noreply", "");
        client.expect(
                "replace k 0 0 5000 noreply|" + "v".repeat(5000) + "|verbosity 0 noreply|get k", "VALUE k 0 1|x|END");
        client.expect("delete k noreply|delete k 0 noreply|flush_all noreply|flush_all 0 noreply|get k", "END");
        client.expect("set noreply 0 0 1|x|delete noreply", "STORED|DELETED");
    }

    @Test
    void aDelayedFlushAlsoTakesWhatWasWrittenMeanwhile() throws IOException {
        client.expect("set before 0 0 1|x|flush_all 10", "STORED|OK");
        clock.advanceSeconds(9);
        client.expect("set meanwhile 0 0 1|x|mg before", "STORED|HD");
        clock.advanceSeconds(1);
        client.expect("set after 0 0 1|x|mg before|mg meanwhile", "STORED|EN|EN");
        clock.advanceSeconds(100);
        client.expect("mg after", "HD");
    }

    @Test
    void aFlushReplacesOneThatIsPending() throws IOException {
        client.expect("flush_all 10|flush_all|set k 0 0 1|x", "OK|OK|STORED");
        clock.advanceSeconds(20);
        client.expect("mg k|flush_all " + TestClock.START_UNIX_SECONDS + "|mg k", "HD|OK|EN");
    }

    @Test
    void spacesAndBareLineFeedsAreTolerated() throws IOException {
        assertThat(client.exchange("  set  k  0 0  1 \nx\r\nget   k  k \n"))
                .isEqualTo("STORED\r\n" + "VALUE k 0 1\r\nx\r\n".repeat(2) + "END\r\n");
    }

    @Test
    void malformedLinesAreAnsweredAndTheConnectionGoesOn() throws IOException {
        for (String line : new String[] {"", "get", "gat 1", "set k 0 0", "set k 0 0 -1", "incr k", "delete", "mg"}) {
            client.expect(line, BAD_FORMAT);
        }
        client.expect("GET k|other|stats nonsense|lru_crawler", "ERROR|ERROR|ERROR|ERROR");
        client.expect("gat x k", "CLIENT_ERROR invalid exptime argument");
        client.expect("delete a b c d e", BAD_FORMAT + ".  Usage: delete <key> [noreply]");
        client.expect("version", "VERSION 1.6.45");
    }

    @Test
    void oneGetMayHoldAHundredThousandKeys() throws IOException {
        client.ask("set key:7 0 0 1|a|set key:99999 0 0 1|b");
        String keys = IntStream.range(0, 100_000).mapToObj(i -> " key:" + i).collect(Collectors.joining());
        client.expect("get" + keys, "VALUE key:7 0 1|a|VALUE key:99999 0 1|b|END");
    }

    @Test
    void anHttpRequestClosesTheConnectionBeforeItsBodyIsRead() throws IOException {
        FlagstoneServer server = servers.start("");
        Client browser = servers.connect(server);
        browser.send("POST / HTTP/1.1\r\n\r\nset k 0 0 1\r\nx\r\n");
        assertThat(browser.isClosedByServer()).isTrue();
        servers.connect(server).expect("get k", "END");
    }

    @Test
    void quitAnswersWhatCameBeforeAndNothingAfter() throws IOException {
        client.send("get k\r\nquit\r\nget k\r\n");
        assertThat(client.readToEnd()).isEqualTo("END\r\n");
    }
}
