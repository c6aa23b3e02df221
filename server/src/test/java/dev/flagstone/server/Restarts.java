package dev.flagstone.server;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** One server after another on one restart file, on a machine whose clocks the test sets. */
abstract class Restarts {
    @RegisterExtension
    final Servers servers = new Servers();

    final List<String> said = new CopyOnWriteArrayList<>();

    Path file;
    FlagstoneServer server;
    Client client;

    volatile UUID boot = new UUID(1, 2);
    volatile Duration wallClockError = Duration.ZERO;

    @BeforeEach
    void chooseFile(@TempDir Path folder) throws IOException {
        file = folder.toRealPath().resolve("items");
    }

    void start(String... options) throws IOException {
        List<String> all = new ArrayList<>(List.of("-p", "0", "-t", "2", "-e", file.toString()));
        all.addAll(List.of(options));
        Clock clock = new Clock() {
            @Override
            public long nanos() {
                return servers.clock.nanos();
            }

            @Override
            public long unixMillis() {
                return servers.clock.unixMillis() + wallClockError.toMillis();
            }

            @Override
            public UUID boot() {
                return boot;
            }
        };
        server = servers.own(FlagstoneServer.start(
                Options.parse(all.toArray(String[]::new)), clock, (level, line) -> said.add(line)));
        client = servers.connect(server);
    }

    void restartAfter(long seconds, String... options) throws IOException {
        server.close();
        servers.clock.advanceSeconds(seconds);
        start(options);
    }

    String lastSaid() {
        return said.get(said.size() - 1);
    }

    void fill(String prefix, int count, String value) throws IOException {
        StringBuilder requests = new StringBuilder();
        for (int i = 0; i < count; i++) {
            requests.append("ms " + prefix + i + " " + value.length() + " q\r\n" + value + "\r\n");
        }
        client.exchange(requests.toString());
    }
}
