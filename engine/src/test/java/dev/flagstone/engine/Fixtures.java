package dev.flagstone.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** Keys, items and threads for tests of a store. */
public final class Fixtures {
    private Fixtures() {}

    public static Key key(Object name) {
        return Key.of(name.toString().getBytes(UTF_8));
    }

    public static Item item(String value) {
        return Item.of(value.getBytes(UTF_8));
    }

    public static Item item(String value, long ttl) {
        Item item = item(value);
        item.ttl(ttl);
        return item;
    }

    public static byte[] noise(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    public static String text(Bytes bytes) {
        return new String(bytes.array(), 0, bytes.length(), UTF_8);
    }

    /** Returns the key's value, or null. */
    public static String get(Store store, Object key) {
        Item item = new Item();
        return store.get(key(key), item) ? text(item) : null;
    }

    /** Runs the task on a thread of its own, and returns once that has ended or is parked. */
    public static <T> CompletableFuture<T> untilParked(Callable<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = start(task, result);
        await(() -> result.isDone() || thread.getState() == Thread.State.WAITING);
        return result;
    }

    /** Runs the task on several threads, each with its number, and throws what any of them threw. */
    public static void inParallel(int threads, IntConsumer task) {
        List<CompletableFuture<Object>> results = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int number = i;
            CompletableFuture<Object> result = new CompletableFuture<>();
            start(Executors.callable(() -> task.accept(number)), result);
            results.add(result);
        }
        results.forEach(CompletableFuture::join);
    }

    /** Waits for what another thread is about to do. */
    public static void await(BooleanSupplier condition) {
        long giveUp = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > giveUp) {
                throw new AssertionError("Waited 30 seconds in vain");
            }
            LockSupport.parkNanos(100_000);
        }
    }

    private static <T> Thread start(Callable<T> task, CompletableFuture<T> result) {
        Thread thread = new Thread(() -> {
            try {
                result.complete(task.call());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
