package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.junit.jupiter.api.Test;

class WriteBehindTest extends PatternFixture {
    private static final long UNTIL_CLOSED = 3_600_000;

    private final Database database = new Database();

    private FlagstoneConfiguration<String, String> behind(long millis) {
        FlagstoneConfiguration<String, String> configuration = configuration();
        database.readThrough(configuration.setWriteBehind(Duration.ofMillis(millis)))
                .setCacheWriterFactory(() -> database);
        return configuration;
    }

    private static void awaitWrites(FlagstoneCache<?, ?> cache) {
        await("the queue is empty", () -> cache.metrics().getQueuedWriteCount() == 0);
    }

    @Everywhere
    void writesAreCoalescedAndBatchedAndCloseDrainsThem(String place) {
        database.rows.put("gone", "row");
        FlagstoneCache<String, String> cache = open(place, behind(UNTIL_CLOSED));
        for (int i = 0; i < 100; i++) {
            cache.put("k" + i % 10, "v" + i);
        }
        cache.putAll(Map.of("gone", "v", "k0", "last"));
        cache.removeAll(Set.of("gone"));
        assertThat(database.rows).containsOnlyKeys("gone");
        assertThat(cache.metrics().getQueuedWriteCount()).isEqualTo(11);

        cache.getCacheManager().close();
        assertThat(database.batchSizes).containsExactly(10, 1);
        assertThat(database.rows).hasSize(10).containsEntry("k0", "last").containsEntry("k9", "v99");
    }

    @Everywhere
    void everyReadSeesAQueuedWriteThatTheCacheHasLost(String place) {
        database.rows.putAll(Map.of("put", "old", "removed", "old"));
        FlagstoneCache<String, String> writer = open(place, behind(UNTIL_CLOSED));
        FlagstoneCache<String, String> reader = open(place, behind(UNTIL_CLOSED));
        writer.put("put", "new");
        writer.remove("removed");
        writer.clear();

        for (FlagstoneCache<String, String> cache : List.of(writer, reader)) {
            assertThat(cache.get("put")).isEqualTo("new");
            assertThat(cache.get("removed")).isNull();
            assertThat(cache.getAll(Set.of("put", "removed"))).isEqualTo(Map.of("put", "new"));
            assertThat(cache.containsKey("put")).isTrue();
            assertThat(cache.putIfAbsent("put", "other")).isFalse();
            assertThat(cache.<String>invoke("removed", (entry, arguments) -> entry.getValue()))
                    .isNull();
        }
        assertThat(database.loads).hasValue(0);
    }

    @Everywhere
    void onceAWriteIsMadeAMissAsksTheLoaderAgain(String place) {
        FlagstoneCache<String, String> writer = open(place, behind(1));
        writer.put("k", "v");
        awaitWrites(writer);
        database.rows.put("k", "changed in the database");
        writer.clear();
        assertThat(open(place, behind(1)).get("k")).isEqualTo("changed in the database");
    }

    @Everywhere
    void nothingIsLostOrOutOfOrderAcrossWriterFailuresAndEviction(String place) {
        Random failures = new Random(1);
        database.beforeWrite = () -> {
            if (failures.nextInt(4) == 0) {
                throw new IllegalStateException("The database is busy");
            }
        };
        var caches = List.of(open(place, behind(1).setMaxEntries(5)), open(place, behind(1)));
        Map<String, String> model = new HashMap<>();
        Random random = new Random(2);
        for (int i = 0; i < 1_000; i++) {
            String key = "k" + random.nextInt(40);
            FlagstoneCache<String, String> cache = caches.get(random.nextInt(2));
            switch (random.nextInt(10)) {
                case 0 -> cache.clear();
                case 1 -> {
                    cache.remove(key);
                    model.remove(key);
                }
                case 2, 3, 4 -> assertThat(cache.get(key)).isEqualTo(model.get(key));
                default -> {
                    cache.put(key, "v" + i);
                    model.put(key, "v" + i);
                }
            }
        }
        caches.forEach(Cache::close);
        assertThat(database.rows).isEqualTo(model);
    }

    @OnServers
    void aJvmThatFlushesLateDoesNotUndoTheLaterWriteOfAnother(String place) {
        FlagstoneCache<String, String> slow = open(place, behind(UNTIL_CLOSED));
        FlagstoneCache<String, String> quick = open(place, behind(1));
        slow.putAll(Map.of("k", "first", "gone", "first", "own", "first"));
        quick.put("k", "second");
        quick.remove("gone");
        awaitWrites(quick);
        slow.close();
        assertThat(database.rows).isEqualTo(Map.of("k", "second", "own", "first"));
    }

