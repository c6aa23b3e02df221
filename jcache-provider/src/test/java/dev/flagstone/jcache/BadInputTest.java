package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.engine.Eviction;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest extends Fixture {
    record Job(String name, Thread worker) {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aValueOverTheLimitTakesTheOldValueWithItAndNothingElse(boolean locked) {
        assertRefused(lockedIf(locked, cache(configuration().setMaxValueSize(100))), "x".repeat(101), "max-value-size");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void soDoesAnObjectThatCannotBeCopied(boolean locked) {
        assertRefused(lockedIf(locked, cache()), new Job("job", new Thread(() -> {})), "java.lang.Thread");
    }

    private static void assertRefused(Cache<Object, Object> cache, Object bad, String cause) {
        List<Runnable> writes = List.of(
                () -> cache.put("k", bad),
                () -> cache.getAndPut("k", bad),
                () -> cache.replace("k", bad),
                () -> cache.getAndReplace("k", bad),
                () -> cache.replace("k", "old", bad),
                () -> cache.putAll(Map.of("k", bad)),
                () -> set(cache, "k", () -> bad));
        for (Runnable write : writes) {
            cache.putAll(Map.of("k", "old", "other", List.of("kept")));
            assertThatThrownBy(write::run)
                    .isInstanceOf(CacheException.class)
                    .hasMessageContainingAll(cache.getName(), cause);
            assertThat(contentOf(cache)).isEqualTo(Map.of("other", List.of("kept")));
        }
        assertThatThrownBy(() -> cache.putAll(new TreeMap<>(Map.of("k", bad, "other", "new"))))
                .hasMessageContaining(cause);
        assertThat(cache.get("other")).isEqualTo("new");
    }

    @Test
    void aValueOverHalfTheMemorySaysSo() {
        Cache<Object, Object> cache = cache(configuration().setMaxMemory(1 << 20));
        assertThatThrownBy(() -> cache.put("k", new byte[600_000]))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("max-memory");
    }

    @Test
    void aKeyThatIsTooLongOrCannotBeCopiedIsRefused() {
        Cache<Object, Object> cache = cache();
        assertThatThrownBy(() -> cache.put("k".repeat(1 << 20), 1))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("1 MiB");
        assertThatThrownBy(() -> cache.get(new Job("job", new Thread(() -> {}))))
                .isInstanceOf(CacheException.class)
                .hasMessageContainingAll("key", "java.lang.Thread");
        cache.put("k".repeat((1 << 20) - 1), 1);
        assertThat(cache).hasSize(1);
    }

    @Test
    @SuppressWarnings({"unchecked", "rawtypes"})
    void aWrongTypeIsNamedAndChangesNothing() {
        Cache cache = cache(new MutableConfiguration<Long, String>().setTypes(Long.class, String.class));
        cache.put(1L, "old");
        assertThatThrownBy(() -> cache.get(1))
                .isInstanceOf(ClassCastException.class)
                .hasMessage("Cache cache1: a key must be a java.lang.Long, not a java.lang.Integer");
        assertThatThrownBy(() -> cache.putAll(new TreeMap<>(Map.of(1L, "new", 2L, 2.0))))
                .isInstanceOf(ClassCastException.class)
                .hasMessageContaining("a value must be a java.lang.String, not a java.lang.Double");
        assertThatThrownBy(() -> set(cache, 1L, () -> 2.0)).hasCauseInstanceOf(ClassCastException.class);
        assertThatThrownBy(() -> manager().getCache("cache1", Long.class, Long.class))
                .isInstanceOf(ClassCastException.class)
                .hasMessageContaining("it maps java.lang.Long to java.lang.String");
        assertThat(contentOf(cache)).isEqualTo(Map.of(1L, "old"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFullCacheThatMayNotEvictRefusesAndLosesNothing(boolean locked) {
        Cache<Object, Object> cache =
                lockedIf(locked, cache(configuration().setMaxEntries(2).setEviction(Eviction.NONE)));
        cache.putAll(Map.of(1, "a", 2, "b"));
        assertThatThrownBy(() -> cache.put(3, "c"))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("no room");
        cache.put(2, "c");
        assertThat(contentOf(cache)).isEqualTo(Map.of(1, "a", 2, "c"));
    }

    @Test
    void aMisspeltSettingIsNamedWithItsPlace(@TempDir Path folder) throws IOException {
        URI file = Files.writeString(folder.resolve("app.conf"), "flagstone {\n  caches.products.tll = 1m\n}")
                .toUri();
        assertThatThrownBy(() -> provider.getCacheManager(file, null))
                .isInstanceOf(CacheException.class)
                .hasMessageContainingAll("products.tll", "app.conf", "line 2", "did you mean ttl?");
        assertThatThrownBy(() -> manager("max-memry=1MiB")).hasMessageContaining("did you mean max-memory?");
        assertThat(manager().getCacheNames()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"file:/no/such/file.conf", "classpath:missing.conf", "missing.conf", "urn:name"})
    void aUriThatDoesNotOpenIsNamed(String uri) {
        assertThatThrownBy(() -> provider.getCacheManager(URI.create(uri), null))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining(uri);
    }

    @Test
    void aBadConfigurationIsNamedAndLeavesTheNameFree() {
        assertInvalid(configuration().setMaxEntries(0), "max-entries");
        assertInvalid(configuration().setMaxMemory(1_000), "max-memory");
        assertInvalid(configuration().setTtl(Duration.ofSeconds(-1)), "ttl");
        assertInvalid(configuration().setWriteThrough(true), "no CacheWriter");
        assertInvalid(configuration().setReadThrough(true), "no CacheLoader");
        assertInvalid(configuration().setStoreByValue(false).setCodecFactory(() -> null), "codec");
        assertThat(manager().createCache("products", configuration()).isClosed())
                .isFalse();
    }

    private void assertInvalid(MutableConfiguration<Object, Object> configuration, String cause) {
        assertThatThrownBy(() -> manager().createCache("products", configuration))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("products", cause);
    }
}
