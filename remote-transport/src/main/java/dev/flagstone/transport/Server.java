package dev.flagstone.transport;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One element of a server list. The host is kept as written, since keys are placed by it. */
record Server(String host, int port, int weight) {
    private static final int DEFAULT_PORT = 11211;
    private static final Pattern FORM =
            Pattern.compile("(?:\\[([0-9A-Za-z:.%_-]+)]|([\\p{L}0-9._-]+))(?::([0-9]{1,5})(?::([0-9]{1,6}))?)?");

    static Server parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (parts.matches()) {
            int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
            int weight = parts.group(4) == null ? 1 : Integer.parseInt(parts.group(4));
            if (port >= 1 && port <= 0xFFFF && weight >= 1) {
                return new Server(parts.group(1) != null ? parts.group(1) : parts.group(2), port, weight);
            }
        }
        throw new IllegalArgumentException("\"" + text + "\" is not a server. Write host, host:port or "
                + "host:port:weight, with a port from 1 to 65535, a weight from 1 to 999999, and an IPv6 address in "
                + "brackets.");
    }

    /** Returns the name that ketama hashes. */
    String ringName() {
        return port == DEFAULT_PORT ? host : host + ":" + port;
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