    @Test
    void queuedWritesAreMadeThoughTheServerIsGone() throws Exception {
        Relay relay = own(new Relay(server));
        Cache<String, String> cache = connect("servers=" + relay.address()).createCache("c", behind(UNTIL_CLOSED));
        cache.put("k", "v");
        relay.cut();
        cache.close();
        assertThat(database.rows).containsEntry("k", "v");
    }

    @Test
    void aQueueThatHasWaitedForItsTurnWritesNoValueThatAnotherJvmMayHaveReplacedSince() {
        Gate gate = gate();
        database.beforeWrite = () -> gate.pass(null);
        open("flagstone", behind(1)).put("other", "v");
        gate.awaitArrival();
        List<Object> written = new CopyOnWriteArrayList<>();
        FlagstoneCache<Object, Object> cache =
                withWriter("flagstone", 1, entries -> entries.forEach(entry -> written.add(entry.getValue())));
        cache.put("k", "first");
        await(
                "it waits for its turn",
                () -> Thread.getAllStackTraces().values().stream()
                        .map(Arrays::toString)
                        .anyMatch(stack -> stack.contains("awaitUnlocked") && stack.contains("Journal.flush")));
        cache.put("k", "last");
        gate.open();
        cache.close();
        assertThat(written).containsOnly("last");
    }

    @Test
    void theCacheAndTheDatabaseAgreeThoughTheServerOfARecordIsDown() throws IOException {
        Relay relay = own(new Relay(own(Server.flagstone())));
        FlagstoneCache<String, String> cache = flagstone(
                connect("servers=" + server.address() + "," + relay.address()).createCache("c", behind(UNTIL_CLOSED)));
        List<String> keys = IntStream.range(0, 60).mapToObj(i -> "k" + i).toList();
        keys.forEach(key -> cache.put(key, "old"));
        relay.cut();
        keys.forEach(key -> works(() -> cache.put(key, "new")));
        Map<String, String> cached = new HashMap<>();
        keys.forEach(key -> works(() -> cached.put(key, cache.get(key))));
        cache.close();
        assertThat(cached).isNotEmpty();
        assertThat(database.rows).containsAllEntriesOf(cached);
    }

    @Test
    void closeWaitsForAWriteThatOtherJvmsAlreadyKnowOf() throws IOException {
        Relay relay = own(new Relay(server));
        Cache<String, String> cache = connect("servers=" + relay.address()).createCache("c", behind(UNTIL_CLOSED));
        Gate gate = gate();
        relay.onRequest(request -> {
            if (request.contains("ms " + namespace + "/queued")) {
                gate.pass(null);
            }
        });
        Task<Object> put = run(() -> cache.put("k", "v"));
        gate.awaitArrival();
        Task<Object> closing = run(cache::close);
        await("it waits or ends", () -> closing.isDone() || closing.isIn("awaitNanos"));
        gate.open();
        put.join();
        closing.join();
        assertThat(database.rows).containsEntry("k", "v");
        assertThat(remote("servers=" + relay.address()).get("k")).isEqualTo("v");
    }

    @Test
    void rowsThatTheDatabaseHasRefusedHoldBackNoLaterWrite() {
        AtomicBoolean mended = new AtomicBoolean();
        Set<Object> tried = ConcurrentHashMap.newKeySet();
        Set<Object> written = ConcurrentHashMap.newKeySet();
        FlagstoneCache<Object, Object> cache = withWriter(LOCAL, 1, entries -> {
            entries.forEach(entry -> tried.add(entry.getKey()));
            if (!mended.get()
                    && entries.stream().anyMatch(entry -> entry.getValue().equals("refused"))) {
                throw new IllegalStateException("constraint violated");
            }
            entries.forEach(entry -> written.add(entry.getKey()));
        });
        try {
            cache.putAll(IntStream.range(0, 200).boxed().collect(Collectors.toMap(i -> i, i -> "refused")));
            await("all have been tried", () -> tried.size() == 200);
            cache.put("later", "v");
            await("the later one is written", () -> written.contains("later"));
        } finally {
            mended.set(true);
        }
        cache.close();
        assertThat(written).hasSize(201);
    }

    @Test
    void aValueOverOneThatIsOnlyQueuedGetsTheTimeOfANewEntry() {
        var policy = new ExpiryPolicy() {
            @Override
            public javax.cache.expiry.Duration getExpiryForCreation() {
                return javax.cache.expiry.Duration.ONE_HOUR;
            }

            @Override
            public javax.cache.expiry.Duration getExpiryForAccess() {
                return null;
            }

            @Override
            public javax.cache.expiry.Duration getExpiryForUpdate() {
                return null;
            }
        };
        FlagstoneCache<String, String> cache = open(LOCAL, behind(UNTIL_CLOSED).setExpiryPolicyFactory(() -> policy));
        cache.put("k", "first");
        cache.clear();
        cache.put("k", "second");
        assertThat(contentOf(cache)).containsEntry("k", "second");
    }

