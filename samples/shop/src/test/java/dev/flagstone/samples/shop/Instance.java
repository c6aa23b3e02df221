package dev.flagstone.samples.shop;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shop's fat jar, running on a free port of 127.0.0.1. Its log is a file beside the jar. */
final class Instance implements AutoCloseable {
    private static final Pattern STARTED = Pattern.compile("(?s)Tomcat started on port (\\d+).*Started Shop");
    private static final Duration PATIENCE = Duration.ofSeconds(100);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    final String name;

    private final Path log;
    private final Process process;
    private String address;

    Instance(String name, Path jar, Map<String, String> environment) throws IOException {
        this.name = name;
        log = jar.resolveSibling("shop-" + name + ".log");
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                // It lives for seconds, so it only has to start quickly.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "-jar",
                jar.toString(),
                "--server.port=0");
        builder.environment().putAll(environment);
        process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    private String address() throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (address == null) {
            Matcher started = STARTED.matcher(Files.readString(log));
            if (started.find()) {
                address = "http://127.0.0.1:" + started.group(1);
            } else if (!process.isAlive() || System.nanoTime() - deadline > 0) {
                throw new IOException("The shop did not start:\n" + Files.readString(log));
            } else {
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
        return address;
    }

    String ask(String method, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(address() + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(PATIENCE)
                .build();
        HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(method + " " + path + " gave " + response.statusCode() + "; see " + log);
        }
        return response.body();
    }

    /** Returns the value of one of Micrometer's meters. */
    long meter(String nameAndTags) throws IOException, InterruptedException {
        String json = ask("GET", "/actuator/metrics/" + nameAndTags);
        return (long) Double.parseDouble(json.replaceFirst(".*\"value\":([0-9.]+).*", "$1"));
    }

    /** Returns the warnings and errors that it has logged. */
    List<String> complaints() throws IOException {
        return Files.readAllLines(log).stream()
                .filter(line -> line.contains(" WARN ") || line.contains(" ERROR "))
                .toList();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
