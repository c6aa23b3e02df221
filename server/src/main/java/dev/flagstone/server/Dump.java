package dev.flagstone.server;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.slab.SlabMemory.ClassUsage;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A listing of keys, written an item at a time, as fast as the client reads. */
final class Dump {
    /** Named for the commands. */
    enum Format {
        METADUMP,
        MGDUMP,
        CACHEDUMP
    }

    /** memcached has no higher class, so tools such as memcdump ask no further. It stands for all the rest too. */
    private static final int LAST_KNOWN_CLASS = 63;

    private static final String HEX = "0123456789ABCDEF";
    private static final byte[] KEY = Ascii.bytes("key=");
    private static final byte[] EXP = Ascii.bytes(" exp=");
    private static final byte[] LA = Ascii.bytes(" la=");
    private static final byte[] CAS = Ascii.bytes(" cas=");
    private static final byte[] FETCHED = Ascii.bytes(" fetch=yes");
    private static final byte[] UNFETCHED = Ascii.bytes(" fetch=no");
    private static final byte[] CLS = Ascii.bytes(" cls=");
    private static final byte[] SIZE = Ascii.bytes(" size=");
    private static final byte[] FLAGS = Ascii.bytes(" flags=");
    private static final byte[] MG = Ascii.bytes("mg ");
    private static final byte[] ITEM = Ascii.bytes("ITEM ");
    private static final byte[] BYTES = Ascii.bytes(" b; ");
    private static final byte[] SECONDS = Ascii.bytes(" s]");

    private final Worker worker;
    private final Cache cache;
    private final Output out;
    private final Format format;
    private final Cursor cursor;

    /** The size classes to list, or none for all. */
    private final BitSet classes;

    /** How many more items may be listed. */
    private long left;

    private Dump(Worker worker, Format format, BitSet classes, long limit) {
        this.worker = worker;
        this.cache = worker.node.cache;
        this.out = worker.out;
        this.format = format;
        this.left = limit;
        this.classes = classes;
        this.cursor = cache.store.scan();
    }

    /** Begins a dump of {@code all}, {@code hash} or classes such as {@code 1,2,3}. Returns null for anything else. */
    static @Nullable Dump of(Worker worker, Format format, String which) {
        BitSet classes = new BitSet();
        if (!which.equals("all") && !which.equals("hash")) {
            for (String id : which.split(",", -1)) {
                if (!id.matches("[1-9][0-9]{0,2}")) {
                    return null;
                }
                classes.set(Integer.parseInt(id));
            }
        }
        return new Dump(worker, format, classes, Long.MAX_VALUE);
    }

    /** Begins a {@code stats cachedump}, where a limit of 0 is none. */
    static Dump ofClass(Worker worker, long id, long limit) {
        List<ClassUsage> usage = worker.node.cache.memory.sizeClasses();
        BitSet classes = new BitSet();
        for (int each = 1; each <= usage.size(); each++) {
            boolean asked = each == id || (id == LAST_KNOWN_CLASS && each > id);
            classes.set(each, asked && usage.get(each - 1).items() > 0);
        }
        // Tools ask for each class that might exist, so an empty one must not cost a scan.
        return new Dump(worker, Format.CACHEDUMP, classes, classes.isEmpty() ? 0 : limit == 0 ? Long.MAX_VALUE : limit);
    }

    /** Writes the next item, or else the last line, and then returns false. */
    boolean proceed() {
        Key key = worker.request.key;
        Entry entry = worker.reads.found;
        if (left == 0 || !cursor.next(key, entry.item)) {
            out.text(format == Format.MGDUMP ? "EN" : "END").endLine();
            return false;
        }
        // Before the envelope comes off, which may take the item to a smaller class than it lies in.
        boolean wanted = classes.isEmpty() || classes.get(cache.classOf(key, entry.item));
        entry.open(!worker.node.options.casDisabled);
        if (wanted && !entry.is(Entry.HELD) && (format != Format.CACHEDUMP || isWord(key))) {
            left--;
            switch (format) {
                case METADUMP -> writeDetails(key, entry);
                case MGDUMP -> writeGet(key);
                case CACHEDUMP -> writeSummary(key, entry.item);
            }
        }
        return true;
    }

    private void writeSummary(Key key, Item item) {
        out.put(ITEM).put(key).put(' ').put('[').decimal(item.length());
        out.put(BYTES).decimal(expiry(item, 0)).put(SECONDS).endLine();
    }

    /** Returns a Unix time, to the nearest second, so that an exptime given as one reads as it was written. */
    private long expiry(Item item, long never) {
        return item.ttl() == Item.FOREVER ? never : (cache.clock.unixMillis() + item.ttl() + 500) / 1000;
    }

    private void writeDetails(Key key, Entry entry) {
        out.put(KEY);
        for (int i = 0; i < key.length(); i++) {
            char c = (char) (key.array()[i] & 0xFF);
            if ((c < 0x80 && Character.isLetterOrDigit(c)) || "-._~".indexOf(c) >= 0) {
                out.put(c);
            } else {
                out.put('%').put(HEX.charAt(c >> 4)).put(HEX.charAt(c & 0xF));
            }
        }
        out.put(EXP).signed(expiry(entry.item, -1));
        out.put(LA).decimal(cache.clock.unixMillis() / 1000 - cache.age(entry.item));
        describe(cache, key, entry, out);
        out.put(FLAGS).decimal(Integer.toUnsignedLong(entry.item.flags()));
        out.put(' ').put('\n');
    }

    /** Writes the fields that a dump has in common with {@code me}, and leaves the entry sealed. */
    static void describe(Cache cache, Key key, Entry entry, Output out) {
        entry.reseal();
        out.put(CAS).decimal(entry.cas).put(entry.item.wasRead() ? FETCHED : UNFETCHED);
        out.put(CLS).decimal(cache.classOf(key, entry.item));
        out.put(SIZE).decimal(cache.memory.sizeOf(key, entry.item));
    }

    private void writeGet(Key key) {
        out.put(MG);
        if (isWord(key)) {
            out.put(key);
        } else {
            out.put(Base64.getEncoder().encode(key.toByteArray())).put(' ').put('b');
        }
        out.endLine();
    }

    /** Returns whether the key can stand in a line as it is. */
    private static boolean isWord(Key key) {
        for (int i = 0; i < key.length(); i++) {
            byte b = key.array()[i];
            if (b == ' ' || b == '\r' || b == '\n' || b == 0) {
                return false;
            }
        }
        return true;
    }
}