    @Test
    void aFullQueueHoldsTheCallerUntilTheWriterCatchesUp() {
        Gate gate = gate();
        database.beforeWrite = () -> gate.pass(null);
        FlagstoneCache<String, String> cache = open(LOCAL, behind(UNTIL_CLOSED));
        Task<Object> caller = run(() -> {
                    for (int i = 0; i < 25_000; i++) {
                        cache.put("k" + i, "v");
                    }
                })
                .parkedIn("awaitShort");
        assertThat(caller.isDone()).isFalse();
        assertThat(cache.metrics().getQueuedWriteCount()).isBetween(10_000L, 10_200L);
        assertThat(cache.get("k0")).isEqualTo("v");

        gate.open();
        caller.join();
        cache.close();
        assertThat(database.rows).hasSize(25_000);
        assertThat(database.batchSizes).allMatch(size -> size <= 1_000);
    }

    @Test
    void aRowThatTheDatabaseRefusesHoldsBackNoOtherEvenIfItFailsWholeBatches() {
        AtomicInteger calls = new AtomicInteger();
        List<Object> written = new CopyOnWriteArrayList<>();
        FlagstoneCache<Object, Object> cache = withWriter(LOCAL, 1, entries -> {
            calls.incrementAndGet();
            if (entries.stream().anyMatch(entry -> entry.getValue().equals("refused"))) {
                throw new IllegalStateException("constraint violated");
            }
            entries.forEach(entry -> written.add(entry.getKey()));
        });
        Map<Object, Object> rows = new HashMap<>();
        for (int i = 0; i < 1_000; i++) {
            rows.put(i, i == 0 ? "refused" : "v");
        }
        cache.putAll(rows);
        await("the others are written", () -> written.size() == 999 && !logged.isEmpty());
        assertThat(calls).hasValueLessThan(60);

        cache.put(0, "mended");
        cache.close();
        assertThat(written).hasSize(1_000).doesNotHaveDuplicates();
    }

    @Test
    void closeGivesUpOnAWriterThatTakesNothingForHalfAMinuteAndSaysSo() {
        database.refused.add("k");
        FlagstoneCache<String, String> cache = open(LOCAL, behind(1));
        cache.put("k", "v");
        Task<Object> closing = run(cache::close);
        await("it waits", () -> closing.isIn("awaitNanos"));
        assertThatIllegalStateException().isThrownBy(() -> cache.put("late", "v"));
        assertThat(closing.isDone()).isFalse();

        advanceMillis(30_000);
        assertThatThrownBy(closing::join).isInstanceOf(CacheWriterException.class);
        assertThat(cache.isClosed()).isTrue();
        assertThat(logged).anyMatch(line -> line.contains("1 queued writes are lost"));
    }

    @Test
    void theWriterGetsTheValueAsItWasPutAndEqualKeysAreOne() {
        List<Object> written = new CopyOnWriteArrayList<>();
        FlagstoneCache<Object, Object> cache =
                withWriter(LOCAL, UNTIL_CLOSED, entries -> entries.forEach(entry -> written.add(entry.getValue())));
        List<String> value = new ArrayList<>(List.of("as put"));
        cache.put(List.of(1), "replaced");
        cache.put(new ArrayList<>(List.of(1)), value);
        value.clear();
        cache.close();
        assertThat(written).containsExactly(List.of("as put"));
    }

    @Test
    void aRefreshDoesNotBringBackTheRowThatAQueuedWriteReplaces() {
        database.rows.putAll(Map.of("queued", "old", "loaded", "old"));
        FlagstoneCache<String, String> cache = open(LOCAL, behind(UNTIL_CLOSED).setRefreshAfter(Duration.ofMillis(1)));
        cache.put("queued", "new");
        advanceMillis(1);
        cache.get("queued");
        awaitRefreshes(cache);
        assertThat(cache.get("queued")).isEqualTo("new");
        assertThat(database.loads).hasValue(0);
    }

    @Test
    void withoutAWriterItIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cache(configuration().setWriteBehind(Duration.ofSeconds(1))))
                .withMessageContaining("no CacheWriter factory");
    }

    private interface BulkWriter extends CacheWriter<Object, Object> {
        @Override
        default void write(Cache.Entry<?, ?> entry) {
            throw new AssertionError();
        }

        @Override
        default void delete(Object key) {
            throw new AssertionError();
        }

        @Override
        default void deleteAll(Collection<?> keys) {
            throw new AssertionError();
        }
    }

    private FlagstoneCache<Object, Object> withWriter(String place, long millis, BulkWriter writer) {
        return open(
                place, configuration().setWriteBehind(Duration.ofMillis(millis)).setCacheWriterFactory(() -> writer));
    }
}
