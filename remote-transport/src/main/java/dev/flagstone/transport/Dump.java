package dev.flagstone.transport;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Reads the names of one cache's items from {@code lru_crawler metadump}, on a socket of its own. It reads to the end at
 * once, however slow the user of the cursor is: memcached serves one dump at a time, and stalls for a slow reader.
 */
final class Dump {
    /** How many timeouts to wait for the dumps of other clients. */
    private static final int PATIENCE = 30;

    private static final String KEY = "key=";
    private static final String CAS = " cas=";

    private Dump() {}

    static Spool of(Node node, KeyLayout layout) {
        long horizon = node.call(new Call(Call.NOTHING, layout.marker)).horizon;
        long timeout = node.timing.timeout();
        Spool names = new Spool();
        boolean complete = false;
        try (Wire wire = new Wire()) {
            node.dialer.connect(wire, node.server, System.nanoTime() + timeout);
            for (String line = begin(wire, timeout); !line.equals("END"); line = next(wire, timeout)) {
                int keyEnd = line.indexOf(' ');
                if (!line.startsWith(KEY) || keyEnd < 0) {
                    throw Wire.unexpected(line);
                }
                byte[] name = KeyLayout.unescape(line.substring(KEY.length(), keyEnd));
                if (layout.covers(name) && version(line) > horizon) {
                    names.add(name);
                }
            }
            complete = true;
            return names;
        } catch (IOException e) {
            throw new ServerException(node.server, "did not list its keys. " + e.getMessage() + ".", e);
        } finally {
            if (!complete) {
                names.close();
            }
        }
    }

    /** Returns the first line of the dump. */
    private static String begin(Wire wire, long timeout) throws IOException {
        long began = System.nanoTime();
        while (true) {
            wire.out.put("lru_crawler metadump hash\r\n");
            String line = next(wire, timeout);
            line = line.equals("OK") ? next(wire, timeout) : line;
            boolean busy = line.startsWith("BUSY") || line.startsWith("ERROR locked");
            if (!busy || System.nanoTime() - began > PATIENCE * timeout) {
                return line;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    private static String next(Wire wire, long timeout) throws IOException {
        return wire.readLine(System.nanoTime() + timeout);
    }

    private static long version(String line) throws IOException {
        int from = line.indexOf(CAS) + CAS.length();
        try {
            return Long.parseLong(line, from, line.indexOf(' ', from), 10);
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            throw Wire.unexpected(line);
        }
    }
}
