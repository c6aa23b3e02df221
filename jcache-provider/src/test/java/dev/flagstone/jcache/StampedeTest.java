package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;

class StampedeTest extends PatternFixture {
    private final Database database = new Database();

    /** A hundred callers, whose load lasts until the test lets it end. */
    static final class Crowd implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) throws InterruptedException {
            AtomicInteger loads = new AtomicInteger();
            Gate gate = new Gate();
            CountDownLatch started = new CountDownLatch(100);
            List<Task<Object>> callers = IntStream.range(0, 100)
                    .mapToObj(i -> call(() -> {
                        started.countDown();
                        return flagstone(cache).get("hot", key -> {
                            loads.incrementAndGet();
                            return gate.pass("row");
                        });
                    }))
                    .toList();
            started.await();
            await(
                    "all have missed",
                    () -> callers.stream().allMatch(caller -> caller.isIn("lock") || caller.isIn("pass")));
            OtherJvm.pause();
            gate.open();
            OtherJvm.say(callers.stream().map(Task::join).filter("row"::equals).count());
            OtherJvm.say(loads);
        }
    }

    @OnServers
    void twoHundredCallersInTwoJvmsLoadOnce(String place) throws IOException {
        List<OtherJvm> jvms = List.of(
                own(new OtherJvm(Crowd.class, remoteProperties(servers(place)))),
                own(new OtherJvm(Crowd.class, remoteProperties(servers(place)))));
        for (OtherJvm jvm : jvms) {
            jvm.hear();
        }
        for (OtherJvm jvm : jvms) {
            jvm.proceed();
        }
        int loads = 0;
        for (OtherJvm jvm : jvms) {
            assertThat(jvm.hear()).isEqualTo("100");
            loads += Integer.parseInt(jvm.hear());
        }
        assertThat(loads).isOne();
    }

    @Everywhere
    void readThroughAndALoaderOfTheCallShareOneLoad(String place) {
        Gate gate = gate();
        database.rows.put("k", "row");
        database.afterRead = gate::pass;
        List<FlagstoneCache<String, String>> caches = List.of(readThrough(place), readThrough(place));
        List<Task<String>> callers = IntStream.range(0, 200)
                .mapToObj(i -> call(() -> i % 4 < 2
                        ? caches.get(i % 2).get("k")
                        : caches.get(i % 2).get("k", database::load)))
                .toList();
        await("all have missed", () -> callers.stream().allMatch(caller -> caller.isIn("lock") || caller.isIn("pass")));
        gate.open();

        assertThat(callers.stream().map(Task::join)).containsOnly("row");
        assertThat(database.loads).hasValue(1);
    }

    @Everywhere
    void aLoaderThatThrowsFreesTheKeyForTheNextCaller(String place) {
        FlagstoneCache<String, String> first = open(place);
        FlagstoneCache<String, String> second = open(place);
        Gate gate = gate();
        Task<String> failing = call(() -> first.get("k", key -> {
            throw gate.pass(new IllegalStateException("no database"));
        }));
        gate.awaitArrival();
        Task<String> waiting = call(() -> second.get("k", key -> "row"));
        await("it waits", () -> waiting.isIn("lock"));
        gate.open();

        assertThatThrownBy(failing::join)
                .isInstanceOf(CacheLoaderException.class)
                .hasRootCauseMessage("no database");
        assertThat(waiting.join()).isEqualTo("row");
    }

    static final class Stall implements OtherJvm.Script {
        @Override
        public void run(Cache<Object, Object> cache) {
            flagstone(cache).get("k", key -> {
                OtherJvm.pause();
                return "never";
            });
        }
    }

    @Test
    void aLoaderThatDiesFreesTheKeyAfterOneLease() throws IOException {
        OtherJvm loader = own(new OtherJvm(Stall.class, remoteProperties("lease=1s")));
        FlagstoneCache<String, String> cache = flagstone(remote("lease=1s"));
        loader.hear();
        Task<String> waiting = call(() -> cache.get("k", key -> "row"));
        await("it waits", () -> waiting.isIn("awaitUnlocked"));
        loader.close();

        assertThat(waiting.join()).isEqualTo("row");
    }

    @Everywhere
    void noWriteLosesToAnyKindOfSlowLoad(String place) {
        FlagstoneCache<String, String> reader = readThrough(place);
        FlagstoneCache<String, String> writer = readThrough(place);
        List<Callable<Object>> loads = List.of(
                () -> reader.get("k"),
                () -> reader.get("k", database::load),
                () -> reader.getAll(Set.of("k", "other")),
                () -> reader.invoke("k", (entry, arguments) -> entry.getValue()),
                () -> {
                    CompletionListenerFuture done = new CompletionListenerFuture();
                    reader.loadAll(Set.of("k", "other"), true, done);
                    return done.get();
                });
        List<Consumer<FlagstoneCache<String, String>>> writes = List.of(
                cache -> cache.put("k", "new"),
                cache -> cache.putAll(Map.of("k", "new", "third", "new")),
                cache -> cache.remove("k"),
                cache -> cache.removeAll(Set.of("k", "third")),
                Cache::removeAll,
                Cache::clear);
        for (Callable<Object> load : loads) {
            for (var write : writes) {
                reader.clear();
                Gate gate = gate();
                database.rows.putAll(Map.of("k", "old", "other", "old"));
                database.afterRead = gate::pass;
                Task<Object> slow = call(load);
                gate.awaitArrival();
                write.accept(writer);
                gate.open();
                slow.join();

                assertThat(contentOf(reader).get("k"))
                        .as("load %d, write %d", loads.indexOf(load), writes.indexOf(write))
                        .isEqualTo(writes.indexOf(write) < 2 ? "new" : null);
            }
        }
    }

    private FlagstoneCache<String, String> readThrough(String place) {
        return open(place, database.readThrough(configuration()));
    }
}
