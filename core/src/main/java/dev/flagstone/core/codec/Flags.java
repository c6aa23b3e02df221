package dev.flagstone.core.codec;

/**
 * The item flags that say what a value's bytes are.
 *
 * <pre>
 *  15            8 7      4 3       0
 * |     type      | format | 0 0 c s |
 * </pre>
 *
 * Types 0 to 8 are spymemcached's and xmemcached's, and have no format. Flagstone's own types start at 0x41, which those
 * clients decline to decode, and number their formats from 1. Bits s and c are their "serialized" and "compressed".
 */
final class Flags {
    static final int STRING = 0;
    static final int BOOLEAN = 0x0100;
    static final int INTEGER = 0x0200;
    static final int LONG = 0x0300;
    static final int DATE = 0x0400;
    static final int BYTE = 0x0500;
    static final int FLOAT = 0x0600;
    static final int DOUBLE = 0x0700;
    static final int BYTE_ARRAY = 0x0800;

    /** Other clients' mark for Java serialization, which is never read. */
    static final int SERIALIZED = 1;

    /** Added to any of the others when the bytes are gzipped. */
    static final int COMPRESSED = 2;

    /** What {@link ObjectCodec} writes. */
    static final int OBJECT = 0x4110;

    /** A string that UTF-8 cannot hold, because it has an unpaired surrogate. */
    static final int UTF16_STRING = 0x4210;

    private Flags() {}
}
