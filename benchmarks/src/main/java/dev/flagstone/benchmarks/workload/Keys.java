package dev.flagstone.benchmarks.workload;

import java.util.HexFormat;

/** Keys of 16 characters. */
public final class Keys {
    /** Odd, so that multiplying by it maps different numbers to different numbers. */
    private static final long SCATTER = 0x9E3779B97F4A7C15L;

    private Keys() {}

    /** Returns the key of this number alone. Neighbouring numbers do not give neighbouring hash codes. */
    public static String of(long number) {
        return HexFormat.of().toHexDigits(number * SCATTER);
    }
}
