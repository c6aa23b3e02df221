package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.engine.Key;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The prefixes of the keys whose clients go on writing while this server is away, so that a restart must not bring their
 * items back. They are no items themselves: no eviction and no flush loses one. Thread-safe.
 */
final class Bypassed {
    static final int MAX_PREFIXES = 16_384;

    /** None begins with another, so only the nearest one below a key can match it. */
    private final NavigableSet<String> prefixes = new TreeSet<>();

    /** The empty prefix, which stands for all but the transport's own names. */
    private boolean bareKeys;

    private boolean overflowed;

    /** Written last, so that a save with no prefix takes no lock for each item. */
    private volatile boolean any;

    /** Takes a prefix with one byte in each character. */
    synchronized void add(String prefix) {
        if (prefix.isEmpty()) {
            bareKeys = true;
        } else if (prefix.length() <= Request.MAX_KEY_LENGTH && !overflowed && !matches(prefix)) {
            prefixes.subSet(prefix, prefix + Character.MAX_VALUE).clear();
            prefixes.add(prefix);
            overflowed = prefixes.size() > MAX_PREFIXES;
        }
        any = true;
    }

    boolean covers(Key key) {
        if (!any) {
            return false;
        }
        synchronized (this) {
            return overflowed
                    || (bareKeys && !Rank.isControl(key))
                    || matches(new String(key.array(), 0, key.length(), ISO_8859_1));
        }
    }

    private boolean matches(String name) {
        String nearest = prefixes.floor(name);
        return nearest != null && name.startsWith(nearest);
    }
}
