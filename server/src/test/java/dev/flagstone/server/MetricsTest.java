package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsTest {
    @RegisterExtension
    final Servers servers = new Servers();

    record Reply(int status, String body) {}

    static Reply get(int port, String path) throws IOException {
        return get(port, path, "text/plain");
    }

    static Reply get(int port, String path, String accept) throws IOException {
        HttpURLConnection http = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        http.setReadTimeout(30_000);
        http.setRequestProperty("Accept", accept);
        try (InputStream body = http.getResponseCode() == 200 ? http.getInputStream() : http.getErrorStream()) {
            return new Reply(http.getResponseCode(), new String(body.readAllBytes(), UTF_8));
        } finally {
            http.disconnect();
        }
    }

    @Test
    void theFiguresHaveTheNamesThatMemcachedsExporterGivesThem() throws IOException {
        FlagstoneServer server = servers.start("--metrics-port 0 -m 32");
        servers.connect(server).ask("set a 0 0 1|x|set b 0 0 1|x|get a a a c|cas a 0 0 1 99|y|delete b");
        servers.clock.advanceSeconds(5);

        assertThat(get(server.metricsPort(), "/metrics").body().lines())
                .contains(
                        "# TYPE memcached_commands_total counter",
                        "memcached_commands_total{command=\"get\",status=\"hit\"} 3.0",
                        "memcached_commands_total{command=\"get\",status=\"miss\"} 1.0",
                        "memcached_commands_total{command=\"set\",status=\"hit\"} 2.0",
                        "memcached_commands_total{command=\"cas\",status=\"badval\"} 1.0",
                        "memcached_commands_total{command=\"delete\",status=\"hit\"} 1.0",
                        "flagstone_login_errors_total 0.0",
                        "flagstone_tls_handshake_errors_total 0.0",
                        "memcached_current_items 1.0",
                        "memcached_items_total 2.0",
                        "memcached_items_evicted_total 0.0",
                        "memcached_current_connections 1.0",
                        "memcached_limit_bytes 3.3554432E7",
                        "memcached_uptime_seconds 5.0",
                        "memcached_version{version=\"1.6.45\"} 1.0");
        String protobuf = "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding=delimited";
        assertThat(get(server.metricsPort(), "/metrics", protobuf).body())
                .contains("memcached_current_items")
                .doesNotContain("# TYPE");
        assertThat(get(server.metricsPort(), "/other").status()).isEqualTo(404);
    }

    @Test
    void theHealthCheckFailsWhileOneEventLoopIsStuck() throws Exception {
        CompletableFuture<Boolean> stuck = new CompletableFuture<>();
        CompletableFuture<Boolean> freed = new CompletableFuture<>();
        Clock clock = new Clock() {
            @Override
            public long nanos() {
                return 0;
            }

            @Override
            public long unixMillis() {
                stuck.complete(true);
                freed.join();
                return 0;
            }
        };
        Options options = Options.parse("-p", "0", "-t", "2", "--metrics-port", "0");
        FlagstoneServer server = servers.own(FlagstoneServer.start(options, clock));
        servers.own(() -> freed.complete(true));
        int port = server.metricsPort();
        Servers.await("health", () -> get(port, "/health").equals(new Reply(200, "OK\n")));

        servers.connect(server).send("flagstone\r\n");
        stuck.join();

        assertThat(get(port, "/health")).isEqualTo(new Reply(503, "An event loop has not answered within 1000 ms\n"));
        freed.complete(true);
        Servers.await("recovery", () -> get(port, "/metrics").body().contains("\nmemcached_up 1.0\n"));
    }

    @Test
    void thePortIsOnLoopbackIsUnhealthyUntilTheServerAcceptsAndClosesWithIt() throws IOException {
        List<String> said = new ArrayList<>();
        FlagstoneServer server = servers.own(FlagstoneServer.start(
                Options.parse("-p", "0", "--metrics-port", "0"), servers.clock, (level, line) -> {
                    said.add(line);
                    try {
                        said.add(get(Integer.parseInt(line.replaceFirst(".*:", "")), "/health")
                                .toString());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }));
        int port = server.metricsPort();

        assertThat(said.get(0)).endsWith(" http://127.0.0.1:" + port);
        assertThat(said.get(1)).contains("503", "starting");
        server.close();
        assertThatExceptionOfType(ConnectException.class).isThrownBy(() -> new Client(port).close());
    }

    @Test
    void thereIsNoPortUnlessItIsAskedForAndABadOneStopsTheStart() {
        FlagstoneServer plain = servers.start("");
        assertThatIllegalStateException().isThrownBy(plain::metricsPort);
        assertThatExceptionOfType(UncheckedIOException.class)
                .isThrownBy(() -> servers.start("--metrics-port " + plain.port()))
                .withMessageStartingWith("Cannot serve metrics on 127.0.0.1:" + plain.port());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> servers.start("--metrics-port 65536"))
                .withMessageContaining("--metrics-port must be from 0 to 65535");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> servers.start("--metrics-listen 127.0.0.1"))
                .withMessageContaining("needs --metrics-port");
    }
}
