package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.Test;

class RefreshTest extends PatternFixture {
    private final Database database = new Database();

    private FlagstoneConfiguration<String, String> refreshing() {
        FlagstoneConfiguration<String, String> configuration = configuration();
        database.readThrough(configuration.setRefreshAfter(Duration.ofMillis(50)));
        return configuration;
    }

    @Everywhere
    void readersKeepTheOldValueWhileOneOfThemHasItReloaded(String place) {
        List<FlagstoneCache<String, String>> caches = List.of(open(place, refreshing()), open(place, refreshing()));
        caches.get(0).put("k", "old");
        Gate gate = gate();
        database.rows.put("k", "new");
        database.afterRead = gate::pass;
        pass(place, 50);

        for (int i = 0; i < 100; i++) {
            assertThat(caches.get(i % 2).get("k")).isEqualTo("old");
        }
        gate.awaitArrival();
        assertThat(database.loads).hasValue(1);
        gate.open();
        await("it is stored", () -> "new".equals(contentOf(caches.get(1)).get("k")));
    }

    @Everywhere
    void aWriteDuringARefreshWins(String place) {
        FlagstoneCache<String, String> cache = open(place, refreshing());
        cache.put("k", "old");
        Gate gate = gate();
        database.rows.put("k", "reloaded");
        database.afterRead = gate::pass;
        pass(place, 50);
        assertThat(cache.getAll(Set.of("k"))).containsEntry("k", "old");
        gate.awaitArrival();
        cache.put("k", "written");
        gate.open();
        awaitRefreshes(cache);

        assertThat(contentOf(cache)).containsEntry("k", "written");
    }

    @Test
    void anEntryThatIsReadNeverExpiresAndIsReloadedOnlyWhenDue() {
        var policy = CreatedExpiryPolicy.factoryOf(new javax.cache.expiry.Duration(TimeUnit.MILLISECONDS, 80));
        FlagstoneCache<String, String> cache = open(LOCAL, refreshing().setExpiryPolicyFactory(policy));
        List<String> events = Listener.record(cache, true);
        cache.put("k", "0");
        for (int round = 1; round <= 3; round++) {
            database.rows.put("k", "" + round);
            advanceMillis(49);
            assertThat(cache.get("k")).isEqualTo("" + (round - 1));
            advanceMillis(1);
            assertThat(cache.get("k")).isEqualTo("" + (round - 1));
            awaitRefreshes(cache);
            assertThat(database.loads).hasValue(round);
        }
        assertThat(events).containsExactly("CREATED k null>0", "UPDATED k 0>1", "UPDATED k 1>2", "UPDATED k 2>3");
    }

    @Test
    void aFailedRefreshKeepsTheValueAndIsNotRepeatedForASecond() {
        FlagstoneCache<String, String> cache = open(LOCAL, refreshing());
        cache.put("k", "old");
        database.rows.put("k", "new");
        database.refused.add("k");
        advanceMillis(50);
        for (int i = 0; i < 100; i++) {
            assertThat(cache.get("k")).isEqualTo("old");
            awaitRefreshes(cache);
        }
        assertThat(database.loads).hasValue(1);
        assertThat(logged).containsExactly("Cache c: a refresh has failed");

        database.refused.clear();
        advanceMillis(1_000);
        await("it is reloaded", () -> cache.get("k").equals("new"));
    }

    @Everywhere
    void aRefreshRemovesWhatTheLoaderNoLongerHas(String place) {
        FlagstoneCache<String, String> cache = open(place, refreshing());
        cache.put("k", "old");
        pass(place, 50);
        assertThat(cache.get("k")).isEqualTo("old");
        awaitRefreshes(cache);
        assertThat(cache.containsKey("k")).isFalse();
    }

    @Test
    void theLoaderOfACallRefreshesAKeyOfAnyClassByValueOrByReference() {
        for (boolean byValue : List.of(true, false)) {
            FlagstoneCache<Object, Object> cache = flagstone(
                    cache(configuration().setRefreshAfter(Duration.ofMillis(50)).setStoreByValue(byValue)));
            assertThat(cache.get(List.of(1), key -> List.of("first"))).isEqualTo(List.of("first"));
            advanceMillis(50);
            assertThat(cache.get(List.of(1), key -> List.of("second", key))).isEqualTo(List.of("first"));
            awaitRefreshes(cache);
            assertThat(cache.get(List.of(1))).isEqualTo(List.of("second", List.of(1)));
        }
    }

    @Test
    void anEntryWithALifetimeOfItsOwnIsNotRefreshed() {
        FlagstoneCache<String, String> cache = open(LOCAL, refreshing());
        cache.put("own", "v", Duration.ofHours(1));
        cache.put("usual", "v");
        advanceMillis(50);
        cache.getAll(Set.of("own", "usual"));
        awaitRefreshes(cache);
        assertThat(contentOf(cache)).containsOnlyKeys("own");
    }

    @OnServers
    void aJvmWithoutTheSettingReadsTheEntries(String place) {
        open(place, refreshing()).put("k", "v");
        FlagstoneCache<String, String> plain = open(place);
        assertThat(plain.get("k")).isEqualTo("v");
        assertThat(plain.getAndPut("k", "w")).isEqualTo("v");
    }
}
