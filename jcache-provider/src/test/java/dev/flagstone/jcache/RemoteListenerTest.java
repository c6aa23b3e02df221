package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryListenerException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each manager has connections of its own, so to a server it is another JVM. One test has a real one. */
class RemoteListenerTest extends RemoteFixture {
    @ParameterizedTest
    @ValueSource(strings = {"defaults.ttl=1h", "defaults.key-prefix=p.", "defaults.near-cache=1MiB"})
    void eachChangeIsHeardOnceByTheTimeItReturnsAndNothingElseIs(String setting) {
        Cache<String, String> writer = remote(setting);
        List<String> heard = Listener.record(remote(setting), true);
        String longKey = "k".repeat(300);

        writer.put("k", "1");
        writer.put("k", "1");
        writer.invoke("k", (entry, unused) -> entry.exists());
        writer.invoke("absent", (entry, unused) -> entry.exists());
        writer.putIfAbsent("k", "no");
        set(writer, "k", () -> "1");
        writer.replace("k", "1", "2");
        writer.remove("k");
        writer.remove("k");
        writer.putAll(Map.of(longKey, "3"));
        writer.clear();
        writer.put(longKey, "4");
        writer.getAndRemove(longKey);

        assertThat(heard)
                .containsExactly(
                        "CREATED k null>1",
                        "UPDATED k 1>1",
                        "UPDATED k 1>1",
                        "UPDATED k 1>2",
                        "REMOVED k 2>2",
                        "CREATED " + longKey + " null>3",
                        "CREATED " + longKey + " null>4",
                        "REMOVED " + longKey + " 4>4");
    }

