package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.Header.HAS_FLAGS;
import static dev.flagstone.engine.slab.Header.HAS_LIMIT;
import static dev.flagstone.engine.slab.Header.HAS_REFERENCES;
import static dev.flagstone.engine.slab.Header.OBJECT_KEY;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.lang.invoke.VarHandle;
import java.nio.MappedByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Copies keys and values into chunks and out of them. All that reads is safe on a chunk that was reused.
 *
 * <pre>
 *   whole item   | Header | key | value | flags, unless 0 | the latest deadline that a touch may set, if any |
 * </pre>
 */
final class Items {
    static final int MAX_VALUE_LENGTH = 1 << 30;
    static final int MAX_LENGTH = MAX_VALUE_LENGTH + Key.MAX_LENGTH;

    private static final int KEY_REFERENCE = 0;
    private static final int VALUE_REFERENCE = 1;

    private Items() {}

    /** Returns the kind and the traits that the content decides. */
    static int traits(Key key, Item item) {
        int traits = (key.isObject() ? OBJECT_KEY : 0)
                | (item.flags() != 0 ? HAS_FLAGS : 0)
                | (item.annotated() ? Header.ANNOTATED : 0)
                | (item.lifespan() != Item.FOREVER ? HAS_LIMIT : 0)
                | (key.reference() != null || item.reference() != null ? HAS_REFERENCES : 0);
        return traits
                | (size(key.length() + item.length(), traits) <= SizeClasses.LARGEST_FITTED
                        ? Header.WHOLE
                        : Header.CHAINED);
    }

    /** Returns the bytes that a key and value of this joint length take in one chunk. */
    static int size(int length, long traits) {
        return Header.SIZE
                + length
                + (Header.has(traits, HAS_FLAGS) ? Integer.BYTES : 0)
                + (Header.has(traits, HAS_LIMIT) ? Long.BYTES : 0);
    }

    /** Returns whether {@link #rewrite} can put the item where another is. */
    static boolean fits(Slabs slabs, long address, int length, int traits) {
        long state = Header.state(address);
        return Header.kind(state) == Header.WHOLE
                && Header.kind(traits) == Header.WHOLE
                && Header.has(state, HAS_REFERENCES) == Header.has(traits, HAS_REFERENCES)
                && slabs.chunkSize(size(length, traits)) == slabs.chunkSize(wholeSize(address, state));
    }

    private static int wholeSize(long address, long state) {
        long shape = OffHeap.getLong(address, Header.SHAPE);
        return size(Header.keyLength(shape) + Header.valueLength(shape), state);
    }

    /** Returns at least as many pages as {@link #allocate} has to take from the purse. */
    static int pagesNeeded(Slabs slabs, int length, int traits) {
        if (Header.kind(traits) == Header.CHAINED) {
            return Chain.pagesNeeded(slabs, length);
        }
        return slabs.freeChunks(size(length, traits)) == 0 ? 1 : 0;
    }

    static long allocate(Slabs slabs, int length, int traits) {
        return Header.kind(traits) == Header.CHAINED
                ? Chain.allocate(slabs, length)
                : slabs.allocate(size(length, traits));
    }

    /** Fills chunks that no index leads to yet. */
    static void write(long address, Key key, Item item, long state, long limit) {
        if (Header.kind(state) == Header.CHAINED) {
            Chain.write(address, key, item, limit);
        } else {
            OffHeap.buffer(address).put(OffHeap.offset(address) + Header.SIZE, key.array(), 0, key.length());
            writeValue(address, key, item, state, limit);
        }
        if (Header.has(state, HAS_REFERENCES)) {
            setReferences(address, key.reference(), item.reference());
        }
        OffHeap.putLong(address, Header.STATE, state);
        OffHeap.putLong(address, Header.VERSION, item.version());
    }

    /** Replaces the value of a whole item under the eyes of readers, who see its version move. */
    static void rewrite(long address, Key key, Item item, long state, long limit) {
        MappedByteBuffer buffer = OffHeap.buffer(address);
        int at = OffHeap.offset(address);
        buffer.putLong(at + Header.VERSION, Header.BEING_WRITTEN);
        VarHandle.storeStoreFence();
        writeValue(address, key, item, state, limit);
        if (Header.has(state, HAS_REFERENCES)) {
            setReferences(address, key.reference(), item.reference());
        }
        buffer.putLong(at + Header.STATE, state);
        VarHandle.releaseFence();
        buffer.putLong(at + Header.VERSION, item.version());
    }

    private static void writeValue(long address, Key key, Item item, long state, long limit) {
        MappedByteBuffer buffer = OffHeap.buffer(address);
        int at = OffHeap.offset(address);
        long shape = buffer.getLong(at + Header.SHAPE);
        buffer.putLong(at + Header.SHAPE, Header.withLengths(shape, key.length(), item.length()));
        int field = Header.SIZE + key.length();
        buffer.put(at + field, item.array(), 0, item.length());
        field += item.length();
        if (Header.has(state, HAS_FLAGS)) {
            OffHeap.putInt(address, field, item.flags());
            field += Integer.BYTES;
        }
        if (Header.has(state, HAS_LIMIT)) {
            OffHeap.putLong(address, field, limit);
        }
    }

