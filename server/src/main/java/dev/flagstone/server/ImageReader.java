package dev.flagstone.server;

import static dev.flagstone.server.Image.require;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.slab.Transfer;
import dev.flagstone.server.Image.Unusable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** Fills an empty cache from a restart file, rank by rank and on several threads. It trusts no byte of the file. */
final class ImageReader {
    /** What the rounding of the readings of the clocks can have taken from the time spent stopped. */
    private static final int ROUNDING_MILLIS = 2;

    private static final int MAX_THREADS = 4;

    final LongAdder restored = new LongAdder();
    final LongAdder expired = new LongAdder();
    final LongAdder withoutRoom = new LongAdder();

    private final FileChannel file;
    private final Cache cache;
    private final Options options;
    private final Transfer transfer;
    private boolean lostTime;

    private record Block(int rank, int count, int length, int checksum, long position) {}

    ImageReader(FileChannel file, Cache cache, Options options) {
        this.file = file;
        this.cache = cache;
        this.options = options;
        this.transfer = new Transfer(cache.store);
    }

    /** Returns whether the time spent stopped is unknown, so that every deadline was taken to have passed. */
    boolean lostTime() {
        return lostTime;
    }

    /** If this throws, the cache is empty. */
    void read() throws IOException {
        ByteBuffer header = read(0, ByteBuffer.allocate(Image.HEADER));
        Image image = Image.read(header.duplicate());
        List<Block> blocks = outline(header);
        require(isInRange(image.millis()) && isInRange(image.lastVersion()), "its header is out of range");

        long uptime = cache.millis();
        OptionalLong stopped = Moment.of(cache.clock).millisSince(image.saved());
        lostTime = stopped.isEmpty();
        long now = image.millis() + Math.min(stopped.orElse(0), Image.MAX_NUMBER) + ROUNDING_MILLIS;
        transfer.skipVersions(image.lastVersion());
        cache.resume(now - uptime, image.lastVersion());
        if (hasPassed(image.flushAt(), now)) {
            blocks.forEach(block -> expired.add(block.count));
            return;
        }
        try {
            for (Rank rank : Rank.values()) {
                load(blocks.stream().filter(block -> block.rank == rank.code).toList(), image);
                if (rank == Rank.GUARD && withoutRoom.sum() > 0) {
                    throw new Unusable("has more holds, markers and marks than -m and -I have room for, "
                            + "and its other items are not safe without them");
                }
            }
        } catch (IOException | RuntimeException e) {
            cache.store.clear();
            throw e;
        }
        cache.flushAtMillis(image.flushAt());
    }

    /** Walks the heads of the blocks, and checks them together with the header. */
    private List<Block> outline(ByteBuffer header) throws IOException {
        CRC32C checksum = new CRC32C();
        checksum.update(header.slice(0, Image.HEADER - Integer.BYTES));
        List<Block> blocks = new ArrayList<>();
        ByteBuffer head = ByteBuffer.allocate(Image.BLOCK_HEAD);
        long size = file.size();
        for (long position = Image.HEADER; position < size; ) {
            checksum.update(read(position, head.clear()).duplicate());
            Block block = new Block(head.get(), head.getInt(), head.getInt(), head.getInt(), position + head.limit());
            require(
                    block.rank >= Rank.GUARD.code
                            && block.rank <= Rank.UNREAD.code
                            && block.count > 0
                            && block.length / Image.ITEM_HEAD >= block.count
                            && (block.length <= Image.BLOCK || block.count == 1),
                    "the block at byte " + position + " is malformed");
            position = block.position + block.length;
            require(position <= size, "it is cut short");
            blocks.add(block);
        }
        require(
                header.getInt(Image.HEADER - Integer.BYTES) == (int) checksum.getValue(),
                "it is incomplete, or its checksum is wrong");
        return blocks;
    }

