package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CompletionListenerFuture;
import javax.cache.spi.CachingProvider;

/** What a container deploys and throws away. It uses each feature that starts a thread or holds on to a class. */
public final class Application implements Consumer<CachingProvider> {
    /** With the generated {@code equals}, Java 17 itself would hold on to this class. */
    record Order(long id, List<String> lines) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Order order && id == order.id && lines.equals(order.lines);
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    @Override
    public void accept(CachingProvider provider) {
        Database database = new Database();
        try (CacheManager manager = provider.getCacheManager(null, getClass().getClassLoader())) {
            for (boolean byValue : List.of(true, false)) {
                Cache<Order, Order> orders = manager.createCache(
                        "orders " + byValue,
                        new MutableConfiguration<Order, Order>()
                                .setTypes(Order.class, Order.class)
                                .setStoreByValue(byValue)
                                .setStatisticsEnabled(true)
                                .setManagementEnabled(true));
                Listener.record(orders, false);
                Order order = new Order(1, List.of("tea"));
                orders.put(order, order);
                assertThat(orders.get(order).equals(order)).isTrue();
            }
            CompletionListenerFuture done = new CompletionListenerFuture();
            manager.createCache("rows", database.readThrough(new MutableConfiguration<>()))
                    .loadAll(Set.of("a"), true, done);
            done.get(20, TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            throw new AssertionError(e);
        }
    }
}
