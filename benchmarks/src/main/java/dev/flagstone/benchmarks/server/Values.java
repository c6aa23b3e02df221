package dev.flagstone.benchmarks.server;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Numbered keys and their values. A value is a stretch of seeded noise, so a reply can be checked without a record. */
final class Values {
    private static final int OFFSETS = 1 << 12;
    private static final int MIXED_SIZES = 1 << 16;
    private static final int LARGEST_MIXED = 100_000;

    /** Odd, so that multiplying by it maps different numbers to different numbers. */
    private static final long SCATTER = 0x9E3779B97F4A7C15L;

    private static final long LOW_NIBBLES = 0x0F0F0F0F0F0F0F0FL;
    private static final long LETTERS = 0x6161616161616161L;

    final int largest;

    /** Their number is a power of two. */
    private final int[] sizes;

    private final ByteBuffer noise;
    private final ByteBuffer expected;

    private Values(int... sizes) {
        this.sizes = sizes;
        this.largest = Arrays.stream(sizes).max().orElseThrow();
        byte[] bytes = new byte[OFFSETS + largest];
        new Random(1).nextBytes(bytes);
        this.noise = ByteBuffer.allocateDirect(bytes.length).put(bytes);
        this.expected = noise.duplicate();
    }

    static Values of(int size) {
        return new Values(size);
    }

    static Values logNormal(int median, double sigma) {
        Random random = new Random(2);
        return new Values(IntStream.range(0, MIXED_SIZES)
                .map(i -> (int) Math.min(Math.ceil(median * Math.exp(sigma * random.nextGaussian())), LARGEST_MIXED))
                .toArray());
    }

    /**
     * Returns the first (0) or second (1) half of the key's sixteen letters. Other sizes of values have other keys, so
     * that no load meets what another has left.
     */
    long spelling(int key, int half) {
        long unique = ((long) largest << Integer.SIZE | key) * SCATTER;
        return ((unique >>> (4 * half)) & LOW_NIBBLES) + LETTERS;
    }

    int size(int key) {
        return sizes[key & (sizes.length - 1)];
    }

    double meanSize() {
        return Arrays.stream(sizes).average().orElseThrow();
    }

    void put(int key, ByteBuffer out) {
        int size = size(key);
        out.put(out.position(), noise, offset(key), size).position(out.position() + size);
    }

    /** Consumes {@code count} bytes, and returns whether they are those of the key's value from {@code from} on. */
    boolean matches(int key, int from, ByteBuffer in, int count) {
        int limit = in.limit();
        int end = in.position() + count;
        int start = offset(key) + from;
        boolean same = in.limit(end).mismatch(expected.limit(start + count).position(start)) < 0;
        in.limit(limit).position(end);
        return same;
    }

    private static int offset(int key) {
        return key & (OFFSETS - 1);
    }
}
