package dev.flagstone.core.settings;

import dev.flagstone.engine.Item;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Spreads the deadlines of entries that were written together, so that they are not reloaded together.
 *
 * @param share the most that is taken off a time to live, from 0 to 1
 */
public record Jitter(double share) {
    public static final Jitter NONE = new Jitter(0);

    /**
     * Returns a time to live less a random part of its share, and at least 1. What is no span of time ({@link
     * Item#FOREVER}, {@link Item#KEEP_TTL}, zero) stays as it is.
     */
    public long shorten(long millis) {
        if (share == 0 || millis <= 1 || millis == Item.FOREVER) {
            return millis;
        }
        long most = Math.min((long) (millis * share), millis - 1);
        return millis - ThreadLocalRandom.current().nextLong(most + 1);
    }

    /** With the generated method, Java 17 would hold on to Flagstone's class loader. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Jitter jitter && Double.compare(share, jitter.share) == 0;
    }

    @Override
    public int hashCode() {
        return Double.hashCode(share);
    }
}
