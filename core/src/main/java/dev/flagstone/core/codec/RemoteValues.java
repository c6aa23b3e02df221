package dev.flagstone.core.codec;

import dev.flagstone.engine.Item;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** What a value needs on its way to and from a server, around its plain encoding: gzip, and distrust. */
final class RemoteValues {
    private static final int CHUNK = 8192;

    private final ValueCodec plain;
    private final boolean custom;
    private final int maxValueSize;
    private final int compressAbove;

    RemoteValues(ValueCodec plain, boolean custom, int maxValueSize, int compressAbove) {
        this.plain = plain;
        this.custom = custom;
        this.maxValueSize = maxValueSize;
        this.compressAbove = compressAbove;
    }

    void encode(Object value, Item into) {
        plain.encode(value, into);
        // A server does not keep this hint.
        into.annotated(false);
        ValueCodec.checkSize(value, into.length(), maxValueSize);
        if (into.length() > compressAbove) {
            compress(into);
        }
    }

    Object decode(Item from) {
        if ((from.flags() & Flags.SERIALIZED) != 0 || (custom && (from.flags() & ~Flags.COMPRESSED) != 0)) {
            throw unreadable("its flags, " + Integer.toUnsignedString(from.flags()) + ", are another client's"
                    + ((from.flags() & ~Flags.COMPRESSED) == Flags.SERIALIZED
                            ? ": Java serialization is never read."
                            : "."));
        }
        Item item = (from.flags() & Flags.COMPRESSED) != 0 ? decompress(from) : from;
        checkSize(item);
        if (custom || item.flags() != Flags.STRING) {
            return plain.decode(item);
        }
        String text = Strings.decodeStrictly(item.array(), 0, item.length());
        if (text == null) {
            throw unreadable("its flags, 0, are those of a string, and its bytes are not UTF-8.");
        }
        return text;
    }

    private static void compress(Item item) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed, CHUNK)) {
            gzip.write(item.array(), 0, item.length());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (packed.size() < item.length()) {
            item.set(packed.toByteArray(), 0, packed.size());
            item.flags(item.flags() | Flags.COMPRESSED);
        }
    }

    /** Grows with what really comes out, since the size that the bytes state may be a lie. */
    private Item decompress(Item from) {
        Item item = new Item();
        item.flags(from.flags() & ~Flags.COMPRESSED);
        try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(from.array(), 0, from.length()), CHUNK)) {
            for (int count = CHUNK; count == CHUNK; checkSize(item)) {
                int length = item.length();
                count = gzip.readNBytes(item.resize(Math.addExact(length, CHUNK)), length, CHUNK);
                item.resize(length + count);
            }
        } catch (IOException | ArithmeticException | StackOverflowError e) {
            // Java 17 recurses once for each empty member of a gzip stream.
            throw new CodecException("Cannot read a value: it is flagged as gzip, and is not: " + e, e);
        }
        return item;
    }

    private void checkSize(Item item) {
        if (item.length() > maxValueSize) {
            throw unreadable("it takes more than " + maxValueSize + " bytes uncompressed, which is max-value-size.");
        }
    }

    private static CodecException unreadable(String reason) {
        return new CodecException("Cannot read a value: " + reason);
    }
}
