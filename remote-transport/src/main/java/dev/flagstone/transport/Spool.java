package dev.flagstone.transport;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * A stack of names that keeps one block in memory, and the rest in a temporary file. The JDK closes the file of a spool
 * that is abandoned, which deletes it.
 *
 * <pre>
 *   a block:  | name | length (1) | name | length (1) | ... | bytes in use (4) |
 * </pre>
 */
final class Spool {
    static final int BLOCK = 256 << 10;

    private static final int CAPACITY = BLOCK - Integer.BYTES;

    private final ByteBuffer block = ByteBuffer.allocate(BLOCK);
    private int used;
    private @Nullable FileChannel file;
    private long blocksInFile;

    void add(byte[] name) {
        if (used + name.length + 1 > CAPACITY) {
            block.putInt(CAPACITY, used);
            transfer(blocksInFile++, true);
            used = 0;
        }
        block.put(used, name).put(used + name.length, (byte) name.length);
        used += name.length + 1;
    }

    byte @Nullable [] next() {
        if (used == 0) {
            if (blocksInFile == 0) {
                return null;
            }
            transfer(--blocksInFile, false);
            used = block.getInt(CAPACITY);
        }
        byte[] name = new byte[Byte.toUnsignedInt(block.get(used - 1))];
        used -= name.length + 1;
        block.get(used, name);
        return name;
    }

    private void transfer(long index, boolean out) {
        // A pending interrupt would close the channel.
        boolean interrupted = Thread.interrupted();
        try {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile("flagstone-keys", null), READ, WRITE, DELETE_ON_CLOSE);
            }
            for (block.clear(); block.hasRemaining(); ) {
                long position = index * BLOCK + block.position();
                if ((out ? file.write(block, position) : file.read(block, position)) < 0) {
                    throw new EOFException();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep the keys of an iteration in java.io.tmpdir: " + e, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
