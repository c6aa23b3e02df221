package dev.flagstone.core.codec;

/**
 * Turns the values of one cache into bytes and back, in place of Flagstone's own encoding. It is called from many
 * threads at once.
 *
 * @param <T> the cache's value type
 */
public interface Codec<T> {
    byte[] encode(T value);

    /** Reads the first {@code length} bytes. The array is reused afterwards, so the result must not hold on to it. */
    T decode(byte[] bytes, int length);
}
