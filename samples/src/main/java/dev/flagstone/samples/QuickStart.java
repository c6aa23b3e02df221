package dev.flagstone.samples;

import java.util.stream.StreamSupport;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;

/** Uses the cache that {@code flagstone.conf} declares, through the standard API alone. */
public final class QuickStart {
    private QuickStart() {}

    public static void main(String[] args) {
        try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
            Cache<Long, Product> products = manager.getCache("products", Long.class, Product.class);

            products.put(1L, new Product("Teapot", 12));
            System.out.println("Stored off the heap and read back: " + products.get(1L));

            products.invoke(1L, (entry, arguments) -> {
                entry.setValue(entry.getValue().sellOne());
                return null;
            });
            System.out.println("After an atomic update: " + products.get(1L));

            for (long id = 2; id <= 100_000; id++) {
                products.put(id, new Product("Cup " + id, 1));
            }
            long kept = StreamSupport.stream(products.spliterator(), false).count();
            System.out.println("Of 100000 products, max-entries kept " + kept);
        }
    }
}
