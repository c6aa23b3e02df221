package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.core.codec.Codec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.integration.CacheLoader;
import org.junit.jupiter.api.Test;

class CounterTest extends PatternFixture {
    static final class Buyers implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            OtherJvm.pause();
            OtherJvm.say(sell(flagstone(cache), 2_500));
        }
    }

    private static int sell(FlagstoneCache<Object, Object> cache, int buyers) {
        AtomicInteger sold = new AtomicInteger();
        inParallel(10, thread -> {
            for (int i = 0; i < buyers / 10; i++) {
                sold.addAndGet(cache.decrement("stock", 1) >= 0 ? 1 : 0);
            }
        });
        return sold.get();
    }

    @Everywhere
    void ofFiveThousandBuyersExactlyTheThousandInStockAreServed(String place) throws IOException {
        FlagstoneCache<Object, Object> cache = open(place);
        cache.put("stock", 1_000L);
        int sold;
        if (place.equals(LOCAL)) {
            sold = sell(cache, 5_000);
        } else {
            OtherJvm other = own(new OtherJvm(Buyers.class, remoteProperties(servers(place))));
            other.hear();
            other.proceed();
            await("the other JVM sells", () -> !cache.get("stock").equals(1_000L));
            sold = sell(cache, 2_500) + Integer.parseInt(other.hear());
        }
        assertThat(sold).isEqualTo(1_000);
        assertThat(cache.get("stock")).isEqualTo(-4_000L);
    }

    @Everywhere
    void aCounterIsALongLikeAnyOther(String place) {
        FlagstoneCache<String, Long> cache = open(place);
        for (String key : List.of("k", "long ".repeat(100))) {
            assertThat(cache.increment(key, 5)).isEqualTo(5);
            assertThat(cache.increment(key, 0)).isEqualTo(5);
            assertThat(contentOf(cache)).isEqualTo(Map.of(key, 5L));
            // The byte of 49 is the digit 1.
            for (long start : List.of(0L, 49L, -1L, Long.MAX_VALUE)) {
                cache.put(key, start);
                assertThat(cache.increment(key, 1)).isEqualTo(start + 1);
                assertThat(cache.decrement(key, 3)).isEqualTo(start - 2);
                assertThat(cache.replace(key, start - 2, 7L)).isTrue();
                assertThat(cache.increment(key, 1)).isEqualTo(8);
            }
            assertThat(cache.getAndRemove(key)).isEqualTo(8);
        }
    }

    @Everywhere
    void aClearInAnyJvmStartsItAgain(String place) {
        FlagstoneCache<String, Long> cache = open(place);
        for (int round = 0; round < 2; round++) {
            for (int i = 1; i <= 3; i++) {
                assertThat(cache.increment("k", 1)).isEqualTo(i);
            }
            open(place).clear();
        }
    }

    @Everywhere
    void anotherTypeIsRefusedAndLeftAsItIs(String place) {
        FlagstoneCache<String, Object> cache = open(place);
        for (Object value : List.of("12", 12, "12345678")) {
            cache.increment("k", 1);
            cache.put("k", value);
            assertThatThrownBy(() -> cache.increment("k", 1))
                    .isInstanceOf(ClassCastException.class)
                    .hasMessageContaining(value.getClass().getName());
            assertThat(cache.getAndRemove("k")).isEqualTo(value);
        }
    }

    @Everywhere
    void itWaitsForAProcessor(String place) {
        FlagstoneCache<String, Long> cache = open(place);
        FlagstoneCache<String, Long> other = open(place);
        cache.increment("k", 1);
        Gate gate = gate();
        Task<Object> processor = run(() -> set(cache, "k", () -> gate.pass(10L)));
        gate.awaitArrival();
        Task<Long> counter = call(() -> other.increment("k", 1));
        await("it waits", () -> counter.isDone() || counter.isIn("lock") || counter.isIn("awaitUnlocked"));
        gate.open();
        processor.join();
        assertThat(counter.join()).isEqualTo(11);
    }

    @Everywhere
    void countingKeepsTheDeadlineSoAWindowEnds(String place) {
        FlagstoneConfiguration<String, Long> window = configuration();
        FlagstoneCache<String, Long> cache = open(place, window.setTtl(Duration.ofMillis(100)));
        for (boolean locked : List.of(false, true)) {
            lockedIf(locked, cache).clear();
            cache.increment("k", 1);
            pass(place, 60);
            cache.increment("k", 1);
            pass(place, 60);
            // On a loaded machine the second increment may have begun the next window.
            assertThat(cache.increment("k", 1)).isLessThan(place.equals(LOCAL) ? 2 : 3);
        }
    }

    @Everywhere
    void itStartsFromWhatTheLoaderHasAndListenersHearIt(String place) {
        FlagstoneConfiguration<String, Long> configuration = configuration();
        configuration.setAbsentTtl(Duration.ofHours(1)).setReadThrough(true).setCacheLoaderFactory(Stock::new);
        FlagstoneCache<String, Long> cache = open(place, configuration);
        assertThat(cache.get("unknown")).isNull();
        assertThat(cache.increment("unknown", 1)).isOne();
        assertThat(cache.decrement("teapot", 1)).isEqualTo(99);
        List<String> events = Listener.record(cache, true);
        assertThat(cache.decrement("teapot", 1)).isEqualTo(98);
        assertThat(events).containsExactly("UPDATED teapot 99>98");
    }

    @Test
    void itIsOneRoundTripOnFlagstonesServerWithOrWithoutATtl() throws IOException {
        Relay relay = own(new Relay(server));
        for (String ttl : List.of("none", "1h")) {
            FlagstoneCache<String, Long> cache = flagstone(remote("servers=" + relay.address(), "defaults.ttl=" + ttl));
            cache.put("put", 1L);
            set(cache, "processed", () -> 1L);
            cache.increment("read under a lock", 1);
            cache.invoke("read under a lock", (entry, arguments) -> entry.getValue());
            for (String key : List.of("new", "put", "processed", "read under a lock")) {
                assertThat(relay.roundTripsOf(() -> cache.increment(key, 1)))
                        .as(key)
                        .isOne();
            }
            assertThat(cache.get("put")).isEqualTo(6);
            cache.clear();
        }
    }

    @Test
    void nearCachesAndListenersOfOtherJvmsSeeEachStep() {
        FlagstoneCache<String, Long> cache = open("flagstone");
        Cache<String, Long> other = remote("defaults.near-cache=1MiB");
        List<String> events = Listener.record(other, true);
        for (long i = 1; i <= 3; i++) {
            cache.increment("k", 1);
            assertThat(other.get("k")).isEqualTo(i);
        }
        assertThat(events).containsExactly("CREATED k null>1", "UPDATED k 1>2", "UPDATED k 2>3");
    }

    @Test
    void anIncrementWhoseReplyIsLostIsNeitherRepeatedNorMadeUp() throws IOException {
        Relay relay = own(new Relay(server));
        FlagstoneCache<String, Long> cache = flagstone(remote("servers=" + relay.address(), "on-outage=bypass"));
        cache.increment("k", 1);
        AtomicInteger sent = new AtomicInteger();
        relay.onRequest(request -> {
            if (request.contains("ma ") && sent.incrementAndGet() == 1) {
                server.ask(request.strip());
                relay.cut();
                relay.mend();
            }
        });
        assertThatThrownBy(() -> cache.increment("k", 1)).isInstanceOf(CacheException.class);
        assertThat(sent).hasValue(1);
        assertThat(remote().get("k")).isEqualTo(2L);
    }

    @Test
    void itCountsThroughACodecWhoseBytesAreCompressed() {
        Codec<Long> padded = new Codec<>() {
            @Override
            public byte[] encode(Long value) {
                return ByteBuffer.allocate(200).putLong(value).array();
            }

            @Override
            public Long decode(byte[] bytes, int length) {
                return ByteBuffer.wrap(bytes).getLong();
            }
        };
        FlagstoneConfiguration<String, Long> configuration = configuration();
        FlagstoneCache<String, Long> cache = flagstone(
                connect("defaults.compress-above=100B").createCache("c", configuration.setCodecFactory(() -> padded)));
        cache.increment("k", 5);
        assertThat(cache.get("k")).isEqualTo(5);
    }

    @Test
    void itCountsByReferenceToo() {
        FlagstoneCache<Object, Object> cache = open(LOCAL, configuration().setStoreByValue(false));
        assertThat(sell(cache, 100)).isZero();
        assertThat(cache.get("stock")).isEqualTo(-100L);
    }

    private static final class Stock implements CacheLoader<String, Long> {
        @Override
        public Long load(String key) {
            return key.equals("teapot") ? 100L : null;
        }

        @Override
        public Map<String, Long> loadAll(Iterable<? extends String> keys) {
            throw new AssertionError();
        }
    }
}
