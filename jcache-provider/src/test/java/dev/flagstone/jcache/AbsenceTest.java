package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import javax.cache.Cache;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.integration.CompletionListenerFuture;
import javax.management.JMException;
import org.junit.jupiter.api.Test;
import org.springframework.cache.jcache.JCacheCache;

class AbsenceTest extends PatternFixture {
    private final Database database = new Database();

    private FlagstoneConfiguration<String, String> remembering(long millis) {
        FlagstoneConfiguration<String, String> configuration = configuration();
        database.readThrough(configuration.setAbsentTtl(Duration.ofMillis(millis)));
        return configuration;
    }

    @Everywhere
    void tenThousandLookupsOfAKeyThatDoesNotExistLoadOnceUntilAPutEndsIt(String place) {
        var caches = List.of(open(place, remembering(600_000)), open(place, remembering(600_000)));
        inParallel(8, thread -> {
            for (int i = 0; i < 1_250; i++) {
                assertThat(caches.get(thread % 2).get("k")).isNull();
            }
        });
        assertThat(caches.get(0).get("k", database::load)).isNull();
        assertThat(caches.get(0).getAll(Set.of("k"))).isEmpty();
        assertThat(database.loads).hasValue(1);

        caches.get(0).put("k", "v");
        assertThat(caches.get(1).get("k")).isEqualTo("v");
    }

    @Everywhere
    void noOperationTakesAnAbsenceForAnEntry(String place) throws JMException {
        FlagstoneCache<String, String> cache = open(place, remembering(600_000).setStatisticsEnabled(true));
        List<BooleanSupplier> sightings = List.of(
                () -> cache.containsKey("k"),
                () -> cache.iterator().hasNext(),
                () -> cache.getAndPut("k", "v") != null,
                () -> cache.getAndReplace("k", "v") != null || cache.containsKey("k"),
                () -> cache.getAndRemove("k") != null,
                () -> !cache.putIfAbsent("k", "v") || !cache.containsKey("k"),
                () -> cache.replace("k", "v"),
                () -> cache.replace("k", "v", "w"),
                () -> cache.remove("k"),
                () -> cache.remove("k", "v"),
                () -> cache.invoke("k", (entry, arguments) -> entry.exists() || entry.getValue() != null));
        for (BooleanSupplier sees : sightings) {
            cache.clear();
            database.loads.set(0);
            assertThat(cache.getAll(Set.of("k"))).isEmpty();
            assertThat(sees.getAsBoolean())
                    .as("operation " + sightings.indexOf(sees))
                    .isFalse();
            assertThat(database.loads).hasValue(1);
        }
        cache.get("other");
        cache.removeAll(Set.of("other"));
        cache.removeAll();
        assertThat(statistic(cache, "Hits")).isZero();
        assertThat(statistic(cache, "Removals")).isZero();
        assertThat(logged).isEmpty();
    }

    @Everywhere
    void anAbsenceEndsWithItsTimeOrARemoval(String place) {
        FlagstoneCache<String, String> cache = open(place, remembering(place.equals(LOCAL) ? 100 : 50));
        cache.get("k");
        database.rows.put("k", "row");
        if (place.equals(LOCAL)) {
            advanceMillis(99);
            assertThat(cache.get("k")).isNull();
        }
        pass(place, place.equals(LOCAL) ? 1 : 50);
        assertThat(cache.get("k")).isEqualTo("row");

        cache.get("late");
        database.rows.put("late", "row");
        cache.remove("late");
        assertThat(cache.get("late")).isEqualTo("row");
    }

    @Everywhere
    void listenersAndWritersNeverHearOfIt(String place) {
        FlagstoneCache<String, String> cache = open(place, database.writeThrough(remembering(600_000)));
        List<String> events = Listener.record(cache, true);
        List.of("put", "removed", "swept").forEach(cache::get);
        cache.put("put", "v");
        cache.remove("removed");
        cache.removeAll();

        assertThat(events).containsExactly("CREATED put null>v", "REMOVED put v>v");
        assertThat(database.batchSizes).containsExactly(1);
    }

