package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** What a warm restart keeps. */
class WarmRestartTest extends Restarts {
    /** One of Hibernate's records, with a state of 200 bytes and no log. */
    private static final String RECORD = "\1\0\0\0\310" + "f".repeat(16) + "s".repeat(200);

    @Test
    void itemsKeepTheirValuesFlagsAndVersionsAndTheCounterGoesOn() throws IOException {
        start();
        String large = "0123456789".repeat(100_000);
        client.expect("set a 4294967295 0 1|x|set empty 0 0 0||ms large 1000000|" + large, "STORED|STORED|HD");
        client.expect(
                "ms own 1 E77|y|ms AAEg 1 b|z|ms gone 1 c|g|md gone|get a",
                "HD|HD|HD c6|HD|VALUE a 4294967295 1|x|END");

        restartAfter(1);

        assertThat(said.get(1)).startsWith("Saved 5 items to " + file);
        assertThat(lastSaid()).startsWith("Restored 5 items from " + file);
        client.expect("mg a h|mg empty h|mg own c v|mg AAEg b v|mg gone", "HD h1|HD h0|VA 1 c77|y|VA 1|z|EN");
        client.expect("gets a empty", "VALUE a 4294967295 1 1|x|VALUE empty 0 0 2||END");
        client.expect("mg large v", "VA 1000000|" + large);
        client.expect("cas a 0 0 1 1|w|mg a c", "STORED|HD c7");
    }

    @Test
    void holdsAndStaleMarksSurvive() throws IOException {
        start();
        client.expect(
                "delete held 60|ms stale 1|x|md stale I|ms won 1|x|md won I|mg won", "NOT_FOUND|HD|HD|HD|HD|HD X W");

        restartAfter(30);

        client.expect("add held 0 0 1|x|mg stale|mg won", "NOT_STORED|HD X W|HD Z X");
        servers.clock.advanceSeconds(30);
        client.expect("add held 0 0 1|x", "STORED");
    }

    @Test
    void timeSpentStoppedCountsAgainstDeadlines() throws IOException {
        start();
        client.expect("ms short 1 T20|x|ms long 1 T100|x|ms eternal 1|x", "HD|HD|HD");
        servers.clock.advanceSeconds(10);

        restartAfter(30);

        assertThat(lastSaid()).startsWith("Restored 2 items").endsWith("; 1 had expired");
        client.expect("mg short|mg long t|mg eternal t", "EN|HD t60|HD t-1");
        restartAfter(30);
        client.expect("mg long t", "HD t30");
        servers.clock.advanceSeconds(30);
        client.expect("mg long", "EN");
    }

    @Test
    void aDeadlineThatWasReadBeforeTheRestartMeansTheSameAfterIt() throws IOException {
        start();
        servers.clock.advanceSeconds(1000);
        client.expect("ms k 1 T100|x|mg k a c", "HD|HD a1100000 c1");

        restartAfter(30);

        client.expect("mg k a|ms k 1 C1 A1100000|y|mg k t", "HD a1100000|HD|HD t70");
    }

    @Test
    void aWallClockThatIsSetBackProlongsNothing() throws IOException {
        start();
        client.expect("ms k 1 T100|x", "HD");
        server.close();
        wallClockError = Duration.ofSeconds(-20);
        restartAfter(30);
        client.expect("mg k t", "HD t70");

        server.close();
        wallClockError = Duration.ofDays(-1);
        restartAfter(30);
        client.expect("mg k t", "HD t40");
    }

    @Test
    void afterARebootTheWallClockCountsAndIfItWentBackEveryDeadlineHasPassed() throws IOException {
        start();
        client.expect("ms k 1 T100|x|ms eternal 1|x", "HD|HD");
        server.close();
        boot = new UUID(3, 4);
        wallClockError = Duration.ofSeconds(30);
        start();
        client.expect("mg k t", "HD t70");

        server.close();
        boot = new UUID(5, 6);
        wallClockError = Duration.ZERO;
        start();

        assertThat(lastSaid()).contains("the clock has gone back");
        client.expect("mg k|mg eternal", "EN|HD");
    }

    @Test
    void aPendingFlushComesAtItsTime() throws IOException {
        start();
        client.expect("ms k 1|x|flush_all 100", "HD|OK");

        restartAfter(30);

        servers.clock.advanceSeconds(69);
        client.expect("mg k", "HD");
        servers.clock.advanceSeconds(1);
        client.expect("mg k", "EN");
    }

    @Test
    void aFlushThatFellDueMeanwhileLeavesOnlyTheCounter() throws IOException {
        start();
        client.expect("ms k 1|x|flush_all 10", "HD|OK");

        restartAfter(30);

        client.expect("mg k|ms k 1 c|y", "EN|HD c2");
        servers.clock.advanceSeconds(30);
        client.expect("mg k", "HD");
    }

