package dev.flagstone.engine.slab;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Gets memory from the system. Direct buffers need nothing of it, but the JVM caps them, by default at the size of the
 * heap, and the application wants some too. Past half of that, private mappings of a deleted sparse file take over.
 */
final class Regions {
    /** Regions per mapping: systems limit how many mappings a process has. */
    private static final int MAPPED_TOGETHER = 32;

    private final int regionBytes;
    private long directLeft = Runtime.getRuntime().maxMemory() / 2;
    private ByteBuffer mapping = ByteBuffer.allocate(0);

    Regions(int regionBytes) {
        this.regionBytes = regionBytes;
    }

    ByteBuffer next() {
        if (directLeft >= regionBytes) {
            try {
                directLeft -= regionBytes;
                return ByteBuffer.allocateDirect(regionBytes);
            } catch (OutOfMemoryError cappedLower) {
                directLeft = 0;
            }
        }
        if (!mapping.hasRemaining()) {
            mapping = map((long) regionBytes * MAPPED_TOGETHER);
        }
        int start = mapping.position();
        return mapping.position(start + regionBytes).slice(start, regionBytes);
    }

    /** On a file system in memory, each page that is written would be paid for twice. */
    private static Path folder() throws IOException {
        Path usual = Path.of(System.getProperty("java.io.tmpdir"));
        Path onDisk = Path.of("/var/tmp");
        return Files.isWritable(onDisk) && Files.getFileStore(usual).type().equals("tmpfs") ? onDisk : usual;
    }

    private static ByteBuffer map(long bytes) {
        boolean interrupted = false;
        try {
            while (true) {
                Path file = Files.createTempFile(folder(), "flagstone", ".pages");
                try (FileChannel channel = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE)) {
                    return channel.map(MapMode.PRIVATE, 0, bytes);
                } catch (ClosedByInterruptException e) {
                    // A cache write is not interruptible, but a channel is.
                    interrupted |= Thread.interrupted();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot map memory through a sparse file in " + System.getProperty("java.io.tmpdir")
                            + ". Point java.io.tmpdir at a writable folder, or raise -Xmx to twice the caches' memory.",
                    e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
