package dev.flagstone.core.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.core.codec.Codec;
import dev.flagstone.engine.Eviction;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsValuesTest extends SettingsFixture {
    private static final CacheSettings EVERYTHING = new CacheSettings(
            "a",
            Long.class,
            byte[].class,
            false,
            true,
            3L << 30,
            500,
            2048,
            Eviction.LRU,
            Duration.ofMinutes(10),
            Duration.ofMillis(1500),
            new Jitter(0.125),
            Duration.ofSeconds(1),
            Duration.ofSeconds(2),
            Duration.ofSeconds(3),
            Copying.class,
            Copying.class,
            "p.",
            16384,
            64L << 20,
            List.of());

    @Test
    void everySettingOfACacheReadsFromAFile() {
        Settings settings = fromFile("""
                caches.a {
                  key-type = java.lang.Long, value-type = "byte[]", store-by-value = off, statistics = true
                  max-memory = 3GiB, max-entries = 500, max-value-size = 2 KiB, eviction = lru
                  ttl = 10 minutes, idle-ttl = 1.5s, ttl-jitter = 12.5%%, codec = "%1$s", key-codec = "%1$s"
                  absent-ttl = 1s, refresh-after = 2s, write-behind = 3s
                  key-prefix = "p.", compress-above = 16KiB, near-cache = 64MiB
                }
                """.formatted(Copying.class.getName()));

        assertThat(cache(settings, "a")).isEqualTo(EVERYTHING);
    }

    @Test
    void propertiesMayHoldObjectsAndUntidyText() {
        Settings settings = fromProperties(
                "flagstone.caches.a.key-type",
                Long.class,
                "flagstone.caches.a.value-type",
                byte[].class,
                "flagstone.caches.a.store-by-value",
                false,
                "flagstone.caches.a.statistics",
                "TRUE",
                "flagstone.caches.a.max-memory",
                " 3g ",
                "flagstone.caches.a.max-entries",
                500,
                "flagstone.caches.a.max-value-size",
                "2048B",
                "flagstone.caches.a.eviction",
                Eviction.LRU,
                "flagstone.caches.a.ttl",
                Duration.ofMinutes(10),
                "flagstone.caches.a.idle-ttl",
                "1500ms",
                "flagstone.caches.a.ttl-jitter",
                "12.5 %",
                "flagstone.caches.a.absent-ttl",
                "1s",
                "flagstone.caches.a.refresh-after",
                "2s",
                "flagstone.caches.a.write-behind",
                "3s",
                "flagstone.caches.a.key-codec",
                Copying.class,
                "flagstone.caches.a.codec",
                Copying.class,
                "flagstone.caches.a.key-prefix",
                "p. ",
                "flagstone.caches.a.near-cache",
                "64MiB",
                "flagstone.caches.a.compress-above",
                "16k");

        assertThat(cache(settings, "a")).isEqualTo(EVERYTHING);
    }

    @Test
    void theEndsOfEachRangeAreAllowed() {
        assertThat(fromFile("max-memory = 256KiB").maxMemory()).isEqualTo(256 << 10);
        assertThat(fromFile("max-memory = 1TiB").maxMemory()).isEqualTo(1L << 40);
        assertThat(with("max-value-size", "1B").maxValueSize()).isOne();
        assertThat(with("max-value-size", "1GiB").maxValueSize()).isEqualTo(1 << 30);
        assertThat(with("max-entries", "1").maxEntries()).isOne();
        assertThat(with("ttl-jitter", "none").ttlJitter()).isEqualTo(Jitter.NONE);
        assertThat(with("ttl-jitter", "100%").ttlJitter().shorten(2)).isBetween(1L, 2L);
        assertThat(with("ttl", "1ms").ttl()).hasMillis(1);
        assertThat(with("ttl", "36500d").ttl()).hasDays(36_500);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-memory     | 1048576                | with a unit
            max-memory     | 262143B                | 256KiB to 1TiB
            max-memory     | 1099511627777B         | 256KiB to 1TiB
            max-memory     | 99999YiB               | 256KiB to 1TiB
            max-memory     | 1e999999999B           | 256KiB to 1TiB
            max-memory     | -1GiB                  | 256KiB to 1TiB
            max-memory     | 1,5GiB                 | 256KiB to 1TiB
            max-memory     | 64mb                   | MiB
            max-memory     | none                   | 256KiB to 1TiB
            max-value-size | 0B                     | 1B to 1GiB
            max-value-size | 1073741825B            | 1B to 1GiB
            max-entries    | 0                      | from 1 up
            max-entries    | 10,000                 | digits alone
            max-entries    | 9223372036854775808    | whole number
            ttl            | 3600                   | with a unit
            ttl            | ''                     | with a unit
            ttl            | 10min                  | ms, s, m, h or d
            ttl            | 0s                     | from 1ms
            ttl            | -1s                    | from 1ms
            ttl            | PT-1S                  | from 1ms
            ttl            | 99999999999999999999d  | to 36500d
            idle-ttl       | 999us                  | from 1ms
            idle-ttl       | 36501d                 | to 36500d
            ttl-jitter     | 0.1                    | with the percent sign
            ttl-jitter     | 101%                   | 0% to 100%
            ttl-jitter     | -1%                    | 0% to 100%
            eviction       | lfu                    | adaptive, lru, none
            statistics     | 1                      | true or false
            key-type       | String                 | no such class
            key-type       | ''                     | no such class
            key-type       | long                   | wrapper class
            codec          | java.lang.String       | implements dev.flagstone.core.codec.Codec
            """)
    void aBadValueIsRefusedWithWhatWasExpected(String setting, String text, String expected) {
        assertRefused(() -> fromProperties("flagstone.caches.a." + setting, text))
                .withMessageContainingAll("flagstone.caches.a." + setting + " = \"" + text + '"', expected);
    }

    @ParameterizedTest
    @ValueSource(classes = {Codec.class, Abstract.class, Hidden.class, NeedsArgument.class})
    void aCodecThatCannotBeMadeIsRefused(Class<?> codec) {
        assertRefused(() -> with("codec", codec.getName()))
                .withMessageContaining("constructor that takes no arguments");
    }

    @Test
    void classesComeFromTheGivenLoaderWhichTheSettingsDoNotKeepAlive() throws IOException {
        URI file = write("app.conf", "flagstone.defaults.key-type = \"" + Plain.class.getName() + '"');
        IsolatedLoader loader = new IsolatedLoader();
        Settings settings =
                Settings.load(file, properties("flagstone.defaults.value-type", loader.plain), "flagstone.", loader);
        assertThat(cache(settings, "a").keyType() == loader.plain).isTrue();

        WeakReference<ClassLoader> weak = new WeakReference<>(loader);
        loader = null;
        for (int i = 0; i < 10 && weak.get() != null; i++) {
            System.gc();
        }

        assertThat(weak.get()).isNull();
        assertThat(settings.maxMemory()).isPositive();
    }

    private static CacheSettings with(String setting, String text) {
        return fromProperties().cache("a", Map.of(setting, text));
    }

    /** Has a copy of its own of {@link Plain}. */
    private static final class IsolatedLoader extends ClassLoader {
        final Class<?> plain;

        IsolatedLoader() throws IOException {
            super(null);
            try (InputStream in =
                    LOADER.getResourceAsStream(Plain.class.getName().replace('.', '/') + ".class")) {
                byte[] bytes = in.readAllBytes();
                plain = defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static final class Plain {}

    public abstract static class Abstract implements Codec<byte[]> {
        @Override
        public byte[] encode(byte[] value) {
            return value;
        }

        @Override
        public byte[] decode(byte[] bytes, int length) {
            return Arrays.copyOf(bytes, length);
        }
    }

    public static final class Copying extends Abstract {}

    static final class Hidden extends Abstract {
        public Hidden() {}
    }

    public static final class NeedsArgument extends Abstract {
        public NeedsArgument(int unused) {}
    }
}
