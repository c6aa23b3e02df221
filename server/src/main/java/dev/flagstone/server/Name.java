package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.engine.Key;
import java.util.Arrays;

/** A key as a map takes it. It is comparable, so that keys which are made to collide cost a map little. */
final class Name implements Comparable<Name> {
    private byte[] bytes = {};
    private int length;
    private int hash;

    /** Makes this a view of the key, to look it up with. Only a {@link #copy} may be kept. */
    Name view(Key key) {
        bytes = key.array();
        length = key.length();
        int sum = 0;
        for (int i = 0; i < length; i++) {
            sum = 31 * sum + bytes[i];
        }
        hash = sum;
        return this;
    }

    Name copy() {
        Name copy = new Name();
        copy.bytes = Arrays.copyOf(bytes, length);
        copy.length = length;
        copy.hash = hash;
        return copy;
    }

    int length() {
        return length;
    }

    boolean startsWith(Key prefix) {
        int count = prefix.length();
        return length >= count && Arrays.equals(bytes, 0, count, prefix.array(), 0, count);
    }

    /** Returns whether it can stand in a line. A binary or base64 key may not. */
    boolean isWord() {
        for (int i = 0; i < length; i++) {
            if (bytes[i] >= 0 && bytes[i] <= ' ') {
                return false;
            }
        }
        return true;
    }

    @Override
    public int compareTo(Name other) {
        return Arrays.compare(bytes, 0, length, other.bytes, 0, other.length);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Name name && Arrays.equals(bytes, 0, length, name.bytes, 0, name.length);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Returns a character for each byte. */
    @Override
    public String toString() {
        return new String(bytes, 0, length, ISO_8859_1);
    }
}
