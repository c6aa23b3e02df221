package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;

/** A provider on a clock that stands still, and the means to hold threads where a test wants them. */
abstract class Fixture {
    /** How long a test waits for what should happen at once. */
    static final long PATIENCE_SECONDS = 20;

    private final AtomicLong nanos = new AtomicLong();
    private final AtomicInteger names = new AtomicInteger();
    private final List<Gate> gates = new ArrayList<>();

    final FlagstoneCachingProvider provider = new FlagstoneCachingProvider(nanos::get);

    @AfterEach
    void closeEverything() {
        gates.forEach(Gate::open);
        provider.close();
    }

    void advanceMillis(long millis) {
        nanos.addAndGet(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** Returns the test's manager. The first call gives it its properties, each as {@code setting=value}. */
    CacheManager manager(String... settings) {
        return provider.getCacheManager(null, null, properties(settings));
    }

    static Properties properties(String... settings) {
        Properties properties = new Properties();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            properties.setProperty("flagstone." + parts[0], parts[1]);
        }
        return properties;
    }

    static <K, V> FlagstoneConfiguration<K, V> configuration() {
        return new FlagstoneConfiguration<>();
    }

    <K, V> Cache<K, V> cache() {
        return cache(configuration());
    }

    <K, V> Cache<K, V> cache(MutableConfiguration<K, V> configuration) {
        return manager().createCache("cache" + names.incrementAndGet(), configuration);
    }

    /** Sends the cache's writes down the locked path, or leaves them on the direct one. */
    static <K, V> Cache<K, V> lockedIf(boolean locked, Cache<K, V> cache) {
        if (locked) {
            Listener.on(cache, true, event -> {});
        }
        return cache;
    }

    static <K, V> Map<K, V> contentOf(Cache<K, V> cache) {
        Map<K, V> content = new HashMap<>();
        cache.forEach(entry ->
                assertThat(content.put(entry.getKey(), entry.getValue())).isNull());
        return content;
    }

    static <K, V> void set(Cache<K, V> cache, K key, Supplier<V> value) {
        cache.invoke(key, (entry, arguments) -> {
            entry.setValue(value.get());
            return null;
        });
    }

    static long statistic(Cache<?, ?> cache, String name) throws JMException {
        ObjectName bean = new ObjectName("javax.cache:type=CacheStatistics,CacheManager="
                + cache.getCacheManager().getURI() + ",Cache=" + cache.getName());
        return (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "Cache" + name);
    }

    static void await(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as("waiting until " + what).isNegative();
            LockSupport.parkNanos(200_000);
        }
    }

    static void inParallel(int threads, IntConsumer work) {
        IntStream.range(0, threads)
                .mapToObj(thread -> run(() -> work.accept(thread)))
                .toList()
                .forEach(Task::join);
    }

    static Task<Object> run(Runnable work) {
        return call(() -> {
            work.run();
            return null;
        });
    }

    static <T> Task<T> call(Callable<T> work) {
        Task<T> task = new Task<>(work);
        task.thread.setDaemon(true);
        task.thread.start();
        return task;
    }

    /** Work on a thread of its own, so that a hang fails the test. */
    static final class Task<T> {
        private final FutureTask<T> result;
        private final Thread thread;

        private Task(Callable<T> work) {
            result = new FutureTask<>(work);
            thread = new Thread(result);
        }

        boolean isDone() {
            return result.isDone();
        }

        T join() {
            try {
                return result.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
            } catch (ExecutionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : new RuntimeException(e.getCause());
            } catch (InterruptedException | TimeoutException e) {
                throw new AssertionError("It hangs at " + Arrays.toString(thread.getStackTrace()), e);
            }
        }

        boolean isIn(String method) {
            return Stream.of(thread.getStackTrace())
                    .anyMatch(frame -> frame.getMethodName().equals(method));
        }

        /** Returns once the work is parked in a method of this name, or has ended. */
        Task<T> parkedIn(String method) {
            await("it parks or ends", () -> isDone() || (thread.getState() == Thread.State.WAITING && isIn(method)));
            return this;
        }
    }

    Gate gate() {
        Gate gate = new Gate();
        gates.add(gate);
        return gate;
    }

    /** Holds whoever passes until it is opened. */
    static final class Gate {
        private volatile boolean reached;
        private volatile boolean open;

        <T> T pass(T result) {
            reached = true;
            while (!open) {
                LockSupport.parkNanos(200_000);
            }
            return result;
        }

        void awaitArrival() {
            await("a thread reaches the gate", () -> reached);
        }

        void open() {
            open = true;
        }
    }
}
