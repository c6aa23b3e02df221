package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.core.codec.Codec;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManagerTest extends Fixture {
    @TempDir
    Path folder;

    private CacheManager managerOfFile(String block, String... settings) throws IOException {
        Path file = Files.writeString(Files.createTempFile(folder, "", ".conf"), "flagstone {\n" + block + "\n}");
        return provider.getCacheManager(file.toUri(), null, properties(settings));
    }

    private static int capacityOf(Cache<Object, Object> cache) {
        IntStream.range(0, 100).forEach(key -> cache.put(key, key));
        return contentOf(cache).size();
    }

    @Test
    void codeBeatsPropertiesWhichBeatSystemPropertiesWhichBeatTheFile() throws IOException {
        List<String> inSystem = Stream.of("code", "property", "system")
                .map(name -> "flagstone.caches." + name + ".max-entries")
                .toList();
        inSystem.forEach(key -> System.setProperty(key, "3"));
        try {
            CacheManager manager = managerOfFile(
                    Stream.of("code", "property", "system", "file")
                            .map(name -> "caches." + name + ".max-entries = 4")
                            .collect(Collectors.joining("\n")),
                    "caches.code.max-entries=2",
                    "caches.property.max-entries=2",
                    "defaults.max-entries=5");
            manager.createCache("code", configuration().setMaxEntries(1));
            manager.createCache("plain", new MutableConfiguration<>());
            assertThat(Stream.of("code", "property", "system", "file", "plain")
                            .map(name -> capacityOf(manager.getCache(name))))
                    .containsExactly(1, 2, 3, 4, 5);
        } finally {
            inSystem.forEach(System::clearProperty);
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void aDeclaredCacheNeedsNoCreateCache() throws IOException {
        CacheManager manager = managerOfFile("""
                caches {
                  com.acme.Order { key-type = java.lang.Long, value-type = java.lang.String, store-by-value = false, statistics = true }
                  empty {}
                }""");
        var configuration = manager.getCache("com.acme.Order", Long.class, String.class)
                .getConfiguration(CompleteConfiguration.class);
        assertThat(configuration.isStoreByValue()).isFalse();
        assertThat(configuration.isStatisticsEnabled()).isTrue();
        assertThat(manager.getCacheNames()).containsExactly("com.acme.Order", "empty");
        assertThat(manager.getCache("undeclared")).isNull();
    }

    @Test
    void aDeclaredCacheMayBeCreatedOnceAndStaysDestroyed() {
        CacheManager manager = manager("caches.products.max-entries=7");
        assertThat(capacityOf(manager.createCache("products", new MutableConfiguration<>())))
                .isEqualTo(7);
        assertThatThrownBy(() -> manager.createCache("products", configuration()))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("exists");
        manager.destroyCache("products");
        assertThat(manager.getCache("products")).isNull();
    }

    @Test
    void threadsThatAskForAMissingCacheGetTheSameOne() {
        CacheManager manager = manager("create-missing-caches=true");
        Set<Object> made = ConcurrentHashMap.newKeySet();
        inParallel(4, thread -> IntStream.range(0, 50).forEach(i -> made.add(manager.getCache("cache" + i))));
        assertThat(made).hasSize(50);
    }

    @Test
    void aFactoryThatAsksForItsOwnCacheDoesNotMakeASecondOne() {
        CacheManager manager = manager("caches.products.ttl=1m");
        manager.createCache("products", new MutableConfiguration<String, String>().setCacheLoaderFactory(() -> {
                    assertThat(manager.getCache("products")).isNull();
                    return new Database();
                }));
        assertThat(manager.getCacheNames()).containsExactly("products");
    }

    public static final class Shouting implements Codec<String> {
        @Override
        public byte[] encode(String value) {
            return value.toUpperCase(Locale.ROOT).getBytes(UTF_8);
        }

        @Override
        public String decode(byte[] bytes, int length) {
            return new String(bytes, 0, length, UTF_8);
        }
    }

    @Test
    void aCodecComesFromTheSettingsOrFromCode() {
        Cache<String, String> named =
                manager("caches.named.codec=" + Shouting.class.getName()).getCache("named");
        for (var cache :
                List.of(named, cache(Fixture.<String, String>configuration().setCodecFactory(Shouting::new)))) {
            cache.put("k", "quiet");
            assertThat(cache.get("k")).isEqualTo("QUIET");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a,type=Other|a.type.Other",
                "users:v2|users.v2",
                "*?|..",
                "say \"hi\"|say .hi.",
                "'two\nlines'|two.lines",
                "C:\\tmp|C.\\tmp",
                "größe 日本|größe 日本",
                "''|''"
            })
    void anyCacheNameStaysTextInItsMBeansNames(String name, String shown) throws JMException {
        Cache<Object, Object> cache = manager()
                .createCache(name, configuration().setStatisticsEnabled(true).setManagementEnabled(true));
        assertThat(beans()).hasSize(2).allSatisfy(bean -> {
            assertThat(bean.getKeyPropertyList()).containsOnlyKeys("type", "CacheManager", "Cache");
            assertThat(bean.getKeyProperty("Cache")).isEqualTo(shown);
        });
        cache.close();
        assertThat(beans()).isEmpty();
    }

    @Test
    void cachesThatComeToOneMBeanNameEachKeepABean() throws JMException {
        manager("defaults.statistics=true").createCache("a:b", configuration());
        manager().createCache("a=b", configuration()).put(1, 1);
        assertThat(beans()).hasSize(2);
        manager().destroyCache("a:b");
        ObjectName left = beans().iterator().next();
        assertThat(left.getKeyProperty("Instance")).isEqualTo("2");
        assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(left, "CachePuts"))
                .isEqualTo(1L);
    }

    private static Set<ObjectName> beans() throws JMException {
        return ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("javax.cache:*"), null);
    }
}
