package dev.flagstone.samples.shop;

import dev.flagstone.jcache.FlagstoneCache;
import dev.flagstone.jcache.FlagstoneCacheMXBean;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import jakarta.persistence.EntityManagerFactory;
import javax.cache.CacheManager;
import org.hibernate.SessionFactory;
import org.hibernate.stat.Statistics;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;

@SpringBootApplication(proxyBeanMethods = false)
// Around the transaction, so that an eviction follows the commit. Before it, a reader could cache the old row again.
@EnableCaching(order = Ordered.HIGHEST_PRECEDENCE)
public class Shop {
    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    /** Beside {@code cache.gets} and the other meters that Spring Boot makes from JCache's statistics. */
    @Bean
    MeterBinder meters(CacheManager caches, EntityManagerFactory entities) {
        Statistics hibernate = entities.unwrap(SessionFactory.class).getStatistics();
        FlagstoneCacheMXBean offers =
                caches.getCache("offers").unwrap(FlagstoneCache.class).metrics();
        return registry -> {
            FunctionCounter.builder("shop.statements", hibernate, Statistics::getPrepareStatementCount)
                    .register(registry);
            Gauge.builder("shop.cached.offers", offers::getEntryCount).register(registry);
        };
    }
}
