package dev.flagstone.engine.slab;

import dev.flagstone.engine.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.SplittableRandom;

/** A folded-multiply hash with secret constants, so that nobody can choose keys that collide. */
final class KeyHash {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final long first;
    private final long second;
    private final long third;

    KeyHash(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        first = random.nextLong();
        second = random.nextLong();
        third = random.nextLong();
    }

    long of(Key key) {
        byte[] bytes = key.array();
        int length = key.isObject() ? Key.HASH_BYTES : key.length();
        long state = second;
        long left;
        long right;
        if (length < Long.BYTES) {
            left = firstBytes(word(bytes, 0), length);
            right = 0;
        } else {
            int tail = Math.max(length - 2 * Long.BYTES, 0);
            for (int i = 0; i < tail; i += 2 * Long.BYTES) {
                state = fold(word(bytes, i) ^ first, word(bytes, i + Long.BYTES) ^ state);
            }
            left = word(bytes, tail);
            right = word(bytes, length - Long.BYTES);
        }
        return fold(fold(left ^ first, right ^ state) ^ third, 0x9E3779B97F4A7C15L + 2L * length);
    }

    /** Reads eight bytes. A key's array is never shorter than that, even if the key is. */
    static long word(byte[] bytes, int at) {
        return (long) WORD.get(bytes, at);
    }

    /** Keeps the first 0 to 7 bytes of a word. */
    static long firstBytes(long word, int count) {
        return word & ((1L << (count * Byte.SIZE)) - 1);
    }

    static long fold(long a, long b) {
        return (a * b) ^ Math.multiplyHigh(a, b);
    }
}
