package dev.flagstone.core.codec;

/**
 * Turns the values of one cache, or its keys on a server, into bytes and back, in place of Flagstone's own encoding. It
 * is called from many threads at once. Keys must have the same bytes exactly if they are equal, in every JVM.
 *
 * @param <T> the cache's value type or key type
 */
public interface Codec<T> {
    /** Returns the value's bytes. The cache copies them, and does not keep the array. */
    byte[] encode(T value);

    /** Reads the first {@code length} bytes. The array is a copy made for this call, so the result may keep it. */
    T decode(byte[] bytes, int length);
}
