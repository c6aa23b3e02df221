package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The commands that read and then write, from four threads at once. */
class RaceTest {
    private static final int CLIENTS = 4;
    private static final int ROUNDS = 10_000;

    @RegisterExtension
    final Servers servers = new Servers();

    private FlagstoneServer server;

    @BeforeEach
    void start() {
        server = servers.start("-t " + CLIENTS);
    }

    /** Has every client send the same requests, and returns the lines that they got. */
    private List<String> race(IntFunction<String> request) throws Exception {
        String requests = IntStream.range(0, ROUNDS).mapToObj(request).collect(Collectors.joining());
        List<FutureTask<String>> tasks = new ArrayList<>();
        for (int i = 0; i < CLIENTS; i++) {
            Client client = servers.connect(server);
            tasks.add(new FutureTask<>(() -> client.exchange(requests)));
        }
        tasks.forEach(task -> new Thread(task).start());
        List<String> lines = new ArrayList<>();
        for (FutureTask<String> task : tasks) {
            task.get().lines().forEach(lines::add);
        }
        return lines;
    }

    @Test
    void noIncrementIsLostOrRepeated() throws Exception {
        servers.connect(server).ask("ms n 1|0");
        assertThat(race(i -> "incr n 1\r\n").stream()
                        .map(Integer::valueOf)
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.rangeClosed(1, CLIENTS * ROUNDS).boxed().toList());
    }

    @Test
    void noAppendIsLost() throws Exception {
        assertThat(race(i -> "ms k 1 MA N0 q\r\nx\r\n")).isEmpty();
        servers.connect(server).expect("mg k s", "HD s" + CLIENTS * ROUNDS);
    }

    @Test
    void oneAddSucceedsAndOneDelete() throws Exception {
        assertThat(race(i -> "add k" + i + " 0 0 1\r\nx\r\n"))
                .filteredOn("STORED"::equals)
                .hasSize(ROUNDS);
        assertThat(race(i -> "delete k" + i + "\r\n"))
                .filteredOn("DELETED"::equals)
                .hasSize(ROUNDS);
    }

    @Test
    void noAddOutlivesADeleteWithAHold() throws Exception {
        assertThat(race(i -> "add k" + i + " 0 0 1\r\nx\r\ndelete k" + i + " 60\r\nmg k" + i + "\r\n"))
                .filteredOn("EN"::equals)
                .hasSize(CLIENTS * ROUNDS);
    }

    @Test
    void noWriteAfterADelayedFlushIsLostAndNoItemBeforeItIsSeen() throws Exception {
        race(i -> "ms old" + i + " 0 q\r\n\r\n");
        servers.connect(server).expect("flush_all 5", "OK");
        servers.clock.advanceSeconds(5);
        assertThat(race(i -> "mg old" + i + " q\r\nma n N0 J1 q\r\n")).isEmpty();
        servers.connect(server).expect("mg n v", "VA 5|" + CLIENTS * ROUNDS);
    }

    @Test
    void oneReaderWinsEachMissAndEachStaleItem() throws Exception {
        assertThat(race(i -> "mg k" + i + " N0\r\n")).filteredOn("HD W"::equals).hasSize(ROUNDS);
        race(i -> "md k" + i + " I q\r\n");
        assertThat(race(i -> "mg k" + i + "\r\n")).filteredOn("HD X W"::equals).hasSize(ROUNDS);
    }
}
