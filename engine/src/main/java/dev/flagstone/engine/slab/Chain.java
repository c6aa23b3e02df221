package dev.flagstone.engine.slab;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.nio.MappedByteBuffer;
import java.util.Arrays;

/**
 * An item in several chunks. Each but the last is filled to its end, so a large value wastes next to nothing and needs
 * no run of pages side by side. Key and value follow each other through the chunks.
 *
 * <pre>
 *   head   | Header | 28 flags | 32 key length | 36 value length | 40 next | 48 limit | 56 bytes ...
 *   part   | 0 next | 8 previous, kind | 16 bytes ...
 * </pre>
 *
 * <p>A chunk's size follows from how many bytes are still to come, so none is stored.
 */
final class Chain {
    static final int FLAGS = 28;
    static final int KEY_LENGTH = 32;
    static final int VALUE_LENGTH = 36;
    static final int LIMIT = 48;
    private static final int HEAD_NEXT = 40;
    private static final int HEAD_SIZE = 56;
    private static final int PART_NEXT = 0;
    private static final int PART_SIZE = 16;

    private Chain() {}

    /** Returns the bytes of the next chunk, of which {@code header} are not the item's. */
    private static int pieceSize(int header, int remaining) {
        int wanted = header + remaining;
        return wanted <= SizeClasses.LARGEST_FITTED ? wanted : Math.min(Integer.highestOneBit(wanted), Page.SIZE);
    }

    static int headSize(int length) {
        return pieceSize(HEAD_SIZE, length);
    }

    /** Returns at least as many pages as a chain of so many bytes has to take from the purse. */
    static int pagesNeeded(Slabs slabs, int length) {
        int pages = 0;
        int lastChunkSize = 0;
        int ofThatSize = 0;
        for (int remaining = length, header = HEAD_SIZE; remaining > 0; header = PART_SIZE) {
            int size = pieceSize(header, remaining);
            int chunkSize = slabs.chunkSize(size);
            ofThatSize = chunkSize == lastChunkSize ? ofThatSize + 1 : 1;
            if (slabs.freeChunks(size) < ofThatSize) {
                pages++;
            }
            lastChunkSize = chunkSize;
            remaining -= size - header;
        }
        return pages;
    }

    /** Links empty chunks for so many bytes, and returns the head. */
    static long allocate(Slabs slabs, int length) {
        int size = headSize(length);
        long head = slabs.allocate(size);
        long last = head;
        int nextField = HEAD_NEXT;
        for (int remaining = length - (size - HEAD_SIZE); remaining > 0; remaining -= size - PART_SIZE) {
            size = pieceSize(PART_SIZE, remaining);
            long part = slabs.allocatePart(size);
            OffHeap.putLong(last, nextField, part);
            setPrevious(part, last);
            last = part;
            nextField = PART_NEXT;
        }
        OffHeap.putLong(last, nextField, OffHeap.NONE);
        return head;
    }

    static void write(long head, Key key, Item item, long limit) {
        OffHeap.putInt(head, FLAGS, item.flags());
        OffHeap.putInt(head, KEY_LENGTH, key.length());
        OffHeap.putInt(head, VALUE_LENGTH, item.length());
        OffHeap.putLong(head, LIMIT, limit);
        transfer(head, 0, key.array(), key.length(), true);
        transfer(head, key.length(), item.array(), item.length(), true);
    }

    static void read(long head, int start, byte[] into, int length) {
        transfer(head, start, into, length, false);
    }

    static boolean hasKey(long head, Key key) {
        if (OffHeap.getInt(head, KEY_LENGTH) != key.length()) {
            return false;
        }
        if (key.length() <= SizeClasses.LARGEST_FITTED - HEAD_SIZE) {
            return Items.sameBytes(OffHeap.buffer(head), OffHeap.offset(head) + HEAD_SIZE, key);
        }
        byte[] stored = new byte[key.length()];
        read(head, 0, stored, stored.length);
        return Arrays.equals(stored, 0, stored.length, key.array(), 0, stored.length);
    }

    /** Copies between an array and the chain's bytes from {@code start} on. On garbage it copies garbage, or stops. */
    private static void transfer(long head, int start, byte[] array, int length, boolean toChain) {
        int remaining = OffHeap.getInt(head, KEY_LENGTH) + OffHeap.getInt(head, VALUE_LENGTH);
        int skip = Math.max(start, 0);
        int done = 0;
        long chunk = head;
        int header = HEAD_SIZE;
        while (done < length && remaining > 0 && remaining <= Items.MAX_LENGTH && OffHeap.isMapped(chunk)) {
            int held = pieceSize(header, remaining) - header;
            int count = Math.min(held - skip, length - done);
            if (count > 0) {
                MappedByteBuffer buffer = OffHeap.buffer(chunk);
                if (toChain) {
                    buffer.put(OffHeap.offset(chunk) + header + skip, array, done, count);
                } else {
                    buffer.get(OffHeap.offset(chunk) + header + skip, array, done, count);
                }
                done += count;
            }
            skip = Math.max(skip - held, 0);
            remaining -= held;
            chunk = OffHeap.getLong(chunk, header == HEAD_SIZE ? HEAD_NEXT : PART_NEXT);
            header = PART_SIZE;
        }
    }

    /** Returns the chunk after this one, of any kind, or none. */
    static long next(long chunk) {
        int kind = Header.kind(Header.state(chunk));
        return kind == Header.WHOLE ? OffHeap.NONE : OffHeap.getLong(chunk, nextField(kind));
    }

    /** Points the neighbours of a chunk that was copied at the copy. */
    static void relink(long chunk) {
        long next = next(chunk);
        if (next != OffHeap.NONE) {
            setPrevious(next, chunk);
        }
        if (Header.kind(Header.state(chunk)) == Header.PART) {
            long previous = previous(chunk);
            OffHeap.putLong(previous, nextField(Header.kind(Header.state(previous))), chunk);
        }
    }

    static long headOf(long part) {
        long chunk = part;
        while (Header.kind(Header.state(chunk)) == Header.PART) {
            chunk = previous(chunk);
        }
        return chunk;
    }

    private static int nextField(int kind) {
        return kind == Header.PART ? PART_NEXT : HEAD_NEXT;
    }

    private static long previous(long part) {
        return Header.state(part) & -SizeClasses.ALIGNMENT;
    }

    private static void setPrevious(long part, long previous) {
        OffHeap.putLong(part, Header.STATE, previous | Header.PART);
    }
}
