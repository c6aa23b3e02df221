package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.slab.Transfer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32C;

/** Writes a cache that nobody changes any more to a restart file, in one pass that fills a block for each rank. */
final class ImageWriter {
    private final FileChannel file;
    private final Cache cache;
    private final Bypassed bypassed;
    private final Block[] blocks = {new Block(Rank.GUARD), new Block(Rank.READ), new Block(Rank.UNREAD)};

    /** Of the header and of each block's head. */
    private final CRC32C outline = new CRC32C();

    private long saved;
    private long leftOut;

    ImageWriter(FileChannel file, Cache cache, Bypassed bypassed) {
        this.file = file;
        this.cache = cache;
        this.bypassed = bypassed;
    }

    long saved() {
        return saved;
    }

    /** Returns how many items were {@link Bypassed}. */
    long leftOut() {
        return leftOut;
    }

    void write() throws IOException {
        Transfer transfer = new Transfer(cache.store);
        // In this order, a pause between the two readings makes deadlines come early and not late.
        Moment now = Moment.of(cache.clock);
        ByteBuffer header = new Image(now, cache.millis(), cache.flushMillis(), transfer.lastVersion()).bytes();
        outline.update(header.duplicate());
        append(header);
        file.position(Image.HEADER);
        transfer.forEach(this::add);
        for (Block block : blocks) {
            block.flush();
        }
        file.position(Image.HEADER - Integer.BYTES);
        append(ByteBuffer.allocate(Integer.BYTES).putInt(0, (int) outline.getValue()));
    }

    private void add(Key key, Item item, long deadline) throws IOException {
        if (bypassed.covers(key)) {
            leftOut++;
        } else {
            blocks[Rank.of(key, item).code].add(
                    key, item, deadline == Item.FOREVER ? deadline : cache.base() + deadline);
            saved++;
        }
    }

    /** The JDK copies what it writes from the heap to a native buffer of that size, so a large value goes in parts. */
    private void append(ByteBuffer bytes) throws IOException {
        for (int end = bytes.limit(); bytes.position() < end; ) {
            file.write(bytes.limit(Math.min(end, bytes.position() + 2 * Image.BLOCK)));
        }
    }

    private final class Block {
        private final Rank rank;
        private final ByteBuffer buffer =
                ByteBuffer.allocate(Image.BLOCK_HEAD + Image.BLOCK).position(Image.BLOCK_HEAD);
        private int count;

        Block(Rank rank) {
            this.rank = rank;
        }

        void add(Key key, Item item, long deadline) throws IOException {
            if (buffer.remaining() < Image.ITEM_HEAD + key.length() + item.length()) {
                flush();
            }
            count++;
            buffer.put((byte) key.length())
                    .put((byte) ((item.annotated() ? Image.ANNOTATED : 0) | (item.wasRead() ? Image.WAS_READ : 0)))
                    .putInt(item.flags())
                    .putInt(item.length())
                    .putLong(item.version())
                    .putLong(deadline)
                    .put(key.array(), 0, key.length());
            if (item.length() <= buffer.remaining()) {
                buffer.put(item.array(), 0, item.length());
            } else {
                flushWith(ByteBuffer.wrap(item.array(), 0, item.length()));
            }
        }

        void flush() throws IOException {
            if (count > 0) {
                flushWith(ByteBuffer.allocate(0));
            }
        }

        private void flushWith(ByteBuffer rest) throws IOException {
            int length = buffer.position() - Image.BLOCK_HEAD;
            CRC32C items = new CRC32C();
            items.update(buffer.slice(Image.BLOCK_HEAD, length));
            items.update(rest.duplicate());
            ByteBuffer head = buffer.slice(0, Image.BLOCK_HEAD);
            head.put(rank.code).putInt(count).putInt(length + rest.remaining()).putInt((int) items.getValue());
            outline.update(head.flip());
            append(buffer.flip());
            append(rest);
            buffer.clear().position(Image.BLOCK_HEAD);
            count = 0;
        }
    }
}
