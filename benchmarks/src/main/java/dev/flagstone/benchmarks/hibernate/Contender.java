package dev.flagstone.benchmarks.hibernate;

import java.util.Locale;
import java.util.Map;

/** The caches that are timed. */
enum Contender {
    NONE("No cache"),
    CAFFEINE("Caffeine"),
    EHCACHE("Ehcache off-heap"),
    REDISSON("Redisson"),
    IN_PROCESS("Flagstone in process", false, Map.of()),
    REMOTE("Flagstone remote", true, Map.of()),
    NEAR("Flagstone with a near cache", true, Map.of("defaults.near-cache", "64MiB"));

    final String label;
    final boolean flagstone;

    /** Whether it uses Flagstone's server. */
    final boolean shared;

    /** Flagstone's settings, without their prefix. */
    @SuppressWarnings("ImmutableEnumChecker") // From Map.of.
    final Map<String, String> settings;

    Contender(String label) {
        this.label = label;
        flagstone = false;
        shared = false;
        settings = Map.of();
    }

    /** A variant of Flagstone. */
    Contender(String label, boolean shared, Map<String, String> settings) {
        this.label = label;
        flagstone = true;
        this.shared = shared;
        this.settings = settings;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
