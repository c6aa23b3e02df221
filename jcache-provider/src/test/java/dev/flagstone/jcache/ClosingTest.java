package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CompletionListenerFuture;
import javax.cache.spi.CachingProvider;
import org.junit.jupiter.api.Test;

class ClosingTest extends Fixture {
    @Test
    void closingEndsEveryThread() {
        new Application().accept(provider);
        await(
                "Flagstone's threads have ended",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("flagstone-")));
    }

    @Test
    void closingWaitsForALoadAllThatIsRunning() throws InterruptedException {
        CompletableFuture<Void> began = new CompletableFuture<>();
        CompletableFuture<Void> mayEnd = new CompletableFuture<>();
        CacheLoader<Integer, String> loader = new CacheLoader<>() {
            @Override
            public String load(Integer key) {
                return "loaded";
            }

            @Override
            public Map<Integer, String> loadAll(Iterable<? extends Integer> keys) {
                began.complete(null);
                mayEnd.join();
                return Map.of(1, load(1));
            }
        };
        FlagstoneConfiguration<Integer, String> configuration = Fixture.configuration();
        configuration.setCacheLoaderFactory(() -> loader);
        Cache<Integer, String> cache = cache(configuration);
        CompletionListenerFuture loaded = new CompletionListenerFuture();
        cache.loadAll(Set.of(1), true, loaded);
        began.join();

        Thread closer = new Thread(cache::close);
        closer.start();
        await("close waits or ends", () -> closer.getState() == Thread.State.TIMED_WAITING || !closer.isAlive());
        boolean waited = closer.isAlive();
        mayEnd.complete(null);
        closer.join();

        assertThat(waited).isTrue();
        assertThat(loaded.isDone()).isTrue();
    }

    @Test
    void aClosedCachesMemoryServesTheNext() {
        String value = "x".repeat(10_000);
        long afterFirst = 0;
        for (int round = 0; round < 20; round++) {
            try (Cache<Integer, String> cache =
                    cache(Fixture.<Integer, String>configuration().setMaxMemory(32 << 20))) {
                IntStream.range(0, 4_000).forEach(key -> cache.put(key, value));
            }
            afterFirst = round == 0 ? bufferBytes() : afterFirst;
        }
        assertThat(afterFirst).isGreaterThan(30 << 20);
        assertThat(bufferBytes()).isLessThan(afterFirst + (16 << 20));
    }

    private static long bufferBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getTotalCapacity)
                .sum();
    }

    @Test
    void whatACacheHeldByReferenceGoesWhenItIsRemovedOrClosed() {
        Cache<Object, Object> cache = cache(configuration().setStoreByValue(false));
        cache.put(1, new Object());
        cache.put(2, new Object());
        assertCollected(new WeakReference<>(cache.getAndRemove(1)));
        var held = new WeakReference<>(cache.get(2));
        cache.close();
        assertCollected(held);
        assertThat(cache.isClosed()).isTrue();
    }

    @Test
    void anApplicationsClassLoaderGoesWhileFlagstoneStays() throws ReflectiveOperationException {
        Cache<String, List<String>> neighbour = cache();
        neighbour.put("k", List.of("v"));
        assertCollected(deploy(
                name -> name.startsWith(Application.class.getName())
                        || name.equals(Database.class.getName())
                        || name.equals(Listener.class.getName()),
                provider));
        assertThat(neighbour.get("k")).containsExactly("v");
    }

    @Test
    void aClassLoaderThatHoldsFlagstoneItselfGoes() throws ReflectiveOperationException {
        assertCollected(deploy(
                name -> Stream.of("dev.flagstone.", "org.apache.fory.", "com.typesafe.")
                        .anyMatch(name::startsWith),
                null));
    }

    /** Runs the application on this thread, which lives on like a container's. */
    @SuppressWarnings("unchecked")
    private static WeakReference<ClassLoader> deploy(Predicate<String> ownClasses, CachingProvider shared)
            throws ReflectiveOperationException {
        CopyingLoader loader = new CopyingLoader(ownClasses, UnaryOperator.identity());
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            loader.newInstance(Application.class, Consumer.class)
                    .accept(
                            shared != null
                                    ? shared
                                    : loader.newInstance(FlagstoneCachingProvider.class, CachingProvider.class));
        } finally {
            thread.setContextClassLoader(before);
        }
        return new WeakReference<>(loader);
    }

    private static void assertCollected(WeakReference<?> reference) {
        await("it is collected", () -> {
            System.gc();
            return reference.refersTo(null);
        });
    }

    @Test
    void theNameIsFreeWhileTheOldCachesListenerFinishes() {
        Cache<Object, Object> old = manager().createCache("name", configuration());
        Gate gate = gate();
        var listener = Listener.on(old, false, gate::pass);
        old.put(1, 1);
        var closing = run(old::close);
        await("the cache is closed", old::isClosed);
        manager().destroyCache("name");

        assertThat(manager().getCache("name")).isNull();
        Cache<Object, Object> next = manager().createCache("name", configuration());
        assertThat(listener.closed).isFalse();
        gate.open();
        closing.join();
        assertThat(listener.closed).isTrue();
        assertThat(manager().getCache("name")).isSameAs(next);
    }

    @Test
    void closingUnderAProcessorFailsItAndThoseWhoWait() {
        Cache<String, String> cache = cache();
        Gate gate = gate();
        var holder = run(() -> set(cache, "k", () -> gate.pass("v")));
        gate.awaitArrival();
        var waiter = run(() -> cache.putIfAbsent("k", "w")).parkedIn("lock");
        run(cache::close).join();
        gate.open();
        assertThatThrownBy(holder::join)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed");
        assertThatThrownBy(waiter::join)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed");
    }
}