    @Test
    @SuppressWarnings("unchecked")
    void eachStepOfACounterIsHeardAndReachesANearCache() {
        FlagstoneCache<String, Long> writer = remote().unwrap(FlagstoneCache.class);
        Cache<String, Long> near = remote("defaults.near-cache=1MiB");
        List<String> heard = Listener.record(near, true);
        for (int round = 0; round < 2; round++) {
            writer.clear();
            for (long count = 1; count <= 3; count++) {
                writer.increment("n", 1);
                assertThat(near.get("n")).isEqualTo(count);
            }
            assertThat(heard).containsExactly("CREATED n null>1", "UPDATED n 1>2", "UPDATED n 2>3");
            heard.clear();
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void everyKindOfWriteWaitsForASynchronousListener() {
        FlagstoneCache<String, Long> writer = remote().unwrap(FlagstoneCache.class);
        AtomicInteger heard = new AtomicInteger();
        Listener.on(remote(), true, event -> {
            // Long enough for a writer that does not wait to get ahead.
            LockSupport.parkNanos(20_000_000);
            heard.incrementAndGet();
        });
        List<Runnable> writes = List.of(
                () -> writer.putIfAbsent("k", 1L),
                () -> writer.increment("k", 1),
                () -> writer.increment("k", 1),
                () -> writer.replace("k", 3L, 4L),
                () -> writer.removeAll(Set.of("k")),
                () -> writer.get("k", key -> 5L),
                () -> writer.remove("k"),
                () -> writer.putAll(Map.of("k", 6L)),
                writer::removeAll);
        for (int i = 0; i < writes.size(); i++) {
            writes.get(i).run();
            assertThat(heard).as("write " + i).hasValue(i + 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void removeAllIsHeardFromAJvmThatHasNoListenerItself(boolean statistics) {
        Cache<String, String> writer = remote();
        writer.getCacheManager().enableStatistics("c", statistics);
        writer.putAll(Map.of("a", "1", "b", "2"));
        List<String> heard = Listener.record(remote(), false);
        writer.removeAll();
        writer.put("last", "3");

        await("the last event", () -> heard.contains("CREATED last null>3"));
        assertThat(heard).containsExactlyInAnyOrder("REMOVED a 1>1", "REMOVED b 2>2", "CREATED last null>3");
    }

    @Test
    void removeAllListsNothingWhereOnlyAnotherCacheHasAListener() throws IOException {
        Relay relay = own(new Relay(server));
        List<String> requests = new CopyOnWriteArrayList<>();
        Cache<String, String> writer = remote("servers=" + relay.address());
        Listener.record(connect().getCache("other"), false);
        writer.put("k", "v");
        relay.onRequest(requests::add);
        writer.removeAll();
        assertThat(String.join("", requests)).contains("md ~~").doesNotContain("lru_crawler", "/c:k");
    }

    @Test
    void anExpiryIsHeardButNotOfWhatWasClearedOrOnlyRememberedAsAbsent() {
        Cache<String, String> writer = remote("defaults.ttl=300ms");
        List<String> heard = Listener.record(remote(), false);
        writer.put("cleared", "0");
        writer.clear();
        writer.put("k", "1");
        assertThat(server.ask("ms " + namespace + "/c:absence 0 U1 F" + Forms.ABSENCE + "\r\n"))
                .isEqualTo("HD\r\n");

        await("the expiry", () -> heard.contains("EXPIRED k 1>1"));
        // It may have expired before a slow machine cleared it.
        assertThat(heard.stream().filter(line -> !line.contains("cleared")))
                .containsExactly("CREATED k null>1", "EXPIRED k 1>1");
    }

    @Test
    void aPlainClientIsHeardAndHeldAndWhatCannotBeReadIsNot() {
        Cache<String, String> cache = remote();
        List<String> heard = Listener.record(cache, true);
        cache.put("first", "0");
        plant("k", 0x7777, new byte[] {1});
        plant("k", 0, "1".getBytes(UTF_8));
        assertThat(heard).containsExactly("CREATED first null>0", "UPDATED k null>1");
    }

    public static final class Counting implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            OtherJvm.pause();
            count(cache);
        }
    }

    private static void count(Cache<Object, Object> cache) {
        inParallel(2, thread -> {
            for (int i = 0; i < 100; i++) {
                cache.invoke("n", (entry, unused) -> {
                    entry.setValue(entry.exists() ? (Integer) entry.getValue() + 1 : 1);
                    return null;
                });
            }
        });
    }

    @Test
    void eventsOfThisJvmAndOfAnotherComeOnceEachAndInOrder() throws IOException {
        Cache<Object, Object> cache = remote();
        List<Object> synchronous = new CopyOnWriteArrayList<>();
        List<Object> asynchronous = new CopyOnWriteArrayList<>();
        Listener.on(cache, true, event -> synchronous.add(event.getValue()));
        Listener.on(cache, false, event -> asynchronous.add(event.getValue()));
        OtherJvm other = own(new OtherJvm(Counting.class, remoteProperties()));
        other.hear();
        other.proceed();
        await("the other JVM's first write", () -> !synchronous.isEmpty());
        count(cache);
        other.awaitEnd();

        List<Object> all = new ArrayList<>(IntStream.rangeClosed(1, 400).boxed().toList());
        assertThat(synchronous).isEqualTo(all);
        await("the last event", () -> asynchronous.contains(400));
        assertThat(asynchronous).isEqualTo(all);
    }

    @Test
    void aWritersOwnListenerRunsOnItsThreadAndMayFailItsCall() {
        Cache<String, String> cache = remote();
        List<Thread> threads = new CopyOnWriteArrayList<>();
        Listener.on(cache, true, event -> {
            threads.add(Thread.currentThread());
            throw new IllegalStateException("refused");
        });
        assertThatThrownBy(() -> cache.put("k", "v")).isInstanceOf(CacheEntryListenerException.class);
        assertThatThrownBy(() -> cache.remove("k")).isInstanceOf(CacheEntryListenerException.class);
        remote().put("k", "v");
        assertThat(threads).hasSize(3).startsWith(Thread.currentThread(), Thread.currentThread());
        assertThat(threads.get(2)).isNotSameAs(Thread.currentThread());
    }

    @Test
    void aSynchronousListenerHoldsTheWriterButNotItsOtherThreads() {
        Cache<String, String> writer = remote();
        Gate gate = gate();
        Listener.on(remote(), true, event -> gate.pass(true));
        Task<Object> put = run(() -> writer.put("k", "v"));
        gate.awaitArrival();

        assertThat(writer.get("k")).isEqualTo("v");
        assertThat(put.isDone()).isFalse();
        gate.open();
        put.join();
    }

    @Test
    void listenersThatWriteToTheirCacheDeadlockNothing() {
        List<Cache<String, Integer>> caches =
                List.of(remote("defaults.near-cache=1MiB"), remote("defaults.near-cache=1MiB"));
        AtomicInteger echoes = new AtomicInteger();
        for (Cache<String, Integer> cache : caches) {
            Listener.on(cache, true, event -> {
                cache.get(event.getKey());
                if (event.getValue() > 0) {
                    cache.put(event.getKey(), event.getValue() - 1);
                    cache.put("other", 0);
                    echoes.incrementAndGet();
                }
            });
        }
        inParallel(4, thread -> {
            for (int i = 0; i < 10; i++) {
                caches.get(thread % 2).putAll(Map.of("a", 2, "b", 2));
            }
        });
        // Both listeners answer each of the 80 writes, and each other's answers.
        await("every echo", () -> echoes.get() == 80 * (2 + 4));
        assertThat(logged).isEmpty();
    }

    @Test
    void aListenerThatFallsBehindIsCutOffAndToldSo() {
        Gate gate = gate();
        Wary wary = new Wary(key -> gate.pass(true));
        Cache<String, String> cache = remote();
        Listener.register(cache, false, wary);
        Cache<String, String> writer = remote();
        List<String> keptUp = new CopyOnWriteArrayList<>();
        Listener.on(cache, true, event -> keptUp.add(event.getKey()));
        for (int i = 0; i < 40; i++) {
            writer.put("k" + i, "x".repeat(1_000_000));
        }
        gate.open();

        await("the notice", () -> wary.heard.toString().contains("behind"));
        writer.put("later", "v");
        await("the next event", () -> wary.heard.contains("later"));
        assertThat(wary.heard).hasSize(36).startsWith("k0", "k1");
        assertThat(keptUp).hasSize(41);
    }

    @Test
    void aListenerIsToldOfABrokenLinkAndHearsAgain() throws IOException {
        Relay relay = own(new Relay(server));
        Wary wary = new Wary(key -> {});
        Listener.register(remote("servers=" + relay.address()), false, wary);
        Cache<String, String> writer = remote();
        relay.cut();
        writer.put("lost", "v");
        relay.mend();

        await("the notice", () -> !wary.heard.isEmpty());
        writer.put("later", "v");
        await("the next event", () -> wary.heard.contains("later"));
        assertThat(wary.heard.get(0)).contains("no session with server " + relay.address());
    }

    @Test
    void aFilterLeavesAListenerTheWritesOfItsOwnCache() {
        Cache<String, String> cache = remote();
        Cache<String, String> other = remote();
        List<String> heard = new CopyOnWriteArrayList<>();
        Listener<String, String> listener =
                new Listener<>(event -> heard.add(event.getEventType() + " " + event.getValue()));
        cache.registerCacheEntryListener(
                new MutableCacheEntryListenerConfiguration<>(() -> listener, OwnEventsFilter::new, true, true));
        other.put("k", "1");
        cache.put("k", "2");
        other.put("k", "3");
        cache.remove("k");
        assertThat(heard).containsExactly("UPDATED 2", "REMOVED 3");
    }

    @Test
    void onMemcachedAListenerHearsItsOwnCacheAlone() throws IOException {
        String servers = "servers=" + addressOf("memcached");
        Cache<String, String> cache = remote(servers);
        List<String> heard = Listener.record(cache, true);
        remote(servers).put("k", "1");
        cache.put("k", "2");
        assertThat(heard).containsExactly("UPDATED k 1>2");
        assertThat(logged).singleElement().asString().contains("EXPIRED");
    }

    /** Notes the keys that are created, and the reasons for gaps. */
    private static final class Wary implements CacheEntryCreatedListener<String, String>, MissedEventsListener {
        final List<String> heard = new CopyOnWriteArrayList<>();
        private final Consumer<String> action;

        Wary(Consumer<String> action) {
            this.action = action;
        }

        @Override
        public void onCreated(Iterable<CacheEntryEvent<? extends String, ? extends String>> events) {
            events.forEach(event -> {
                action.accept(event.getKey());
                heard.add(event.getKey());
            });
        }

        @Override
        public void onMissedEvents(Cache<?, ?> cache, String reason) {
            heard.add(reason);
        }
    }
}
