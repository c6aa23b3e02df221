package dev.flagstone.server;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.Base64;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** An {@code lru_crawler metadump} or {@code mgdump}, written an item at a time, as fast as the client reads. */
final class Dump {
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

    private final Worker worker;
    private final Cache cache;
    private final Output out;
    private final boolean detailed;
    private final Cursor cursor;

    /** The size classes to list, or none for all. */
    private final BitSet classes;

    private Dump(Worker worker, boolean detailed, BitSet classes) {
        this.worker = worker;
        this.cache = worker.node.cache;
        this.out = worker.out;
        this.detailed = detailed;
        this.classes = classes;
        this.cursor = cache.store.scan();
    }

    /** Begins a dump of {@code all}, {@code hash} or classes such as {@code 1,2,3}. Returns null for anything else. */
    static @Nullable Dump of(Worker worker, boolean detailed, String which) {
        BitSet classes = new BitSet();
        if (!which.equals("all") && !which.equals("hash")) {
            for (String id : which.split(",", -1)) {
                if (!id.matches("[1-9][0-9]{0,2}")) {
                    return null;
                }
                classes.set(Integer.parseInt(id));
            }
        }
        return new Dump(worker, detailed, classes);
    }

    /** Writes the next item, or else the last line, and then returns false. */
    boolean proceed() {
        Key key = worker.request.key;
        Entry entry = worker.reads.found;
        if (!cursor.next(key, entry.item)) {
            out.text(detailed ? "END" : "EN").endLine();
            return false;
        }
        entry.open(!worker.node.options.casDisabled);
        if (!entry.is(Entry.HELD) && (classes.isEmpty() || classes.get(cache.classOf(key, entry.item)))) {
            if (detailed) {
                writeDetails(key, entry);
            } else {
                writeGet(key);
            }
        }
        return true;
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
        long now = cache.clock.unixMillis();
        long ttl = entry.item.ttl();
        // To the nearest second, so that an exptime given as a Unix time reads as it was written.
        out.put(EXP).signed(ttl == Item.FOREVER ? -1 : (now + ttl + 500) / 1000);
        out.put(LA).decimal(now / 1000 - cache.age(entry.item));
        describe(cache, key, entry, out);
        out.put(FLAGS).decimal(Integer.toUnsignedLong(entry.item.flags()));
        out.put(' ').put('\n');
    }

    /** Writes the fields that a dump has in common with {@code me}. */
    static void describe(Cache cache, Key key, Entry entry, Output out) {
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
