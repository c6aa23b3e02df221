package dev.flagstone.server;

import java.util.Locale;

/** The first word of a line, for the commands that are about keys. The frequent ones come first. */
enum Verb {
    GET,
    SET,
    MG,
    MS,
    GETS,
    DELETE,
    MD,
    MN,
    MA,
    ADD,
    CAS,
    INCR,
    DECR,
    TOUCH,
    GAT,
    GATS,
    REPLACE,
    APPEND,
    PREPEND,
    ME,
    /** Any other word. */
    OTHER;

    private static final Verb[] ALL = values();

    private final long packed;

    Verb() {
        byte[] word = Ascii.bytes(name().toLowerCase(Locale.ROOT));
        packed = pack(word, 0, word.length);
    }

    /** Returns the verb that the range spells. */
    static Verb of(byte[] array, int from, int to) {
        if (to - from < Long.BYTES) {
            long word = pack(array, from, to);
            for (Verb verb : ALL) {
                if (verb.packed == word) {
                    return verb;
                }
            }
        }
        return OTHER;
    }

    /** Packs up to seven bytes behind a leading 1, which keeps words of different lengths apart. */
    private static long pack(byte[] array, int from, int to) {
        long word = 1;
        for (int at = from; at < to; at++) {
            word = (word << Byte.SIZE) | (array[at] & 0xFF);
        }
        return word;
    }

    /** Returns whether any number of keys may follow. */
    boolean retrieves() {
        return this == GET || this == GETS || this == GAT || this == GATS;
    }
}
