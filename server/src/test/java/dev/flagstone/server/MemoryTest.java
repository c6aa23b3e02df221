package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private static void fill(Client client, String prefix, int count, int size, int exptime) throws IOException {
        String rest = " 0 " + exptime + " " + size + " noreply\r\n" + "v".repeat(size) + "\r\n";
        StringBuilder requests = new StringBuilder();
        for (int i = 0; i < count; i++) {
            requests.append("set ").append(prefix).append(i).append(rest);
        }
        assertThat(client.exchange(requests.toString())).isEmpty();
    }

    private static int present(Client client, String prefix, int count) throws IOException {
        StringBuilder requests = new StringBuilder();
        for (int i = 0; i < count; i++) {
            requests.append("mg ").append(prefix).append(i).append(" q\r\n");
        }
        return client.exchange(requests.toString()).length() / "HD\r\n".length();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lru", "adaptive"})
    void aFullCacheOfSmallItemsStillTakesALargeValue(String eviction) throws IOException {
        Client client = servers.startAndConnect("-m 16 -o eviction=" + eviction);
        fill(client, "small", 400_000, 20, 0);
        assertThat(client.stat("evictions")).isPositive();
        String value = "0123456789".repeat(90_000);
        client.expect("ms large 900000|" + value, "HD");
        assertThat(client.ask("mg large v").equals("VA 900000|" + value)).isTrue();
        assertThat(Long.parseLong(client.stats("slabs").get("total_malloced"))).isLessThanOrEqualTo(16 << 20);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 1000, 50_000})
    void noLiveItemIsEvictedWhileExpiredOnesHoldTheMemory(int newSize) throws IOException {
        Client client = servers.startAndConnect("-m 16");
        fill(client, "live", 30_000, 100, 0);
        fill(client, "brief", 65_000, 100, 10);
        assertThat(client.stat("evictions")).isZero();
        servers.clock.advanceSeconds(10);
        int count = 7_000_000 / (newSize + 40);
        fill(client, "new", count, newSize, 0);
        assertThat(client.stat("evictions")).isZero();
        assertThat(present(client, "live", 30_000)).isEqualTo(30_000);
        assertThat(present(client, "new", count)).isEqualTo(count);
    }

    @Test
    void whatIsReadOutlivesWhatIsNot() throws IOException {
        Client client = servers.startAndConnect("-m 8");
        fill(client, "hot", 1000, 100, 0);
        fill(client, "cold", 1000, 100, 0);
        for (int round = 0; round < 20; round++) {
            assertThat(present(client, "hot", 1000)).isEqualTo(1000);
            fill(client, "round" + round + ":", 10_000, 100, 0);
        }
        assertThat(present(client, "cold", 1000)).isZero();
    }

    @Test
    void withEvictionsDisabledAFullCacheRefusesAndKeepsWhatItHas() throws IOException {
        Client client = servers.startAndConnect("-m 8 -M");
        fill(client, "k", 10_000, 1000, 0);
        long held = client.stat("curr_items");
        assertThat(client.stat("store_no_memory")).isPositive().isEqualTo(10_000 - held);
        assertThat(present(client, "k", 10_000)).isEqualTo(held);
        client.expect("set k0 0 0 500000|" + "v".repeat(500_000), "SERVER_ERROR out of memory storing object");
        client.expect("mg k0|mg k1", "EN|HD");
        assertThat(client.stat("evictions")).isZero();
    }

    @Test
    void theLimitCanBeLoweredAndRaisedWhileServing() throws IOException {
        Client client = servers.startAndConnect("-m 16");
        fill(client, "a", 12_000, 1000, 0);
        client.expect("cache_memlimit 8", "OK");
        assertThat(client.stat("bytes")).isBetween(4L << 20, 8L << 20);
        client.expect("cache_memlimit 32", "OK");
        fill(client, "b", 20_000, 1000, 0);
        assertThat(present(client, "b", 20_000)).isEqualTo(20_000);
        client.expect("cache_memlimit 7", "MEMLIMIT_TOO_SMALL cannot set maxbytes to less than 8m");
        assertThat(client.ask("cache_memlimit 999999999")).startsWith("MEMLIMIT_ADJUST_FAILED");
    }
}