    @Test
    void norDoTheListenersOfOtherJvms() {
        List<String> events = Listener.record(open("flagstone"), true);
        FlagstoneCache<String, String> cache =
                open("flagstone", remembering(600_000).setRefreshAfter(Duration.ofHours(1)));
        List.of("put", "removed").forEach(cache::get);
        cache.tryLock("put", Duration.ofHours(1)).orElseThrow().close();
        cache.remove("removed");
        cache.put("put", "v");
        assertThat(events).containsExactly("CREATED put null>v");
    }

    @Test
    void itsExpiryIsNoEvent() {
        FlagstoneCache<String, String> cache = open(LOCAL, remembering(10).setTtl(Duration.ofMillis(20)));
        List<String> events = Listener.record(cache, false);
        cache.get("k");
        advanceMillis(10);
        cache.put("k", "v");
        advanceMillis(20);
        await("the entry expires", () -> events.size() >= 2);
        assertThat(events).containsExactly("CREATED k null>v", "EXPIRED k v>v");
    }

    @Everywhere
    void aValueDoesNotInheritTheDeadlineOfAnAbsence(String place) {
        var anHour = CreatedExpiryPolicy.factoryOf(new javax.cache.expiry.Duration(TimeUnit.HOURS, 1));
        FlagstoneCache<String, String> cache = open(place, remembering(100).setExpiryPolicyFactory(anHour));
        cache.getAll(Set.of("one", "many"));
        cache.put("one", "v");
        cache.putAll(Map.of("many", "v"));
        pass(place, 100);
        assertThat(contentOf(cache)).containsOnlyKeys("one", "many");
    }

    @Everywhere
    void aPutDuringALoadThatFindsNothingWins(String place) {
        FlagstoneCache<String, String> cache = open(place, remembering(600_000));
        Gate gate = gate();
        database.afterRead = gate::pass;
        Task<String> load = call(() -> cache.get("k"));
        gate.awaitArrival();
        cache.put("k", "v");
        gate.open();
        assertThat(load.join()).isNull();
        assertThat(cache.get("k")).isEqualTo("v");
    }

    @Everywhere
    @SuppressWarnings("unchecked")
    void springCachesANullResultWhateverTheValueType(String place) {
        FlagstoneConfiguration<String, String> typed = configuration();
        Cache<?, ?> cache = open(place, typed.setTypes(String.class, String.class));
        JCacheCache spring = new JCacheCache((Cache<Object, Object>) cache);
        spring.put("put", null);
        assertThat(spring.<String>get("loaded", () -> null)).isNull();
        for (String key : List.of("put", "loaded")) {
            assertThat(spring.get(key, () -> "loaded again")).isNull();
        }
    }

    @Test
    void loadAllAsksAgain() throws Exception {
        FlagstoneCache<String, String> cache = open(LOCAL, remembering(600_000));
        cache.get("k");
        database.rows.put("k", "row");
        CompletionListenerFuture done = new CompletionListenerFuture();
        cache.loadAll(Set.of("k"), false, done);
        done.get();
        assertThat(cache.get("k")).isEqualTo("row");
    }

    @OnServers
    void aJvmWithoutTheSettingTakesItForAMissAndMayWriteOverIt(String place) {
        open(place, remembering(600_000)).get("k");
        FlagstoneCache<String, String> plain = open(place);
        assertThat(plain.get("k")).isNull();
        assertThat(contentOf(plain)).isEmpty();
        assertThat(plain.putIfAbsent("k", "v")).isTrue();
        assertThat(logged).isEmpty();
    }

    @Everywhere
    void aKeyFilterKeepsEveryKindOfLoadFromTheLoaderAndHidesNoEntry(String place) {
        FlagstoneCache<String, String> cache =
                open(place, remembering(600_000).setKeyFilterFactory(() -> Set.of("real")::contains));
        database.rows.put("real", "row");
        assertThat(cache.get("bogus")).isNull();
        assertThat(cache.get("bogus", database::load)).isNull();
        assertThat(cache.<String>invoke("bogus", (entry, arguments) -> entry.getValue()))
                .isNull();
        assertThat(cache.getAll(Set.of("bogus", "real"))).containsOnlyKeys("real");
        assertThat(database.loads).hasValue(1);
        assertThat(cache.metrics().getEntryCount()).isOne();

        cache.put("bogus", "put");
        assertThat(cache.get("bogus")).isEqualTo("put");
    }
}
