package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.interceptor.SimpleKey;

class AcrossJvmsTest extends RemoteFixture {
    static final class Count implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            AtomicInteger runs = new AtomicInteger();
            OtherJvm.pause();
            inParallel(4, thread -> {
                for (int i = 0; i < 1_000; i++) {
                    cache.invoke("n", (entry, arguments) -> {
                        runs.incrementAndGet();
                        entry.setValue(entry.exists() ? (Integer) entry.getValue() + 1 : 1);
                        return null;
                    });
                }
            });
            OtherJvm.say(runs);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    void twoJvmsOfFourThreadsLoseNoUpdateAndRunEachProcessorOnce(String kind) throws IOException {
        String servers = "servers=" + addressOf(kind);
        List<OtherJvm> jvms = List.of(start(Count.class, servers), start(Count.class, servers));
        for (OtherJvm jvm : jvms) {
            jvm.hear();
        }
        for (OtherJvm jvm : jvms) {
            jvm.proceed();
        }
        for (OtherJvm jvm : jvms) {
            assertThat(jvm.hear()).isEqualTo("4000");
        }
        assertThat(remote(servers).get("n")).isEqualTo(8_000);
    }

    static final class Hold implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            set(cache, "k", () -> {
                OtherJvm.pause();
                return "never committed";
            });
        }
    }

    @Test
    void aProcessorKeepsOtherJvmsWaitingUntilItsOwnIsKilled() throws IOException {
        Cache<Object, Object> cache = remote("lease=2s");
        cache.put("k", "old");
        OtherJvm holder = start(Hold.class, "lease=2s");
        holder.hear();

        Task<Object> waiter = call(() -> cache.getAndPut("k", "new"));
        assertThat(cache.get("k")).isEqualTo("old");
        await("the waiter has had time to win", () -> waiter.isDone() || isPolling());
        assertThat(waiter.isDone()).isFalse();
        holder.close();

        assertThat(waiter.join()).isEqualTo("old");
        assertThat(cache.get("k")).isEqualTo("new");
    }

    private static boolean isPolling() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .anyMatch(frame -> frame.getMethodName().equals("awaitUnlocked"));
    }

    record Seat(String row, int number, DayOfWeek day) {}

    private static Map<Object, Object> keysOfEveryKind() {
        Map<Object, Object> entries = new HashMap<>();
        List.of(
                        DayOfWeek.MONDAY,
                        new Seat("A", 7, DayOfWeek.FRIDAY),
                        new SimpleKey("tea", 2L, DayOfWeek.SUNDAY),
                        SimpleKey.EMPTY,
                        "plain",
                        "",
                        "with spaces\r\nand lines",
                        "🦆 emoji",
                        "long ".repeat(1_024),
                        1,
                        1L,
                        "1",
                        new UUID(1, 2),
                        LocalDate.of(2020, 2, 29),
                        List.of("a", 1),
                        Set.of(DayOfWeek.MONDAY, DayOfWeek.TUESDAY, DayOfWeek.FRIDAY))
                .forEach(key -> entries.put(key, entries.size()));
        return entries;
    }

    static final class PutKeys implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            cache.putAll(keysOfEveryKind());
            OtherJvm.pause();
            OtherJvm.say(cache.getAll(keysOfEveryKind().keySet()).size());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"flagstone", "memcached"})
    void whatOneJvmPutsAnotherFindsIteratesOverAndRemoves(String kind) throws IOException {
        String servers = "servers=" + addressOf(kind);
        OtherJvm writer = start(PutKeys.class, servers);
        writer.hear();
        Cache<Object, Object> cache =
                remote(servers, "allowed-classes=" + Seat.class.getName() + "," + SimpleKey.class.getName());

        assertThat(contentOf(cache)).isEqualTo(keysOfEveryKind());
        keysOfEveryKind().forEach((key, value) -> {
            assertThat(cache.get(key)).isEqualTo(value);
            assertThat(cache.remove(key)).isTrue();
        });

        writer.proceed();
        assertThat(writer.hear()).isEqualTo("0");
    }

    /** Tells when it is initialised. */
    record Stranger(String name) {
        static {
            System.setProperty("stranger.initialised", "true");
        }
    }

    static final class PutStrangers implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            cache.putAll(Map.of("k", new Stranger("value"), new Stranger("key"), "v"));
        }
    }

    @Test
    void aClassThatIsNotAllowedIsAMissAndStaysUninitialised() throws Exception {
        start(PutStrangers.class).awaitEnd();
        Cache<Object, Object> cache = remote("defaults.statistics=true");

        assertThat(cache.get("k")).isNull();
        assertThat(contentOf(cache)).isEmpty();

        assertThat(statistic(cache, "Misses")).isEqualTo(3);
        assertThat(System.getProperty("stranger.initialised")).isNull();
        assertThat(logged).isNotEmpty().allMatch(line -> line.contains("Stranger") && line.contains("allowed-classes"));
        assertThat(contentOf(remote("allowed-classes=dev.flagstone.jcache.*")))
                .isEqualTo(Map.of("k", new Stranger("value"), new Stranger("key"), "v"));
    }

    static final class PutAndStay implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            for (int i = 0; i < 50; i++) {
                cache.put(i, "old");
            }
            OtherJvm.pause();
            OtherJvm.say(contentOf(cache).size());
        }
    }

    @Test
    void aJvmWithAnotherServerListIsRefusedAndLaterStartsEmpty() throws IOException {
        OtherJvm first = start(PutAndStay.class, "lease=3s");
        first.hear();
        String longerList =
                "servers=" + server.address() + "," + own(Server.flagstone()).address();
        Cache<Object, Object> cache = remote(longerList, "lease=3s");

        for (int i = 0; i < 50; i++) {
            int key = i;
            assertThatThrownBy(() -> cache.put(key, "new"))
                    .isInstanceOf(CacheException.class)
                    .hasMessageContainingAll(server.address(), "another server list");
        }
        first.proceed();
        assertThat(first.hear()).isEqualTo("50");
        first.awaitEnd();

        await("the new list takes over", () -> works(() -> contentOf(cache)));
        for (int i = 0; i < 50; i++) {
            assertThat(cache.get(i)).isNull();
        }
    }

    private OtherJvm start(Class<? extends OtherJvm.Script> script, String... settings) throws IOException {
        return own(new OtherJvm(script, remoteProperties(settings)));
    }
}