    private void load(List<Block> blocks, Image image) throws IOException {
        int threads = Integer.highestOneBit(Math.min(options.threads, MAX_THREADS));
        Executor newThread = task -> new Thread(task, "flagstone-restore").start();
        CompletableFuture<?>[] loaders = IntStream.range(0, blocks.isEmpty() ? 0 : threads)
                .mapToObj(share -> new Loader(image, share, threads))
                .map(loader -> CompletableFuture.runAsync(() -> loader.loadAll(blocks), newThread))
                .toArray(CompletableFuture<?>[]::new);
        try {
            CompletableFuture.allOf(loaders).join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** The JDK reads into the heap through a native buffer of that size, so a large value comes in parts. */
    private ByteBuffer read(long position, ByteBuffer into) throws IOException {
        for (int end = into.limit(); into.position() < end; ) {
            into.limit(Math.min(end, into.position() + Image.BLOCK));
            require(file.read(into, position + into.position()) >= 0, "it is cut short");
        }
        return into.flip();
    }

    private boolean hasPassed(long deadline, long now) {
        return deadline != Item.FOREVER && (lostTime || deadline <= now);
    }

    private static boolean isInRange(long number) {
        return number >= 0 && number <= Image.MAX_NUMBER;
    }

    /**
     * One thread. It reads every block and takes the items of its own shards, which costs far less than to pass the
     * shards' cache lines back and forth.
     */
    private final class Loader {
        private final Image image;
        private final int share;
        private final int shares;
        private final Key key = new Key();
        private final Item item = new Item();
        private ByteBuffer buffer = ByteBuffer.allocate(0);

        Loader(Image image, int share, int shares) {
            this.image = image;
            this.share = share;
            this.shares = shares;
        }

        void loadAll(List<Block> blocks) {
            try {
                for (Block block : blocks) {
                    if (block.length <= Math.max(Image.BLOCK, Image.ITEM_HEAD + options.maxItemSize)) {
                        load(block);
                    } else if (share == 0) {
                        // Its one item is over a lowered -I, and the heap need not have room for it.
                        withoutRoom.increment();
                    }
                }
            } catch (IOException e) {
                throw new CompletionException(e);
            }
        }

        private void load(Block block) throws IOException {
            if (buffer.capacity() < block.length) {
                buffer = ByteBuffer.allocate(block.length);
            }
            CRC32C checksum = new CRC32C();
            checksum.update(
                    read(block.position, buffer.clear().limit(block.length)).duplicate());
            require(
                    block.checksum == (int) checksum.getValue(),
                    "the checksum before byte " + block.position + " is wrong");
            long now = cache.millis();
            for (int i = 0; i < block.count; i++) {
                loadItem(block.rank != Rank.UNREAD.code, now);
            }
            require(!buffer.hasRemaining(), "a block has more than its items");
        }

        private void loadItem(boolean spared, long now) throws Unusable {
            require(buffer.remaining() >= Image.ITEM_HEAD, "a block lacks an item");
            int keyLength = Byte.toUnsignedInt(buffer.get());
            int traits = buffer.get();
            item.annotated((traits & Image.ANNOTATED) != 0);
            item.wasRead((traits & Image.WAS_READ) != 0);
            item.flags(buffer.getInt());
            int length = buffer.getInt();
            item.version(buffer.getLong());
            long deadline = buffer.getLong();
            require(
                    keyLength > 0
                            && keyLength <= Request.MAX_KEY_LENGTH
                            && length >= 0
                            && length <= buffer.remaining() - keyLength
                            && item.version() > 0
                            && item.version() <= image.lastVersion(),
                    "an item is malformed");
            int from = buffer.position();
            buffer.position(from + keyLength + length);
            key.set(buffer.array(), from, keyLength);
            if ((transfer.shardOf(key) & (shares - 1)) == share) {
                item.set(buffer.array(), from + keyLength, length);
                require(Entry.canOpen(item), "an item's envelope is malformed");
                (hasPassed(deadline, now) ? expired : add(deadline, spared) ? restored : withoutRoom).increment();
            }
        }

        private boolean add(long deadline, boolean spared) throws Unusable {
            if (!Writes.fits(key, item.length() - (item.annotated() ? Entry.ENVELOPE : 0), options.maxItemSize)) {
                return false;
            }
            Outcome outcome =
                    transfer.add(key, item, deadline == Item.FOREVER ? deadline : deadline - cache.base(), spared);
            require(outcome != Outcome.EXISTS, "it has a key twice");
            return outcome.applied();
        }
    }
}
