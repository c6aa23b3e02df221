package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.cache.Cache;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JitterTest extends Fixture {
    private static final int ENTRIES = 2_000;

    @ParameterizedTest
    @ValueSource(strings = {"ttl", "locked", "ttl beside idle-ttl", "built-in policy", "own policy"})
    void deadlinesSpreadOverTheShareAndNoneIsLate(String source) {
        manager("defaults.ttl-jitter=20%");
        Cache<Integer, String> cache = lockedIf(source.equals("locked"), cache(aSecondBy(source)));
        for (int key = 0; key < ENTRIES; key++) {
            cache.put(key, "v");
        }
        advanceMillis(400);
        assertThat(contentOf(cache)).hasSize(ENTRIES);
        advanceMillis(399);
        assertThat(contentOf(cache)).hasSize(ENTRIES);
        advanceMillis(1);
        for (int quartersLeft = 3; quartersLeft > 0; quartersLeft--) {
            advanceMillis(50);
            // That is nine standard deviations either way.
            assertThat(contentOf(cache)).hasSizeBetween(quartersLeft * 500 - 200, quartersLeft * 500 + 200);
        }
        advanceMillis(50);
        assertThat(contentOf(cache)).isEmpty();
    }

    @Test
    void anEntryWithoutADeadlineGetsNone() {
        manager("defaults.ttl-jitter=100%");
        Cache<Integer, String> cache = cache();
        cache.put(1, "v");
        advanceMillis(Duration.ofDays(10_000).toMillis());
        assertThat(cache.get(1)).isEqualTo("v");
    }

    private static FlagstoneConfiguration<Integer, String> aSecondBy(String source) {
        FlagstoneConfiguration<Integer, String> configuration = configuration();
        var second = new javax.cache.expiry.Duration(TimeUnit.SECONDS, 1);
        return switch (source) {
            case "ttl beside idle-ttl" ->
                configuration.setTtl(Duration.ofSeconds(1)).setIdleTtl(Duration.ofMillis(600));
            case "built-in policy" -> configuration.setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(second));
            case "own policy" -> configuration.setExpiryPolicyFactory(() -> new OnCreation(second));
            default -> configuration.setTtl(Duration.ofSeconds(1));
        };
    }

    private record OnCreation(javax.cache.expiry.Duration getExpiryForCreation) implements ExpiryPolicy {
        @Override
        public javax.cache.expiry.Duration getExpiryForAccess() {
            return null;
        }

        @Override
        public javax.cache.expiry.Duration getExpiryForUpdate() {
            return null;
        }
    }
}
