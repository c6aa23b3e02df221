package dev.flagstone.server;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.slab.Transfer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.zip.CRC32C;

/** What Jazzer calls: a restart file whose checksums are made right, since no mutation would get past them. */
public final class RestartFuzzTarget {
    private static final Options OPTIONS = Options.parse("-t", "1", "-m", "8", "-I", "1k");
    private static final ErrorLog LOG = new ErrorLog();

    private RestartFuzzTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        Node node = new Node(OPTIONS, new TestClock(), () -> {});
        try (Cache cache = node.cache;
                Cache next = new Cache(OPTIONS, cache.clock);
                FileChannel file = temporaryFile();
                FileChannel copy = temporaryFile()) {
            file.write(withChecksums(bytes));
            ImageReader reader = new ImageReader(file, cache, OPTIONS);
            try {
                reader.read();
            } catch (Image.Unusable e) {
                assertThat(cache.store.usage().entries()).isZero();
                return;
            }
            List<String> keys = new ArrayList<>();
            new Transfer(cache.store)
                    .forEach((key, item, deadline) ->
                            keys.add(Base64.getEncoder().encodeToString(key.toByteArray())));
            assertThat(keys).hasSize(reader.restored.intValue());

            new ImageWriter(copy, cache, node.bypassed).write();
            try {
                new ImageReader(copy, next, OPTIONS).read();
            } catch (Image.Unusable e) {
                // Only a time at the very end of the range can be carried past it.
                assertThat(cache.millis()).isGreaterThan(Image.MAX_NUMBER);
            }

            try (Wire wire = new Wire(new Worker(node, cache.tallies.get(0)))) {
                for (String key : keys) {
                    assertThat(wire.feed("mg " + key + " b v t a c l\r\n")).matches("(?s)(VA|EN|CLIENT_ERROR).*");
                }
                assertThat(wire.feed("set a 0 0 1\r\n7\r\nget a\r\n"))
                        .isEqualTo("STORED\r\nVALUE a 0 1\r\n7\r\nEND\r\n");
            }
            LOG.assertEmpty();
        }
    }

    private static FileChannel temporaryFile() throws IOException {
        return FileChannel.open(Files.createTempFile("flagstone", ".fuzz"), READ, WRITE, DELETE_ON_CLOSE);
    }

    private static ByteBuffer withChecksums(byte[] input) {
        byte[] bytes = input.clone();
        ByteBuffer file = ByteBuffer.wrap(bytes);
        if (bytes.length >= Image.HEADER) {
            CRC32C outline = new CRC32C();
            outline.update(bytes, 0, Image.HEADER - Integer.BYTES);
            for (int head = Image.HEADER, items; (items = head + Image.BLOCK_HEAD) <= bytes.length; ) {
                int length = Math.max(0, Math.min(file.getInt(head + 5), bytes.length - items));
                CRC32C checksum = new CRC32C();
                checksum.update(bytes, items, length);
                file.putInt(head + 9, (int) checksum.getValue());
                outline.update(bytes, head, Image.BLOCK_HEAD);
                head = items + length;
            }
            file.putInt(Image.HEADER - Integer.BYTES, (int) outline.getValue());
        }
        return file;
    }
}