    static boolean hasKey(long address, Key key) {
        MappedByteBuffer buffer = OffHeap.buffer(address);
        int at = OffHeap.offset(address);
        long state = buffer.getLong(at + Header.STATE);
        if (Header.has(state, OBJECT_KEY) != key.isObject()
                || (key.isObject() && reference(address, state, KEY_REFERENCE) != key.reference())) {
            return false;
        }
        if (Header.kind(state) == Header.CHAINED) {
            return Chain.hasKey(address, key);
        }
        return Header.keyLength(buffer.getLong(at + Header.SHAPE)) == key.length()
                && sameBytes(buffer, at + Header.SIZE, key);
    }

    static boolean sameBytes(MappedByteBuffer buffer, int at, Key key) {
        byte[] bytes = key.array();
        int last = key.length() - Long.BYTES;
        if (last < 0) {
            return KeyHash.firstBytes(buffer.getLong(at) ^ KeyHash.word(bytes, 0), key.length()) == 0;
        }
        long difference = buffer.getLong(at + last) ^ KeyHash.word(bytes, last);
        for (int i = 0; i < last; i += Long.BYTES) {
            difference |= buffer.getLong(at + i) ^ KeyHash.word(bytes, i);
        }
        return difference == 0;
    }

    static void readKey(long address, Key into) {
        long state = Header.state(address);
        if (Header.kind(state) == Header.CHAINED) {
            int length = Math.max(0, Math.min(OffHeap.getInt(address, Chain.KEY_LENGTH), Key.MAX_LENGTH));
            Chain.read(address, 0, into.resize(length), length);
        } else {
            int length = Header.keyLength(OffHeap.getLong(address, Header.SHAPE));
            OffHeap.buffer(address).get(OffHeap.offset(address) + Header.SIZE, into.resize(length), 0, length);
        }
        if (Header.has(state, OBJECT_KEY)) {
            into.asObject(null);
            into.reference(reference(address, state, KEY_REFERENCE));
        } else {
            into.asPlain();
        }
    }

    /** Copies value, flags and reference. A long length is trusted only if the index has not changed since the stamp. */
    static void readValue(long address, long state, int keyLength, Item into, Index index, int stamp) {
        if (Header.kind(state) == Header.CHAINED) {
            int length = OffHeap.getInt(address, Chain.VALUE_LENGTH);
            if (index.unchangedSince(stamp)) {
                Chain.read(address, keyLength, into.resize(length), length);
                into.flags(OffHeap.getInt(address, Chain.FLAGS));
            }
        } else {
            MappedByteBuffer buffer = OffHeap.buffer(address);
            int at = OffHeap.offset(address);
            // From the caller's key, not the header's, so that the value is fetched without waiting for the header.
            int field = Header.SIZE + (keyLength & (SizeClasses.LARGEST_FITTED - 1));
            int length = Header.valueLength(buffer.getLong(at + Header.SHAPE));
            byte[] array = into.resize(length);
            if (length > 0) {
                buffer.get(at + field, array, 0, length);
            }
            into.flags(Header.has(state, HAS_FLAGS) ? OffHeap.getInt(address, field + length) : 0);
        }
        into.annotated(Header.has(state, Header.ANNOTATED));
        into.reference(reference(address, state, VALUE_REFERENCE));
    }

    /** Returns the latest deadline that a touch may set. */
    static long limit(long address) {
        long state = Header.state(address);
        if (!Header.has(state, HAS_LIMIT)) {
            return Clock.NEVER;
        }
        if (Header.kind(state) == Header.CHAINED) {
            return OffHeap.getLong(address, Chain.LIMIT);
        }
        return OffHeap.getLong(address, wholeSize(address, state) - Long.BYTES);
    }

    static void copyReferences(long from, long to) {
        long state = Header.state(from);
        if (Header.has(state, HAS_REFERENCES)) {
            setReferences(to, reference(from, state, KEY_REFERENCE), reference(from, state, VALUE_REFERENCE));
        }
    }

    /** Frees all chunks of an item that no index leads to any more, and returns their bytes. */
    static int free(Slabs slabs, long address) {
        if (Header.has(Header.state(address), HAS_REFERENCES)) {
            setReferences(address, null, null);
        }
        int bytes = 0;
        for (long chunk = address; chunk != OffHeap.NONE; ) {
            long next = Chain.next(chunk);
            bytes += slabs.free(chunk);
            chunk = next;
        }
        return bytes;
    }

    static int footprint(Slabs slabs, long address) {
        int bytes = 0;
        for (long chunk = address; chunk != OffHeap.NONE; chunk = Chain.next(chunk)) {
            bytes += slabs.chunkSize(OffHeap.page(chunk));
        }
        return bytes;
    }

    private static @Nullable Object reference(long address, long state, int which) {
        if (!Header.has(state, HAS_REFERENCES)) {
            return null;
        }
        @Nullable Object[] references = OffHeap.page(address).references;
        return references == null ? null : references[referenceSlot(address) + which];
    }

    private static void setReferences(long address, @Nullable Object key, @Nullable Object value) {
        Page page = OffHeap.page(address);
        @Nullable Object[] references = page.references;
        if (references == null) {
            references = new Object[2 * Page.SIZE / SizeClasses.SMALLEST];
            page.references = references;
        }
        int slot = referenceSlot(address);
        if (references[slot + KEY_REFERENCE] != key) {
            references[slot + KEY_REFERENCE] = key;
        }
        references[slot + VALUE_REFERENCE] = value;
    }

    private static int referenceSlot(long address) {
        return 2 * (((int) address & (Page.SIZE - 1)) / SizeClasses.SMALLEST);
    }
}
