package dev.flagstone.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.spotify.folsom.GetResult;
import com.spotify.folsom.MemcacheClient;
import com.spotify.folsom.MemcacheClientBuilder;
import com.spotify.folsom.MemcacheStatus;
import java.net.InetSocketAddress;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import net.rubyeye.xmemcached.GetsResponse;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.command.BinaryCommandFactory;
import net.rubyeye.xmemcached.command.TextCommandFactory;
import net.spy.memcached.CASResponse;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.MemcachedClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "binary = {0}")
@ValueSource(booleans = {false, true})
class JavaClientsTest {
    private static final List<String> KEYS =
            IntStream.range(0, 500).mapToObj(i -> "key:" + i).toList();
    private static final String LARGE = "0123456789".repeat(50_000);

    @RegisterExtension
    final Servers servers = new Servers();

    @Parameter
    boolean binary;

    private InetSocketAddress address;

    @BeforeEach
    void start() {
        address = (InetSocketAddress)
                servers.start(binary ? "-B binary" : "-B ascii").addresses().get(0);
    }

    @Test
    void xmemcachedWorks() throws Exception {
        XMemcachedClientBuilder builder = new XMemcachedClientBuilder(List.of(address));
        builder.setCommandFactory(binary ? new BinaryCommandFactory() : new TextCommandFactory());
        builder.setOpTimeout(30_000);
        var client = builder.build();
        servers.own(client::shutdown);

        assertThat(client.add("k", 10, "b")).isTrue();
        assertThat(client.add("k", 10, "other")).isFalse();
        assertThat(client.append("k", "c") && client.prepend("k", "a")).isTrue();
        GetsResponse<String> read = client.gets("k");
        assertThat(read.getValue()).isEqualTo("abc");
        assertThat(client.cas("k", 10, LARGE, read.getCas())).isTrue();
        assertThat(client.cas("k", 10, "late", read.getCas())).isFalse();
        assertThat(client.touch("k", 100)).isTrue();
        servers.clock.advanceSeconds(99);
        assertThat(LARGE.equals(client.get("k"))).isTrue();
        assertThat(client.incr("n", 5, 10)).isEqualTo(10);
        assertThat(client.decr("n", 3)).isEqualTo(7);
        for (String key : KEYS) {
            client.setWithNoReply(key, 0, key);
        }
        assertThat(client.<String>get(KEYS)).hasSize(500).containsEntry("key:499", "key:499");
        assertThat(client.delete("n")).isTrue();
        assertThat(client.getStats().get(address)).containsEntry("curr_items", "501");
        assertThat(client.getVersions()).containsValue("1.6.45");
        client.flushAll();
        assertThat(client.replace("k", 0, "gone")).isFalse();
    }

    @Test
    void spymemcachedWorks() throws Exception {
        ConnectionFactoryBuilder builder = new ConnectionFactoryBuilder()
                .setProtocol(binary ? ConnectionFactoryBuilder.Protocol.BINARY : ConnectionFactoryBuilder.Protocol.TEXT)
                .setOpTimeout(30_000);
        MemcachedClient client = new MemcachedClient(builder.build(), List.of(address));
        servers.own(client::shutdown);

        assertThat(client.add("k", 10, "b").get()).isTrue();
        assertThat(client.add("k", 10, "other").get()).isFalse();
        assertThat(client.append("k", "c").get() && client.prepend("k", "a").get())
                .isTrue();
        assertThat(client.get("k")).isEqualTo("abc");
        long cas = client.gets("k").getCas();
        assertThat(client.cas("k", cas, 10, LocalDate.EPOCH)).isEqualTo(CASResponse.OK);
        assertThat(client.cas("k", cas, 10, "late")).isEqualTo(CASResponse.EXISTS);
        assertThat(client.touch("k", 100).get()).isTrue();
        servers.clock.advanceSeconds(99);
        assertThat(client.get("k")).isEqualTo(LocalDate.EPOCH);
        assertThat(client.incr("n", 5, 10)).isEqualTo(10);
        assertThat(client.decr("n", 3)).isEqualTo(7);
        for (String key : KEYS) {
            var unused = client.set(key, 0, key);
        }
        assertThat(client.getBulk(KEYS)).hasSize(500).containsEntry("key:499", "key:499");
        assertThat(client.delete("n").get()).isTrue();
        assertThat(client.getStats().get(address)).containsEntry("curr_items", "501");
        assertThat(client.getVersions()).containsValue("1.6.45");
        assertThat(client.flush().get()).isTrue();
        assertThat(client.replace("k", 0, "gone").get()).isFalse();
    }

    @Test
    void folsomWorks() throws Exception {
        MemcacheClientBuilder<String> builder = MemcacheClientBuilder.newStringClient()
                .withAddress("127.0.0.1", address.getPort())
                .withConnectionTimeoutMillis(30_000);
        MemcacheClient<String> client = binary ? builder.connectBinary() : builder.connectAscii();
        servers.own(client::shutdown);
        client.awaitConnected(30, SECONDS);

        assertThat(join(client.add("k", "b", 0))).isEqualTo(MemcacheStatus.OK);
        assertThat(join(client.add("k", "other", 0))).isNotEqualTo(MemcacheStatus.OK);
        join(client.append("k", "c"));
        join(client.prepend("k", "a"));
        GetResult<String> read = join(client.casGet("k"));
        assertThat(read.getValue()).isEqualTo("abc");
        assertThat(join(client.set("k", LARGE, 0, read.getCas()))).isEqualTo(MemcacheStatus.OK);
        assertThat(join(client.set("k", "late", 0, read.getCas()))).isEqualTo(MemcacheStatus.KEY_EXISTS);
        assertThat(join(client.touch("k", 0))).isEqualTo(MemcacheStatus.OK);
        assertThat(LARGE.equals(join(client.get("k")))).isTrue();
        for (String key : KEYS) {
            join(client.set(key, key, 0));
        }
        assertThat(join(client.get(KEYS))).isEqualTo(KEYS);
        assertThat(join(client.delete("key:0"))).isEqualTo(MemcacheStatus.OK);
        Map<String, String> stats =
                join(client.getStats("")).values().iterator().next().getStats();
        assertThat(stats).containsEntry("curr_items", "500");
        assertThat(join(client.flushAll(0))).isEqualTo(MemcacheStatus.OK);
        assertThat(join(client.get("k"))).isNull();
    }

    private static <T> T join(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}
