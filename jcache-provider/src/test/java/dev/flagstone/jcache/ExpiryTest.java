package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest extends Fixture {
    private static FlagstoneConfiguration<String, String> ttl(long millis) {
        return Fixture.<String, String>configuration().setTtl(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noOperationSeesAnEntryAtItsDeadline(boolean locked) {
        Cache<String, String> cache = lockedIf(locked, cache(ttl(100)));
        List<BooleanSupplier> sightings = List.of(
                () -> cache.get("k") != null,
                () -> cache.containsKey("k"),
                () -> !cache.getAll(Set.of("k")).isEmpty(),
                () -> cache.iterator().hasNext(),
                () -> cache.getAndPut("k", "v") != null,
                () -> cache.getAndReplace("k", "v") != null,
                () -> cache.getAndRemove("k") != null,
                () -> !cache.putIfAbsent("k", "v"),
                () -> cache.replace("k", "v"),
                () -> cache.replace("k", "v", "w"),
                () -> cache.remove("k"),
                () -> cache.remove("k", "v"),
                () -> cache.invoke("k", (entry, arguments) -> entry.exists()));
        for (BooleanSupplier sees : sightings) {
            for (int age : List.of(99, 100)) {
                cache.put("k", "v");
                advanceMillis(age);
                assertThat(sees.getAsBoolean())
                        .as("operation %d at %d ms", sightings.indexOf(sees), age)
                        .isEqualTo(age < 100);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsRenewTheIdleTtlButNeverPastTheTtl(boolean locked) {
        Cache<String, String> cache = lockedIf(locked, cache(ttl(100).setIdleTtl(Duration.ofMillis(40))));
        cache.putAll(Map.of("read", "v", "idle", "v", "rewritten", "v"));
        for (int i = 0; i < 3; i++) {
            advanceMillis(33);
            assertThat(cache.get("read")).isEqualTo("v");
            assertThat(cache.containsKey("idle")).isEqualTo(i == 0);
            assertThat(cache.replace("rewritten", "v")).isTrue();
        }
        advanceMillis(1);
        assertThat(contentOf(cache)).containsOnlyKeys("rewritten");
    }

    @Test
    void aPolicyInCodeWinsOverTheSettings() {
        manager("defaults.ttl=10ms", "defaults.idle-ttl=5ms");
        Cache<String, String> created = cache(new MutableConfiguration<String, String>()
                .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(millis(100))));
        Cache<String, String> eternal =
                cache(Fixture.<String, String>configuration().setExpiryPolicyFactory(EternalExpiryPolicy.factoryOf()));
        Cache<String, String> plain = cache(new MutableConfiguration<>());
        List.of(created, eternal, plain).forEach(cache -> cache.put("k", "v"));

        advanceMillis(99);
        assertThat(plain.get("k")).isNull();
        assertThat(created.replace("k", "w")).isTrue();
        advanceMillis(1);
        assertThat(created.get("k")).isNull();
        assertThat(eternal.get("k")).isEqualTo("v");
    }

    @Test
    void aCustomPolicyIsAskedEachTimeAndNullKeepsTheDeadline() {
        Policy policy = new Policy();
        Cache<String, String> cache = cache(ttl(1).setExpiryPolicyFactory(() -> policy));
        policy.answer = () -> millis(10);
        cache.putAll(Map.of("kept", "v", "updated", "v", "read", "v"));
        policy.answer = () -> millis(20);
        cache.put("updated", "w");
        policy.answer = () -> millis(30);
        cache.get("read");
        policy.answer = () -> null;
        cache.put("kept", "w");

        advanceMillis(9);
        for (Set<String> alive :
                List.of(Set.of("kept", "updated", "read"), Set.of("updated", "read"), Set.of("read"))) {
            assertThat(contentOf(cache).keySet()).isEqualTo(alive);
            advanceMillis(10);
        }
        assertThat(cache).isEmpty();
    }

    @Test
    void anEntryCreatedWithNoTimeToLiveIsNeverSeenOrHeardOf() {
        Cache<String, String> cache =
                cache(ttl(1).setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ZERO)));
        List<String> events = Listener.record(cache, true);
        cache.put("k", "v");
        assertThat(cache.get("k")).isNull();
        cache.close();
        assertThat(events).isEmpty();
    }

    @Test
    void aPolicyThatThrowsLeavesNoOldValue() {
        Policy policy = new Policy();
        Cache<String, String> cache = cache(ttl(1).setExpiryPolicyFactory(() -> policy));
        policy.answer = () -> millis(10);
        cache.put("k", "old");
        policy.answer = () -> {
            throw new IllegalStateException("a broken policy, on purpose");
        };
        cache.put("k", "new");
        assertThat(cache.get("k")).isNull();
    }

    /** The second is real: the injected clock says when an entry dies, not how often the cache looks. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anIdleCacheFiresExpiredWithinASecond(boolean synchronous) throws InterruptedException {
        Cache<String, String> cache = cache(ttl(100));
        cache.put("k", "v");
        BlockingQueue<String> events = new LinkedBlockingQueue<>();
        Listener.on(cache, synchronous, event -> events.add(event.getEventType() + " " + event.getOldValue()));
        advanceMillis(100);
        assertThat(events.poll(1, TimeUnit.SECONDS)).isEqualTo("EXPIRED v");
    }

    @Test
    void anExpiryIsHeardOnceAndBeforeTheKeysNextLife() {
        Cache<String, String> cache = cache(ttl(100));
        List<String> events = Listener.record(cache, true);
        cache.put("k", "first");
        advanceMillis(100);
        cache.put("k", "second");
        assertThat(events).containsExactly("CREATED k null>first", "EXPIRED k first>first", "CREATED k null>second");
    }

    private static javax.cache.expiry.Duration millis(long amount) {
        return new javax.cache.expiry.Duration(TimeUnit.MILLISECONDS, amount);
    }

    private static final class Policy implements ExpiryPolicy {
        Supplier<javax.cache.expiry.Duration> answer;

        @Override
        public javax.cache.expiry.Duration getExpiryForCreation() {
            return answer.get();
        }

        @Override
        public javax.cache.expiry.Duration getExpiryForAccess() {
            return answer.get();
        }

        @Override
        public javax.cache.expiry.Duration getExpiryForUpdate() {
            return answer.get();
        }
    }
}
