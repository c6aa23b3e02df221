package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;

/** What Jazzer calls: one connection's bytes, in two pieces, while another connection looks on. */
public final class FuzzTarget {
    private static final ErrorLog LOG = new ErrorLog();
    private static final Worker WORKER = Wire.newWorker("-m 8 -I 1k -R 3");
    private static final Wire BYSTANDER = new Wire(WORKER);
    private static final long BUDGET = WORKER.node.bufferBudget.get();

    private FuzzTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        String input = new String(bytes, ISO_8859_1);
        String replies;
        try (Wire wire = new Wire(WORKER)) {
            replies = wire.feed(input.substring(0, bytes.length / 2)) + wire.feed(input.substring(bytes.length / 2));
        }
        LOG.assertEmpty();
        if (input.startsWith("\u0080")) {
            DataInputStream frames = new DataInputStream(new ByteArrayInputStream(replies.getBytes(ISO_8859_1)));
            while (frames.available() > 0) {
                Packet.read(frames);
            }
        } else if (!replies.isEmpty()) {
            assertThat(replies).endsWith("\r\n");
        }
        assertThat(BYSTANDER.feed("set a 0 0 1\r\n7\r\nget a\r\n")).isEqualTo("STORED\r\nVALUE a 0 1\r\n7\r\nEND\r\n");
        assertThat(WORKER.node.connections).hasSize(1);
        assertThat(WORKER.node.bufferBudget.get()).isEqualTo(BUDGET);
        WORKER.node.verbosity = 0;
    }
}
