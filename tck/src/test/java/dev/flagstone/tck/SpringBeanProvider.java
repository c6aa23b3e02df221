package dev.flagstone.tck;

import javax.cache.Caching;
import javax.cache.annotation.BeanProvider;
import javax.cache.configuration.MutableConfiguration;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.jcache.JCacheCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives the kit's annotation tests their beans, with Spring applying the JCache annotations to the provider's caches. */
public final class SpringBeanProvider implements BeanProvider {

    /** Makes a context for each call, because other tests close the cache manager in between. */
    @Override
    public <T> T getBeanByType(Class<T> beanClass) {
        return new AnnotationConfigApplicationContext(Caches.class, beanClass).getBean(beanClass);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching(proxyTargetClass = true)
    static class Caches {
        /** JSR-107 has an annotation create the cache that it names; Spring leaves that to its manager. */
        @Bean
        CacheManager cacheManager() {
            javax.cache.CacheManager manager = Caching.getCachingProvider().getCacheManager();
            return new JCacheCacheManager(manager) {
                @Override
                protected Cache getMissingCache(String name) {
                    if (manager.getCache(name) == null) {
                        manager.createCache(name, new MutableConfiguration<>());
                    }
                    return super.getMissingCache(name);
                }
            };
        }
    }
}
