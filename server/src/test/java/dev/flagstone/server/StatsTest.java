package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StatsTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private FlagstoneServer server;
    private Client client;

    @BeforeEach
    void connect() throws IOException {
        server = servers.start("-t 2 -m 32 -c 50 -f 1.5 -n 100 -b 77 -R 5");
        client = servers.connect(server);
    }

    @Test
    void theCountersOfAllThreadsAddUp() throws IOException {
        client.ask("set a 0 0 1|1|get a b");
        servers.connect(server).ask("get a|incr a 1|decr b 1|touch a 0|delete b");
        servers.clock.advanceSeconds(7);
        assertThat(client.stats(""))
                .containsAllEntriesOf(Map.of("cmd_get", "3", "get_hits", "2", "get_misses", "1", "cmd_set", "1"))
                .containsAllEntriesOf(
                        Map.of("incr_hits", "1", "decr_misses", "1", "cmd_touch", "1", "delete_misses", "1"))
                .containsAllEntriesOf(Map.of("curr_items", "1", "curr_connections", "2", "total_connections", "2"))
                .containsAllEntriesOf(Map.of("uptime", "7", "time", "1800000007", "limit_maxbytes", "33554432"));
    }

    @Test
    void theBytesOnTheWireAreCounted() throws IOException {
        client.send("get k\r\n");
        client.line();
        client.send("stats\r\n");
        assertThat(client.exchange(""))
                .contains("STAT bytes_written 5\r\n")
                .containsPattern("STAT bytes_read 1[48]\r\n");
    }

    @Test
    void aResetClearsTheCountersAndNotTheLevels() throws IOException {
        client.expect("set a 0 0 1|1|mg a|stats reset|mg b", "STORED|HD|RESET|EN");
        assertThat(client.stats(""))
                .containsAllEntriesOf(Map.of("cmd_get", "1", "get_hits", "0", "cmd_set", "0", "total_items", "0"))
                .containsAllEntriesOf(Map.of("curr_items", "1", "curr_connections", "1"));
    }

    @Test
    void theSettingsAreThoseInForce() throws IOException {
        client.expect("cache_memlimit 16|verbosity 1", "OK|OK");
        Map<String, String> settings = client.stats("settings");
        assertThat(settings)
                .containsAllEntriesOf(Map.of("maxbytes", "16777216", "maxconns", "50", "growth_factor", "1.50"))
                .containsAllEntriesOf(Map.of("tcpport", "" + server.port(), "inter", "127.0.0.1", "verbosity", "1"))
                .containsAllEntriesOf(Map.of("tcp_backlog", "77", "reqs_per_event", "5", "num_threads", "2"));
        assertThat(Integer.parseInt(settings.get("chunk_size"))).isBetween(100, 200);
    }

    @Test
    void aLongPipelineYieldsToOtherConnections() throws IOException {
        client.ask("mg k|".repeat(49) + "mg k");
        assertThat(client.stat("conn_yields")).isPositive();
    }

    @Test
    void itemsSlabsAndDumpsAgreeOnTheSizeClasses() throws IOException {
        client.ask("ms a 1|x|ms b 1|x|ms c 1000|" + "x".repeat(1000));
        String large = client.ask("me c").replaceAll(".* cls=(\\d+) .*", "$1");
        assertThat(client.stats("items")).isEqualTo(Map.of("items:1:number", "2", "items:" + large + ":number", "1"));
        Map<String, String> slabs = client.stats("slabs");
        assertThat(slabs).containsAllEntriesOf(Map.of("active_slabs", "2", "1:used_chunks", "2"));
        assertThat(Integer.parseInt(slabs.get(large + ":chunk_size"))).isBetween(1000, 1800);
        client.expect("lru_crawler mgdump " + large, "OK|mg c|EN");
        client.expect("lru_crawler mgdump x", "BADCLASS invalid class id");
    }

    @Test
    void anItemWithStateIsListedInTheClassThatItLiesIn() throws IOException {
        Client fine = servers.startAndConnect("");
        fine.ask("ms k 20 E7|" + "x".repeat(20));
        String id = fine.stats("items").keySet().iterator().next().split(":", -1)[1];
        assertThat(fine.ask("me k")).contains(" cls=" + id + " ");
        fine.expect("lru_crawler mgdump " + id, "OK|mg k|EN");
    }

    @Test
    void aCachedumpListsOneClassUpToALimit() throws IOException {
        client.ask("ms a 2 T100|xy|ms b 0||ms YSBi 0 b||delete held 9|ms c 1000|" + "x".repeat(1000));
        assertThat(client.ask("stats cachedump 1 0").split("\\|", -1))
                .containsExactlyInAnyOrder("ITEM a [2 b; 1800000100 s]", "ITEM b [0 b; 0 s]", "END");
        assertThat(client.ask("stats cachedump 1 1")).matches("ITEM [ab] [^|]+\\|END");
        client.expect("stats cachedump 0 0|stats cachedump 2 0|stats cachedump 4294967295 0", "END|END|END");
        client.expect("stats cachedump 1", "CLIENT_ERROR bad command line format");
    }

    @Test
    void eachConnectionIsListedWithItsIdleTime() throws IOException {
        Client idle = servers.connect(server);
        idle.ask("version");
        servers.clock.advanceSeconds(9);
        Map<String, String> connections = client.stats("conns");
        String address = "tcp:127.0.0.1:" + idle.socket.getLocalPort();
        String id = connections.keySet().stream()
                .filter(name -> connections.get(name).equals(address))
                .findFirst()
                .orElseThrow()
                .replace("addr", "");
        assertThat(connections)
                .containsAllEntriesOf(Map.of("0:addr", "tcp:127.0.0.1:" + server.port(), "0:state", "conn_listening"))
                .containsAllEntriesOf(Map.of(id + "secs_since_last_cmd", "9", id + "state", "conn_waiting"))
                .containsValue("conn_parse_cmd");
    }

    @Test
    void aMetadumpEncodesKeysAndEndsItsLinesWithALineFeed() throws IOException {
        client.ask("ms YSBiL8Op 1 b T100 F5 E42|x");
        servers.clock.advanceSeconds(3);
        assertThat(client.exchange("lru_crawler metadump hash\r\n"))
                .matches(
                        "OK\r\nkey=a%20b%2F%C3%A9 exp=1800000100 la=1800000000 cas=42 fetch=no cls=1 size=\\d+ flags=5 \nEND\r\n");
        client.expect("lru_crawler mgdump all", "OK|mg YSBiL8Op b|EN");
    }

    @Test
    void aDumpListsEachKeyOnceWhileOthersAreServed() throws IOException {
        List<String> keys = IntStream.range(0, 50_000).mapToObj(i -> "key:" + i).toList();
        client.exchange(keys.stream().map(key -> "ms " + key + " 0 q\r\n\r\n").collect(Collectors.joining()));
        client.send("lru_crawler metadump all\r\n");
        assertThat(client.line()).isEqualTo("OK\r\n");
        servers.connect(server).expect("mg key:1", "HD");
        List<String> listed = client.exchange("")
                .lines()
                .filter(line -> !line.equals("END"))
                .map(line -> line.substring("key=".length(), line.indexOf(' ')).replace("%3A", ":"))
                .sorted()
                .toList();
        assertThat(listed).isEqualTo(keys.stream().sorted().toList());
    }
}
