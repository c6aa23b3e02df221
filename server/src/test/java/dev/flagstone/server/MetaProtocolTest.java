package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetaProtocolTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private final TestClock clock = servers.clock;
    private Client client;

    @BeforeEach
    void connect() throws IOException {
        client = servers.startAndConnect("-I 4k");
    }

    @Test
    void flagsAreAnsweredInTheirOrder() throws IOException {
        client.expect("ms k 2 T100 F9 Oa k s|hi", "HD Oa kk s2");
        client.expect("mg k v s Ob f k t Pproxy Lpath", "VA 2 s2 Ob f9 kk t100|hi");
        client.expect("mg absent v s k Oc", "EN kabsent Oc");
    }

    @Test
    void flagsActInTheirOrder() throws IOException {
        client.ask("ms k 1 T100|1");
        client.expect("mg k t T50|mg k T70 t|ma k t T20|ma k T30 t", "HD t100|HD t70|HD t70|HD t30");
        client.expect("mg a t N10|mg b N10 t T20|mg c T20 N10 t", "HD t-1 W|HD t10 W|HD t10 W");
        client.expect("mg a t|mg b t|mg c t", "HD t10 Z|HD t20 Z|HD t10 Z");
        client.expect("mg k R20 T10|mg k T100 R20|mg k T10 R20", "HD|HD|HD W");
    }

    @Test
    void quietHidesOnlyTheUsualReply() throws IOException {
        client.expect("mg k q|ms k 1 q|1|ma k q|mg k q v", "VA 1|2");
        client.expect("ms k 1 q ME|x|md k q|md k q|ma k q|mg k q !", "NS|NF|NF|CLIENT_ERROR invalid flag");
    }

    @Test
    void oneReaderOfAMissingKeyWinsTheRightToFillIt() throws IOException {
        client.expect("mg k N30 v|mg k N30 v", "VA 0 W||VA 0 Z|");
        client.expect("ms k 1 C" + client.cas("k") + "|x|mg k N30 v t", "HD|VA 1 t-1|x");
    }

    @Test
    void oneReaderWinsAnEarlyRefreshAndTheCasStays() throws IOException {
        client.ask("ms k 1 T100 F3|x");
        String cas = client.cas("k");
        clock.advanceSeconds(70);
        client.expect("mg k R30", "HD");
        clock.advanceSeconds(1);
        client.expect("mg k R30 c|mg k R30 c f t v", "HD c" + cas + " W|VA 1 c" + cas + " f3 t29 Z|x");
        client.expect("get k|cas k 0 0 1 " + cas + "|y|mg k", "VALUE k 3 1|x|END|STORED|HD");
    }

    @Test
    void anInvalidatedItemIsServedAsStaleUntilItIsWrittenAnew() throws IOException {
        client.ask("ms k 3|old");
        String oldCas = client.cas("k");
        client.expect("md k I T30|mg k t v|mg k", "HD|VA 3 t30 X W|old|HD Z X");
        client.expect("ms k 4 C" + oldCas + "|late", "EX");
        client.expect("ms k 4 I T99 C" + oldCas + "|late|mg k t v", "HD|VA 4 t30 Z X|late");
        client.expect("md k I|mg k", "HD|HD X W");
        client.expect("ms k 3 C" + client.cas("k") + "|new|mg k v", "HD|VA 3|new");
    }

    @Test
    void aClientMayChooseTheCas() throws IOException {
        client.expect(
                "ms k 1 E18446744073709551615 c|1|gets k",
                "HD c18446744073709551615|VALUE k 0 1 18446744073709551615|1|END");
        client.expect("ma k C5|ma k C18446744073709551615 E900 c v", "EX|VA 1 c900|2");
        client.expect("md k I E901|mg k c|md k C900|md k C901", "HD|HD c901 X W|EX|HD");
        client.expect("mg k N0 E902 c|ma n N0 E903 c", "HD c902 W|HD c903");
    }

    @Test
    void aGetOmitsTheValueThatTheClientAlreadyHas() throws IOException {
        client.ask("ms k 1 E7|x");
        client.expect("mg k v C7|mg k v C8", "HD|VA 1|x");
    }

    @Test
    void aDeleteMayLeaveAnEmptyItem() throws IOException {
        client.expect("ms k 1 F4 T9|x|md k x|mg k v f t", "HD|HD|VA 0 f0 t-1|");
        client.expect("md k x I T30 F2|mg k s f t", "HD|HD s0 f2 t30 X W");
    }

    @Test
    void anAppendMayCreateItsItem() throws IOException {
        client.expect("ms k 1 MA|b|ms k 1 MA N30 F2 s|b|ms k 1 MP N99 s|a", "NS|HD s1|HD s2");
        client.expect("mg k v t f|ms k 1 MA C999|x", "VA 2 t30 f2|ab|EX");
    }

    @Test
    void aCounterMayBeCreated() throws IOException {
        client.expect("ma n|ma n N60 J10 v t|ma n N60 J10 D5 v|ma n MD D99 v", "NF|VA 2 t60|10|VA 2|15|VA 1|0");
    }

    @Test
    void base64KeysShareThePlainKeySpace() throws IOException {
        client.expect("ms Zm9v 1 b k|x|get foo|mg Zm9v b k", "HD kZm9v b|VALUE foo 0 1|x|END|HD kZm9v b");
        client.expect("mg Zm9! b", "CLIENT_ERROR error decoding key");
    }

    @Test
    void aReadLeavesATraceUnlessItIsUnobserved() throws IOException {
        client.expect("ms k 1|x|mg k h u|mg k h|mg k h", "HD|HD h0|HD h0|HD h1");
        client.expect("ms k 1|x|mg k|mg k h", "HD|HD|HD h1");
    }

    @Test
    void theLastAccessIsTheLastWrite() throws IOException {
        clock.advanceSeconds(5);
        client.ask("ms early 1|x");
        clock.advanceSeconds(10);
        client.ask("ms late 1|x");
        clock.advanceSeconds(3);
        client.expect("mg early l|mg late l", "HD l13|HD l3");
    }

    @Test
    void debugDescribesAnItemWithoutUsingIt() throws IOException {
        client.ask("ms k 1 T50 E77|x");
        clock.advanceSeconds(2);
        client.ask("me k");
        assertThat(client.ask("me k")).matches("ME k exp=48 la=2 cas=77 fetch=no cls=\\d+ size=\\d+");
        assertThat(client.ask("mg k|me aw== b")).contains("ME aw== ", "fetch=yes");
    }

    @Test
    void badFlagsAreNamedAndTheBlockIsSwallowed() throws IOException {
        client.expect("mg k v v", "CLIENT_ERROR duplicate flag");
        client.expect("mg k Tx", "CLIENT_ERROR bad token in command line format");
        client.expect("mg k O" + "x".repeat(31), "EN O" + "x".repeat(31));
        client.expect("ms k 7 O" + "x".repeat(32) + "|version", "CLIENT_ERROR opaque token too long");
        client.expect("ms k 7 MZ|version", "CLIENT_ERROR invalid mode for ms M token");
        client.expect("ms k 7 z|version", "CLIENT_ERROR invalid flag");
        client.expect("ma k MZ", "CLIENT_ERROR invalid mode for ma M token");
        client.expect("mg k" + " v".repeat(30), "CLIENT_ERROR options flags are too long");
    }

    @Test
    void aValueThatIsTooLargeDropsTheOldOne() throws IOException {
        client.expect(
                "ms k 1|x|ms k 4096 q|" + "v".repeat(4096) + "|mg k", "HD|SERVER_ERROR object too large for cache|EN");
    }

    @Test
    void theLargestValueCanStillBeMarked() throws IOException {
        int largest = 4096 - 59 - 1;
        client.expect(
                "ms k " + largest + "|" + "v".repeat(largest) + "|md k I|mg k s", "HD|HD|HD s" + largest + " X W");
    }
}
