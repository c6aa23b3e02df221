package dev.flagstone.server;

import dev.flagstone.engine.Item;

/** The extension that lets Flagstone's own client state times in milliseconds. See docs/wire-format.md. */
final class Millis {
    private static final long MAX_TTL = 1L << 60;

    private Millis() {}

    /** Returns the answer to the command {@code flagstone}. */
    static String welcome(Clock clock) {
        return "FLAGSTONE millis=" + clock.unixMillis() + " deadlines counters";
    }

    /** Returns the time to live in a {@code U} flag, or {@link Request#UNSET} if it holds none. */
    static long ttl(Line line, int word) {
        long ttl = line.unsignedLong(word, 1);
        return line.isUnsignedLong(word, 1) && ttl >= 0 && ttl <= MAX_TTL ? ttl : Request.UNSET;
    }

    /** Returns what a {@code d} flag reports. */
    static long left(long ttl) {
        return ttl == Item.FOREVER ? -1 : ttl;
    }
}
