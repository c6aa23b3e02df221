package dev.flagstone.samples;

import dev.flagstone.jcache.FlagstoneCache;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.jspecify.annotations.Nullable;

/** One JVM of the {@link FlashSale}. It knows nothing of the other: all that they share is in the caches. */
public final class Till {
    static final int BUYERS = 2_500;
    static final int STOCK = 1_000;

    private final FlagstoneCache<String, Product> pages;
    private final FlagstoneCache<String, Long> stock;

    private final LongAdder sold = new LongAdder();
    private final LongAdder turnedAway = new LongAdder();
    private final LongAdder loads = new LongAdder();
    private final LongAdder vainLoads = new LongAdder();
    private final LongAdder announcements = new LongAdder();

    @SuppressWarnings("unchecked") // unwrap takes a class, which has no type arguments.
    private Till(CacheManager manager) {
        pages = manager.getCache("pages").unwrap(FlagstoneCache.class);
        stock = manager.getCache("stock").unwrap(FlagstoneCache.class);
    }

    private void serveOneBuyer() {
        // Hundreds miss at once, and one of them loads. That there is no samovar is remembered, by absent-ttl.
        pages.get("teapot", this::queryDatabase);
        pages.get("samovar", this::queryDatabase);

        if (stock.decrement("teapot", 1) >= 0) {
            sold.increment();
        } else {
            turnedAway.increment();
            // Left to run out, the lock allows one announcement an hour.
            stock.tryLock("announcement", Duration.ofHours(1)).ifPresent(lock -> announcements.increment());
        }
    }

    private @Nullable Product queryDatabase(String name) {
        boolean exists = name.equals("teapot");
        (exists ? loads : vainLoads).increment();
        return exists ? new Product("Teapot", STOCK) : null;
    }

    public static void main(String[] args) throws IOException, InterruptedException, ExecutionException {
        URI settings = URI.create("classpath:flash-sale.conf");
        ExecutorService threads = Executors.newFixedThreadPool(100);
        try (CacheManager manager = Caching.getCachingProvider().getCacheManager(settings, null)) {
            Till till = new Till(manager);
            till.stock.putIfAbsent("teapot", (long) STOCK);

            // The sale opens when the input ends.
            System.out.println("ready");
            System.in.readAllBytes();

            Callable<Object> buyer = Executors.callable(till::serveOneBuyer);
            for (Future<Object> served : threads.invokeAll(Collections.nCopies(BUYERS, buyer))) {
                served.get();
            }
            List.of(till.sold, till.turnedAway, till.loads, till.vainLoads, till.announcements)
                    .forEach(System.out::println);
        } finally {
            threads.shutdown();
        }
    }
}
