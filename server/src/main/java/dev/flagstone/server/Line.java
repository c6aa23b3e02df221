package dev.flagstone.server;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The words of a command line, as ranges of the input. A word that is not there is empty. */
final class Line {
    /** In place of a number that is malformed or out of range. */
    static final long INVALID = Long.MIN_VALUE;

    /** More than any command but a get may have. Further words are not looked at. */
    private static final int MAX_WORDS = 24;

    private static final long MAX_UNSIGNED_INT = 0xFFFFFFFFL;
    private static final byte[] NOREPLY = Ascii.bytes("noreply");

    byte[] array = {};
    int count;

    /** The bytes of the line, with its end. */
    int size;

    private final int[] starts = new int[MAX_WORDS];
    private final int[] ends = new int[MAX_WORDS];

    /** Splits the input's next {@code lineSize} bytes, whose words end at {@code to}. */
    void split(Input in, int to, int lineSize) {
        byte[] bytes = in.array;
        if (array != bytes) {
            array = bytes;
        }
        size = lineSize;
        int words = 0;
        for (int at = Ascii.skipSpaces(bytes, in.position, to); at < to && words < MAX_WORDS; words++) {
            starts[words] = at;
            at = Ascii.find(bytes, at, to, ' ');
            ends[words] = at;
            at = Ascii.skipSpaces(bytes, at, to);
        }
        count = words;
    }

    int start(int word) {
        return word < count ? starts[word] : 0;
    }

    int end(int word) {
        return word < count ? ends[word] : 0;
    }

    int length(int word) {
        return end(word) - start(word);
    }

    /** Returns a byte of the word, or 0 past its end. */
    char charAt(int word, int index) {
        return index < length(word) ? (char) (array[start(word) + index] & 0xFF) : 0;
    }

    String string(int word) {
        return new String(array, start(word), length(word), StandardCharsets.ISO_8859_1);
    }

    /** Returns whether the last word is {@code noreply}, and is not among the first {@code required}. */
    boolean noreply(int required) {
        return count > required && Arrays.equals(array, starts[count - 1], ends[count - 1], NOREPLY, 0, NOREPLY.length);
    }

    // The numbers begin after the word's first `skip` bytes.

    boolean isUnsignedLong(int word, int skip) {
        return Ascii.isDecimal(array, start(word) + skip, end(word));
    }

    long unsignedLong(int word, int skip) {
        return Ascii.parseDecimal(array, start(word) + skip, end(word));
    }

    /** Returns an unsigned 32-bit number, or {@link #INVALID}. */
    long unsignedInt(int word, int skip) {
        long value = unsignedLong(word, skip);
        return value >= 0 && value <= MAX_UNSIGNED_INT && isUnsignedLong(word, skip) ? value : INVALID;
    }

    /** Returns a number of seconds, which may be negative or a Unix time past 2038, or {@link #INVALID}. */
    long exptime(int word, int skip) {
        if (charAt(word, skip) != '-') {
            return unsignedInt(word, skip);
        }
        long magnitude = unsignedInt(word, skip + 1);
        return magnitude == INVALID ? INVALID : -magnitude;
    }

    /** Returns the length of a data block, or {@link #INVALID}. */
    long blockLength(int word) {
        long length = unsignedInt(word, 0);
        return length <= Integer.MAX_VALUE - 2 ? length : INVALID;
    }

    // A data block follows the line, and ends with CR LF. The input stands at the start of the line.

    boolean blockArrived(Input in, long length) {
        return in.has(size + length + 2);
    }

    boolean blockEndsWell(Input in, long length) {
        int end = in.position + size + (int) length;
        return array[end] == '\r' && array[end + 1] == '\n';
    }

    void skipWithBlock(Input in, long length) {
        in.skip(size + length + 2);
    }
}