    @Test
    void everyWriteThatWasAcknowledgedWhileTheServerStoppedIsSaved() throws Exception {
        start();
        fill("ballast", 20_000, "v");
        client.expect("set n 0 0 1|0", "STORED");
        AtomicLong acknowledged = new AtomicLong();
        Client writer = client;
        CompletableFuture<?> counting = CompletableFuture.runAsync(() -> {
            try {
                while (true) {
                    acknowledged.set(Long.parseLong(writer.ask("incr n 1")));
                }
            } catch (IOException stopped) {
                // That is the end of the count.
            }
        });
        Servers.await("some writes", () -> acknowledged.get() > 100);

        restartAfter(0);

        counting.join();
        assertThat(Long.parseLong(client.ask("incr n 0"))).isBetween(acknowledged.get(), acknowledged.get() + 1);
    }

    @Test
    void aSmallerMemoryKeepsWhatGuardsOtherItemsAndThenWhatWasRead() throws IOException {
        start("-m", "32");
        fill("~~ledger:shop/Product:", 30_000, RECORD);
        fill("plain", 30_000, "v".repeat(200));
        fill("read", 100, "v".repeat(200));
        for (int i = 0; i < 100; i++) {
            client.expect("mg read" + i, "HD");
        }
        fill("~~ledger:shop/Marked:", 100, RECORD + "+12345678");
        fill("~~ledger:shop/:r.Product", 100, "");
        fill("~~history:shop", 100, "1 47DEQpj8 1 5");
        for (int i = 0; i < 100; i++) {
            client.expect("mg ~~47DEQpj8:shop/c" + i + ": N0|delete held" + i + " 60", "HD W|NOT_FOUND");
        }

        restartAfter(0, "-m", "4");

        assertThat(lastSaid()).endsWith("did not fit -m or -I");
        assertThat(client.stat("curr_items")).isBetween(10_000L, 20_000L);
        fill("after", 3000, "v".repeat(200));
        assertThat(client.stat("evictions")).isPositive();
        for (int i = 0; i < 100; i++) {
            client.expect(
                    "mg ~~ledger:shop/Marked:#|mg ~~ledger:shop/:r.Product#|mg ~~history:shop#|mg ~~47DEQpj8:shop/c#:|add held# 0 0 1|x|mg read#"
                            .replace("#", "" + i),
                    "HD|HD|HD|HD Z|NOT_STORED|HD");
        }
    }

    @Test
    void ifTheGuardsDoNotFitNothingIsRestored() throws IOException {
        start("-m", "32");
        fill("~~ledger:shop/Marked:", 20_000, RECORD + "+12345678");
        client.expect("ms k 1|x|mg k", "HD|HD");

        restartAfter(0, "-m", "2");

        assertThat(lastSaid()).startsWith("Starting empty").contains("more holds, markers and marks than -m");
        assertThat(client.stat("curr_items")).isZero();
    }

    @Test
    void aSmallerItemLimitLeavesOutWhatIsOverIt() throws IOException {
        start();
        fill("huge", 1, "v".repeat(900_000));
        fill("large", 1, "v".repeat(2000));
        fill("small", 1, "v".repeat(900));

        restartAfter(0, "-I", "1k", "-o", "eviction=adaptive");

        assertThat(lastSaid()).startsWith("Restored 1 item ").endsWith("; 2 did not fit -m or -I");
        client.expect("mg huge0|mg large0|mg small0 s", "EN|EN|HD s900");
    }

    @Test
    void aPrefixThatIsBypassedIsLeftOutThoughTheCacheWasFlushedSince() throws IOException {
        start();
        for (String prefix : new String[] {"a/b", "a/", "a/c", "z"}) {
            assertThat(client.ask("flagstone bypass =" + prefix)).startsWith("FLAGSTONE");
        }
        client.expect("flagstone bypass b|flush_all", "CLIENT_ERROR bad command line format|OK");
        client.expect("ms a 1 q|x|ms a/b 1 q|x|ms a/d 1 q|x|ms b 1 q|x|ms z 1 q|x", "");

        restartAfter(0);

        assertThat(said.get(1)).endsWith("; 3 left out for clients with on-outage = bypass");
        client.expect("mg a|mg a/b|mg a/d|mg b|mg z", "HD|EN|EN|HD|EN");
    }

    @Test
    void withMorePrefixesThanItCanKeepTheServerSavesNothing() throws IOException {
        start();
        for (int i = 0; i <= Bypassed.MAX_PREFIXES; i += 1000) {
            StringBuilder requests = new StringBuilder();
            for (int j = i; j < i + 1000; j++) {
                requests.append("flagstone bypass =" + j + "/\r\n");
            }
            client.exchange(requests.toString());
        }
        client.expect("ms k 1|x", "HD");

        restartAfter(0);

        client.expect("mg k", "EN");
    }
}
