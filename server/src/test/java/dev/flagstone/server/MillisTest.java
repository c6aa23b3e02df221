package dev.flagstone.server;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MillisTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private Client client;

    @BeforeEach
    void connect() throws IOException {
        client = servers.connect(servers.start(""));
    }

    @Test
    void theServerTellsItsTime() throws IOException {
        servers.clock.advance(Duration.ofMillis(7));
        client.expect("flagstone", "FLAGSTONE millis=1800000000007 deadlines counters");
    }

    @Test
    void anItemLivesToTheMillisecond() throws IOException {
        client.expect("ms k 1 U1500|v|mg k d t", "HD|HD d1500 t2");
        servers.clock.advance(Duration.ofMillis(1499));
        client.expect("mg k d|mg k U20 d", "HD d1|HD d20");
        servers.clock.advance(Duration.ofMillis(20));
        client.expect("mg k d", "EN");
    }

    @Test
    void aDeadlineThatWasReadCanBeWrittenBackLater() throws IOException {
        servers.clock.advance(Duration.ofMillis(7));
        client.expect("ms k 1 U1500|v|mg k a", "HD|HD a1507");
        servers.clock.advance(Duration.ofMillis(500));
        client.expect("ms k 1 A1507|w|mg k a d", "HD|HD a1507 d1000");
        client.expect("ms k 1 A507|w|mg k a|ms k 1|v|mg k a", "HD|EN|HD|HD a-1");
    }

    @Test
    void aBinaryNumberIsAddedToOnlyIfItHasTheFlagsAndKeepsAllElse() throws IOException {
        client.expect("ma k MB F7 v", "EN");
        client.expect("ms k 11 F7 U1500|0000000aend|ma k MB F7 D2 f d v", "HD|VA 11 f7 d1500|0000000cend");
        client.expect("ma k MB F7 D18446744073709551615 v", "VA 11|0000000bend");
        client.expect("ma k MB F8 f v|mg k d v", "VA 11 f7|0000000bend|VA 11 d1500|0000000bend");
        client.expect("ms k 7 F7|0000000|ma k MB F7 v", "HD|VA 7|0000000");
    }

    @Test
    void zeroIsDeadAndNoNumberIsADate() throws IOException {
        client.expect("ms k 1|v|mg k d|ms k 1 U0|v|mg k d", "HD|HD d-1|HD|EN");
        client.expect("ms k 1 U7776000000|v|mg k d", "HD|HD d7776000000");
        client.expect("ms k 1 U1152921504606846976|v|mg k", "HD|HD");
    }

    @Test
    void aTimeThatIsNoneIsRefused() throws IOException {
        for (String flag : new String[] {"U", "U-1", "U1s", "U1152921504606846977", "U18446744073709551615"}) {
            client.expect("mg k " + flag, "CLIENT_ERROR bad token in command line format");
        }
    }
}
