package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import io.prometheus.metrics.config.PrometheusProperties;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.exporter.httpserver.HttpErrorHandlingPolicy;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Serves {@link Metrics} and {@link Health} over HTTP, on threads of its own. Without it the library is never loaded. */
final class MetricsEndpoint {
    final InetSocketAddress address;

    private final HTTPServer server;

    MetricsEndpoint(String host, int port, Node node, Health health) throws IOException {
        InetAddress local = resolve(host);
        PrometheusRegistry registry = new PrometheusRegistry();
        registry.register(new Metrics(node, health));
        try {
            // By default the library takes its port from the environment, listens everywhere, and is always healthy.
            server = HTTPServer.builder(PrometheusProperties.builder().build())
                    .inetAddress(local)
                    .port(port)
                    .registry(registry)
                    .errorHandlingPolicy(HttpErrorHandlingPolicy.builder()
                            .errorReporter(e -> Node.logger().log(Level.WARNING, "A scrape of the metrics failed", e))
                            .build())
                    .registerHealthHandler(false)
                    .defaultHandler(exchange -> answer(exchange, health))
                    .buildAndStart();
        } catch (IOException e) {
            String where = Addresses.hostAndPort(new InetSocketAddress(local, port));
            throw new IOException("Cannot serve metrics on " + where + ": " + e.getMessage(), e);
        }
        address = new InetSocketAddress(local, server.getPort());
    }

    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("--metrics-listen names the unknown host '" + host + "'", e);
        }
    }

    private static void answer(HttpExchange exchange, Health health) throws IOException {
        try (exchange) {
            if (!"/health".equals(exchange.getRequestURI().getPath())) {
                send(exchange, HttpURLConnection.HTTP_NOT_FOUND, "There are /metrics and /health");
                return;
            }
            String trouble = health.trouble();
            if (trouble == null) {
                send(exchange, HttpURLConnection.HTTP_OK, "OK");
            } else {
                send(exchange, HttpURLConnection.HTTP_UNAVAILABLE, trouble);
            }
        }
    }

    private static void send(HttpExchange exchange, int status, String line) throws IOException {
        byte[] body = (line + "\n").getBytes(UTF_8);
        boolean head = exchange.getRequestMethod().equals("HEAD");
        exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
        exchange.sendResponseHeaders(status, head ? -1 : body.length);
        if (!head) {
            exchange.getResponseBody().write(body);
        }
    }

    void close() {
        server.close();
    }

    @Override
    public String toString() {
        return "Serving /metrics and /health on http://" + Addresses.hostAndPort(address);
    }
}
