package dev.flagstone.engine.slab;

import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's one address space of off-heap pages. Java cannot free such memory on demand, so a page that one memory
 * gives back waits here for the next.
 *
 * <pre>
 *   address   | region: 17 bits | page: 9 bits | offset: 14 bits |      0 is no address
 *   region    | 512 pages | read marks: one bit for each 32 bytes |
 * </pre>
 *
 * <p>The marks are never reused for data, so a reader that comes late can set a wrong mark but harm no item. They are
 * also longer than a page, so a stale read of up to a page that starts in a region stays inside its buffer.
 */
final class OffHeap {
    static final int ADDRESS_BITS = 40;
    static final long NONE = 0;

    private static final int REGION_BITS = 23;
    private static final int REGION_SIZE = 1 << REGION_BITS;
    private static final int PAGES_PER_REGION = REGION_SIZE / Page.SIZE;
    private static final int MAX_REGIONS = 1 << (ADDRESS_BITS - REGION_BITS);
    private static final int BYTES_PER_MARK = SizeClasses.SMALLEST;

    static final int MARK_BYTES_PER_PAGE = Page.SIZE / BYTES_PER_MARK / Byte.SIZE;

    /** Direct buffers are of this type too. Naming it spares each access a check of its class. */
    private static final MappedByteBuffer[] BUFFERS = new MappedByteBuffer[MAX_REGIONS];

    private static final Page[][] PAGES = new Page[MAX_REGIONS][];
    private static final Regions REGIONS = new Regions(REGION_SIZE + PAGES_PER_REGION * MARK_BYTES_PER_PAGE);

    private static int regionCount;
    private static @Nullable Page free;

    private OffHeap() {}

    static synchronized Page take() {
        Page page = free != null ? free : addRegion();
        free = page.next;
        return page;
    }

    static synchronized void give(Page page) {
        page.next = free;
        free = page;
    }

    /** Returns the bytes of all pages that this JVM has ever needed at once. */
    static synchronized long footprint() {
        return (long) regionCount * REGION_SIZE;
    }

    private static Page addRegion() {
        int region = regionCount + 1;
        if (region == MAX_REGIONS) {
            throw new IllegalStateException("The caches of one JVM cannot hold more than 1 TiB together");
        }
        Page[] pages = new Page[PAGES_PER_REGION];
        Page first = null;
        for (int i = pages.length - 1; i >= 0; i--) {
            pages[i] = new Page(((long) region << REGION_BITS) + (long) i * Page.SIZE);
            pages[i].next = first;
            first = pages[i];
        }
        BUFFERS[region] = (MappedByteBuffer) REGIONS.next().order(ByteOrder.LITTLE_ENDIAN);
        PAGES[region] = pages;
        regionCount = region;
        return pages[0];
    }

    static Page page(long address) {
        return PAGES[region(address)][offset(address) / Page.SIZE];
    }

    /** Returns whether any 64 bits, taken as an address, may be read. */
    static boolean isMapped(long address) {
        return buffer(address) != null;
    }

    static MappedByteBuffer buffer(long address) {
        return BUFFERS[region(address)];
    }

    /** Returns a buffer of this page alone. */
    static MappedByteBuffer view(Page page) {
        return (MappedByteBuffer)
                buffer(page.address).slice(offset(page.address), Page.SIZE).order(ByteOrder.LITTLE_ENDIAN);
    }

    static int offset(long address) {
        return (int) address & (REGION_SIZE - 1);
    }

    private static int region(long address) {
        return (int) (address >>> REGION_BITS) & (MAX_REGIONS - 1);
    }

    static long getLong(long address, int field) {
        return buffer(address).getLong(offset(address) + field);
    }

    static void putLong(long address, int field, long value) {
        buffer(address).putLong(offset(address) + field, value);
    }

    static int getInt(long address, int field) {
        return buffer(address).getInt(offset(address) + field);
    }

    static void putInt(long address, int field, int value) {
        buffer(address).putInt(offset(address) + field, value);
    }

    static void copy(long from, long to, int length) {
        buffer(to).put(offset(to), buffer(from), offset(from), length);
    }

    static boolean isMarked(long address) {
        return (buffer(address).get(markByte(address)) & markBit(address)) != 0;
    }

    /** Writes only if that changes the mark. A race may lose a neighbour's mark, which costs it one second chance. */
    static void mark(long address, boolean marked) {
        MappedByteBuffer buffer = buffer(address);
        int at = markByte(address);
        int bit = markBit(address);
        byte marks = buffer.get(at);
        if (((marks & bit) != 0) != marked) {
            buffer.put(at, (byte) (marks ^ bit));
        }
    }

    private static int markByte(long address) {
        return REGION_SIZE + offset(address) / (BYTES_PER_MARK * Byte.SIZE);
    }

    private static int markBit(long address) {
        return 1 << (offset(address) / BYTES_PER_MARK % Byte.SIZE);
    }
}
