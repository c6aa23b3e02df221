package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.Key;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The names that one cache's keys have on a server.
 *
 * <pre>
 *   prefix key                  a key that memcached takes as it is
 *   prefix ~ escaped key        any other, with %XX for the bytes that need it
 *   prefix ~# SHA-256           one that would be too long. The item carries it whole.
 *   ~~ ...                      the items of the transport itself
 * </pre>
 */
final class KeyLayout {
    static final int MAX_NAME = 250;

    private static final int MAX_PREFIX = 200;
    private static final int MAX_NAME_PART = 96;
    private static final byte ESCAPE = '~';
    private static final byte HASHED = '#';
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    /** Whether other clients may read the keys, so that a value must be left bare wherever it can be. */
    final boolean shared;

    /** The item whose version says what has been cleared. There is none without a prefix. */
    final byte @Nullable [] marker;

    private final byte[] prefix;

    KeyLayout(String namespace, String cache, @Nullable String keyPrefix, String fingerprint) {
        String own = keyPrefix == null ? escapeName(cache) + ":" : checked(keyPrefix);
        String whole = own.isEmpty() || namespace.isEmpty() ? own : escapeName(namespace) + "/" + own;
        this.shared = keyPrefix != null;
        this.prefix = whole.getBytes(ISO_8859_1);
        this.marker = whole.isEmpty() ? null : controlKey(fingerprint + ":" + whole);
    }

    private KeyLayout(String prefix) {
        this.shared = false;
        this.prefix = prefix.getBytes(ISO_8859_1);
        this.marker = null;
    }

    /** Returns a layout for items of the transport's own, with a prefix of at most 205 bytes. */
    static KeyLayout under(String prefix) {
        return new KeyLayout(prefix);
    }

    static String checked(String keyPrefix) {
        byte[] bytes = keyPrefix.getBytes(UTF_8);
        int limit = MAX_PREFIX - MAX_NAME_PART - 1;
        if (bytes.length > limit || (bytes.length > 0 && !isPlain(bytes, bytes.length))) {
            throw new IllegalArgumentException("The key prefix \"" + keyPrefix + "\" must have at most " + limit
                    + " bytes, none of them a space or a control character, and must not begin with ~.");
        }
        return new String(bytes, ISO_8859_1);
    }

    static byte[] controlKey(String name) {
        return ("~~" + name).getBytes(ISO_8859_1);
    }

    static boolean isControlKey(byte[] name) {
        return name.length > 1 && name[0] == ESCAPE && name[1] == ESCAPE;
    }

    /** Returns a character for each byte of the prefix. */
    String prefix() {
        return new String(prefix, ISO_8859_1);
    }

    /** Returns a form of the name that holds no separator and no tag, with one byte in each character. */
    static String escapeName(String name) {
        byte[] bytes = name.getBytes(UTF_8);
        Buffer escaped = escape(bytes, bytes.length, ":/{}", new Buffer(bytes.length));
        return escaped.size() <= MAX_NAME_PART ? escaped.text(0, escaped.end) : "#" + Digests.sha256(bytes);
    }

    /** Returns the name that places the key. If it is over {@link #MAX_NAME}, the server gets it {@link #hashed}. */
    byte[] name(Key key) {
        byte[] bytes = key.array();
        int length = key.length();
        if (isPlain(bytes, length)) {
            byte[] name = Arrays.copyOf(prefix, prefix.length + length);
            System.arraycopy(bytes, 0, name, prefix.length, length);
            return name;
        }
        boolean isText = length == 0 || bytes[0] != Fleet.NOT_TEXT;
        Buffer name = new Buffer(prefix.length + 1 + 2 * length).put(prefix).put(ESCAPE);
        escape(bytes, length, isText ? "" : "{}", name);
        return Arrays.copyOf(name.array, name.end);
    }

    byte[] hashed(Key key) {
        Buffer name = new Buffer(MAX_NAME).put(prefix).put(ESCAPE).put(HASHED);
        name.put(Digests.sha256(key.toByteArray()));
        return Arrays.copyOf(name.array, name.end);
    }

    boolean covers(byte[] name) {
        return name.length > prefix.length
                && name.length <= MAX_NAME
                && Arrays.equals(name, 0, prefix.length, prefix, 0, prefix.length)
                && isWord(name, name.length);
    }

    /** Reads the key out of a name that this layout {@link #covers}. Returns false if the name is a hash. */
    boolean keyOf(byte[] name, Key into) {
        int from = prefix.length;
        if (name[from] != ESCAPE) {
            into.set(name, from, name.length - from);
            return true;
        }
        byte[] key = unescape(new String(name, from + 1, name.length - from - 1, ISO_8859_1));
        into.set(key, 0, key.length);
        return name.length == from + 1 || name[from + 1] != HASHED;
    }

    private static boolean isPlain(byte[] bytes, int length) {
        return length > 0 && bytes[0] != ESCAPE && bytes[0] != Fleet.NOT_TEXT && isWord(bytes, length);
    }

    private static boolean isWord(byte[] bytes, int length) {
        for (int i = 0; i < length; i++) {
            if (isControl(bytes[i])) {
                return false;
            }
        }
        return true;
    }

    private static boolean isControl(byte octet) {
        return (octet >= 0 && octet <= ' ') || octet == 0x7F;
    }

    private static Buffer escape(byte[] bytes, int length, String separators, Buffer into) {
        for (int i = 0; i < length; i++) {
            byte octet = bytes[i];
            boolean reserved = octet == '%' || octet == ESCAPE || octet == HASHED || octet == Fleet.NOT_TEXT;
            if (reserved || isControl(octet) || separators.indexOf(octet) >= 0) {
                into.put('%').put(HEX.toHighHexDigit(octet)).put(HEX.toLowHexDigit(octet));
            } else {
                into.put(octet);
            }
        }
        return into;
    }

    /** Turns each %XX into its byte. */
    static byte[] unescape(String text) {
        byte[] bytes = new byte[text.length()];
        int length = 0;
        int at = 0;
        while (at < text.length()) {
            boolean escaped = text.charAt(at) == '%'
                    && at + 2 < text.length()
                    && HexFormat.isHexDigit(text.charAt(at + 1))
                    && HexFormat.isHexDigit(text.charAt(at + 2));
            bytes[length++] = (byte) (escaped ? HexFormat.fromHexDigits(text, at + 1, at + 3) : text.charAt(at));
            at += escaped ? 3 : 1;
        }
        return Arrays.copyOf(bytes, length);
    }
}
