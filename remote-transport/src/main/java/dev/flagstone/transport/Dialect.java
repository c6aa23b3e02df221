package dev.flagstone.transport;

import java.io.IOException;
import java.net.ProtocolException;

/**
 * What a server said of itself when it was greeted.
 *
 * @param millis whether it keeps time in milliseconds, and tells its clock
 * @param deadlines whether it tells and takes the very time at which an item expires
 * @param counters whether it adds to binary numbers
 * @param watch whether it recalls copies and reports changes
 * @param maxItemSize the most bytes that a key, its value and the server's header may have together
 */
record Dialect(boolean millis, boolean deadlines, boolean counters, boolean watch, int maxItemSize) {
    /** memcached with its default settings. */
    static final Dialect STOCK = new Dialect(false, false, false, false, 1 << 20);

    static final String HELLO = "flagstone watch=1\r\n";
    static final String WELCOME = "FLAGSTONE millis=";

    private static final String ITEM_SIZE = "STAT item_size_max ";

    static Dialect negotiate(Wire wire, long deadline) throws IOException {
        wire.out.put(HELLO).put("stats settings\r\nmn\r\n");
        boolean millis = false;
        boolean deadlines = false;
        boolean counters = false;
        boolean watch = false;
        int maxItemSize = STOCK.maxItemSize;
        // The hello and the settings may each be refused. A third refusal is that of the meta command.
        int refusals = 0;
        for (String line = wire.readLine(deadline); !line.equals("MN"); line = wire.readLine(deadline)) {
            if (line.startsWith(WELCOME)) {
                millis = true;
                deadlines = line.contains(" deadlines");
                counters = line.contains(" counters");
                watch = line.contains(" watch=1");
            } else if (line.matches(ITEM_SIZE + "[0-9]{4,10}")) {
                maxItemSize = (int) Math.min(1 << 30, Long.parseLong(line.substring(ITEM_SIZE.length())));
            } else if (line.equals("STAT cas_enabled no")) {
                throw new ProtocolException("It runs without CAS. Start it without -C");
            } else if (line.equals("END")) {
                refusals = 2;
            } else if (line.contains("ERROR")) {
                Refusals.check(line);
                if (++refusals > 2) {
                    throw new ProtocolException("It refuses the meta commands of memcached 1.6.18 and later. "
                            + Wire.unexpected(line).getMessage());
                }
            } else if (!line.startsWith("STAT ")) {
                throw Wire.unexpected(line);
            }
        }
        return new Dialect(millis, deadlines, counters, watch, maxItemSize);
    }

    /** Returns the step of the server's clock, in milliseconds. */
    long tick() {
        return millis ? 1 : 1000;
    }

    /** Returns the time to live to ask for, so that an item is there for at least {@code ttl}. */
    long atLeast(long ttl) {
        return millis ? ttl : ttl + 2000;
    }

    /** Returns the time to live to ask for, so that an item is gone after {@code ttl}. */
    long atMost(long ttl) {
        return millis ? ttl : (ttl / 1000 - 1) * 1000;
    }

    /** Returns whether the server's own expiry is fine enough for this time to live. */
    boolean keeps(long ttl) {
        return millis || ttl >= 10_000;
    }
}
