package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * The header of a restart file, and the sizes of its other parts. docs/restart-format.md has the layout.
 *
 * @param saved when the server stopped
 * @param millis what {@link Cache#millis} said then. Deadlines are in that time.
 * @param flushAt when a {@code flush_all} is due, or {@code Item.FOREVER}
 * @param lastVersion the highest that the server had given out
 */
record Image(Moment saved, long millis, long flushAt, long lastVersion) {
    static final int FORMAT = 1;
    static final int HEADER = 72;
    static final int BLOCK_HEAD = 13;
    static final int ITEM_HEAD = 26;

    /** The most bytes of items in a block, unless it has only one. */
    static final int BLOCK = 256 << 10;

    // An item's traits.
    static final int ANNOTATED = 1;
    static final int WAS_READ = 2;

    /** Times and versions stay far enough below the end of a long that no sum overflows. */
    static final long MAX_NUMBER = 1L << 59;

    private static final ByteBuffer MAGIC =
            ByteBuffer.wrap("FLAGWARM".getBytes(US_ASCII)).asReadOnlyBuffer();

    /** A file that cannot be restored. Its message ends a sentence that begins with the file's name. */
    static final class Unusable extends IOException {
        private static final long serialVersionUID = 1;

        Unusable(String reason) {
            super(reason);
        }
    }

    static void require(boolean sound, String otherwise) throws Unusable {
        if (!sound) {
            throw new Unusable("is damaged: " + otherwise);
        }
    }

    /** Returns whether a file that begins with these bytes is a restart file, or what is left of one. */
    static boolean begins(byte[] first) {
        int length = Math.min(first.length, MAGIC.capacity());
        return MAGIC.slice(0, length).equals(ByteBuffer.wrap(first, 0, length));
    }

    static Image read(ByteBuffer header) throws Unusable {
        int format = header.position(MAGIC.capacity()).getInt();
        if (format != FORMAT) {
            throw new Unusable("has format " + format + ", and this release reads format " + FORMAT);
        }
        Moment saved = new Moment(header.getLong(), new UUID(header.getLong(), header.getLong()), header.getLong());
        return new Image(saved, header.getLong(), header.getLong(), header.getLong());
    }

    /** Returns the header without its last four bytes, which are the checksum. */
    ByteBuffer bytes() {
        return ByteBuffer.allocate(HEADER - Integer.BYTES)
                .put(MAGIC.duplicate())
                .putInt(FORMAT)
                .putLong(saved.unixMillis())
                .putLong(saved.boot().getMostSignificantBits())
                .putLong(saved.boot().getLeastSignificantBits())
                .putLong(saved.nanos())
                .putLong(millis)
                .putLong(flushAt)
                .putLong(lastVersion)
                .flip();
    }
}
