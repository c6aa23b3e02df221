package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Netty makes a little garbage for each read and write of a socket. A request must add none to that. */
class GarbageTest {
    private static final int REPEATS = 500;

    @RegisterExtension
    final Servers servers = new Servers();

    @Test
    void textRequestsMakeNoGarbage() throws IOException {
        assertNoGarbage(
                "set k 0 9 1\r\n1\r\ngets k absent\r\ngat 9 k\r\nincr k 1\r\nappend k 0 0 1\r\n1\r\ndelete k 5\r\n",
                "version\r\n");
    }

    @Test
    void metaRequestsMakeNoGarbage() throws IOException {
        assertNoGarbage(
                "ms k 1 T9 k O1\r\n1\r\nmg aw== b v t f\r\nma k v\r\nmd k I\r\nmg k h l\r\nmd k\r\nmn\r\n",
                "version\r\n");
    }

    @Test
    void binaryRequestsMakeNoGarbage() throws IOException {
        assertNoGarbage(
                Packet.store(Packet.SET, "k", 0, 9, "1").encode()
                        + Packet.of(Packet.GET, "k").encode()
                        + Packet.count(Packet.INCREMENT, "k", 1, 0, 0).encode()
                        + Packet.of(Packet.DELETE, "k").encode()
                        + Packet.of(Packet.GET, "k").encode(),
                Packet.of(0x0b, "").encode());
    }

    private void assertNoGarbage(String requests, String version) throws IOException {
        Client client = servers.startAndConnect("-t 1");
        byte[] batch = (requests.repeat(REPEATS) + version).getBytes(ISO_8859_1);
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 20; round++) {
            long before = allocatedByServers();
            client.send(batch);
            client.skipPast(Node.PROTOCOL_VERSION);
            least = Math.min(least, allocatedByServers() - before);
        }
        // The smallest object has 16 bytes, so one object for any one of the requests would break this.
        assertThat(least).isPositive().isLessThan(16L * REPEATS);
    }

    @SuppressWarnings("deprecation") // Thread.threadId is newer than Java 17.
    private static long allocatedByServers() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("flagstone-server"))
                .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.getId()))
                .sum();
    }
}
