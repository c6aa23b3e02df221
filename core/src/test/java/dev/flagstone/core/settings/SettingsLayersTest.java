package dev.flagstone.core.settings;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Eviction;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsLayersTest extends SettingsFixture {

    @Test
    void withNothingSetTheDefaultsHold() {
        Settings settings = fromProperties();

        assertThat(settings.maxMemory()).isEqualTo(Runtime.getRuntime().maxMemory() / 4);
        assertThat(settings.createMissingCaches()).isFalse();
        assertThat(settings.declaredCaches()).isEmpty();
        assertThat(cache(settings, "a"))
                .isEqualTo(new CacheSettings(
                        "a",
                        null,
                        null,
                        null,
                        null,
                        null,
                        Long.MAX_VALUE,
                        null,
                        Eviction.ADAPTIVE,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        Integer.MAX_VALUE,
                        null,
                        List.of()));
        assertThat(cache(settings, "a").valueLimit(0)).isEqualTo(16 << 20);
        assertThat(settings.remote()).isNull();
        assertThat(settings.warnings()).isEmpty();
    }

    @Test
    void eachLayerBeatsTheOnesBelowIt() {
        String file = "caches.a.ttl = 1m";
        assertThat(cache(fromFile(file), "a").ttl()).isEqualTo(ofMinutes(1));

        setSystemProperty("flagstone.caches.a.ttl", "2m");
        assertThat(cache(fromFile(file), "a").ttl()).isEqualTo(ofMinutes(2));

        Settings settings = fromFile(file, "flagstone.caches.a.ttl", "3m");
        assertThat(settings.cache("a", Map.of("ttl", "4m")).ttl()).isEqualTo(ofMinutes(4));
        assertThat(cache(settings, "a").ttl()).isEqualTo(ofMinutes(3));
    }

    @Test
    void aCachesOwnSettingBeatsTheDefaultsOfAStrongerLayer() {
        Settings settings =
                fromFile("caches.a.ttl = 1m", "flagstone.defaults.ttl", "2m", "flagstone.defaults.idle-ttl", "3m");

        assertThat(cache(settings, "a").ttl()).isEqualTo(ofMinutes(1));
        assertThat(cache(settings, "a").idleTtl()).isEqualTo(ofMinutes(3));
        assertThat(cache(settings, "undeclared").ttl()).isEqualTo(ofMinutes(2));
        assertThat(settings.declaredCaches()).containsExactly("a");
    }

    @Test
    void noneOptsOutOfADefault() {
        Settings settings = fromFile("""
                defaults { ttl = 1m, idle-ttl = 1m, max-entries = 5 }
                caches.a { ttl = none, idle-ttl = none, max-entries = none }
                """);

        assertThat(cache(settings, "a")).isEqualTo(cache(fromProperties(), "a"));
        assertThat(settings.cache("b", Map.of("ttl", "none")).ttl()).isNull();
    }

    @Test
    void theManagersMemoryIsNotACachesOwnPool() {
        Settings settings = fromFile("max-memory = 64MiB, create-missing-caches = true");

        assertThat(settings.maxMemory()).isEqualTo(64L << 20);
        assertThat(settings.createMissingCaches()).isTrue();
        assertThat(cache(settings, "a").maxMemory()).isNull();
    }

    @Test
    void onlyPropertiesWithThePrefixCountWhileSystemPropertiesKeepTheirs() {
        setSystemProperty("flagstone.defaults.idle-ttl", "2m");
        Properties properties = properties(
                "hibernate.cache.flagstone.defaults.ttl", "1m", "flagstone.defaults.ttl", "bad", 7, new Object());

        CacheSettings cache = cache(Settings.load(null, properties, "hibernate.cache.flagstone.", LOADER), "a");

        assertThat(cache.ttl()).isEqualTo(ofMinutes(1));
        assertThat(cache.idleTtl()).isEqualTo(ofMinutes(2));
    }

    @Test
    void theDefaultsOfPropertiesCountBelowTheirOwnValues() {
        Properties properties =
                new Properties(properties("flagstone.defaults.ttl", "1m", "flagstone.defaults.max-entries", "1"));
        properties.put("flagstone.defaults.max-entries", 2);

        CacheSettings cache = cache(Settings.load(null, properties, "flagstone.", LOADER), "a");

        assertThat(cache.ttl()).isEqualTo(ofMinutes(1));
        assertThat(cache.maxEntries()).isEqualTo(2);
    }

    @Test
    void systemPropertiesAreReadAfreshByEachLoadAndOnlyThen() {
        Settings before = fromProperties();
        setSystemProperty("flagstone.defaults.ttl", "1m");

        assertThat(cache(before, "a").ttl()).isNull();
        assertThat(cache(fromProperties(), "a").ttl()).isEqualTo(ofMinutes(1));
    }

    @Test
    void anEmptyBlockDeclaresACache() {
        assertThat(fromFile("defaults {}, caches { foo {}, com.acme.Order {} }").declaredCaches())
                .containsExactly("com.acme.Order", "foo");
        assertThat(fromFile("caches {}").declaredCaches()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "com.acme.Order",
                "my cache",
                " a ",
                "商品 ü",
                "a.ttl",
                "ttl",
                "defaults",
                "a..b.",
                "1.50",
                "a:${b}",
                ""
            })
    void anyTextNamesTheSameCacheInAFileAndInAProperty(String name) {
        Settings settings =
                fromFile("caches { \"" + name + "\" { ttl = 1m } }", "flagstone.caches." + name + ".idle-ttl", "2m");

        assertThat(settings.declaredCaches()).containsExactly(name);
        assertThat(cache(settings, name).ttl()).isEqualTo(ofMinutes(1));
        assertThat(cache(settings, name).idleTtl()).isEqualTo(ofMinutes(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"com.acme.Order", "my cache", "商品", "a.ttl", "v1.50"})
    void anOrdinaryNameNeedsNoQuotes(String name) {
        assertThat(cache(fromFile("caches { " + name + " { ttl = 1m } }"), name).ttl())
                .isEqualTo(ofMinutes(1));
    }

    @Test
    void aNameMayExtendAnother() {
        Settings file = fromFile("caches { a.b { ttl = 1m }, a.b.c { ttl = 2m }, \"a.b.ttl\" { ttl = 3m } }");
        Settings flat = fromProperties(
                "flagstone.caches.a.b.ttl", "1m",
                "flagstone.caches.a.b.c.ttl", "2m",
                "flagstone.caches.a.b.ttl.ttl", "3m");

        assertThat(new Settings[] {file, flat})
                .allSatisfy(settings -> assertThat(settings.declaredCaches())
                        .map(name -> name + "=" + cache(settings, name).ttl().toMinutes())
                        .containsExactly("a.b=1", "a.b.c=2", "a.b.ttl=3"));
    }

    @Test
    void quotesKeepAnEmptyCacheApartFromItsNeighbours() {
        assertThat(fromFile("caches { \"a.b\" {}, \"a.b.c\" { ttl = 1m }, \"a.b.c.ttl\" {} }")
                        .declaredCaches())
                .containsExactly("a.b", "a.b.c", "a.b.c.ttl");
    }

    @Test
    void oneSettingUnderTwoSpellingsOfANameIsRefused() {
        assertRefused(() -> fromFile("caches.a.b.ttl = 1m\ncaches.\"a.b\".ttl = 2m"))
                .withMessageContainingAll("flagstone.caches.a.b.ttl", "line 2", "line 3");
    }

    @Test
    void anErrorNamesTheKeyAndWhereItStands() {
        assertRefused(() -> fromFile("caches {\n a {\n  ttl = 3600\n }\n}"))
                .withMessageStartingWith("flagstone.caches.a.ttl = \"3600\" (file:")
                .withMessageContainingAll("app.conf, line 4): ", "with a unit");
        assertRefused(() -> Settings.load(null, properties("x.y.defaults.ttl", "soon"), "x.y.", LOADER))
                .withMessageStartingWith("x.y.defaults.ttl = \"soon\" (property): ");
        assertRefused(() -> fromProperties().cache("a", Map.of("ttl", "0ms")))
                .withMessageStartingWith("ttl = \"0ms\" (FlagstoneConfiguration of cache a): ");
        setSystemProperty("flagstone.max-memory", "lots");
        assertRefused(SettingsFixture::fromProperties)
                .withMessageStartingWith("flagstone.max-memory = \"lots\" (system property): ");
    }

    @Test
    void aBadValueIsRefusedEvenIfAStrongerLayerReplacesIt() {
        assertRefused(() -> fromFile("defaults.ttl = soon", "flagstone.defaults.ttl", "1m"))
                .withMessageContaining("soon");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-memroy = 1GiB                     | did you mean max-memory?
            maxMemory = 1GiB                      | did you mean max-memory?
            cache.a.ttl = 1m                      | did you mean caches?
            default {}                            | did you mean defaults?
            defaults.tll = 1m                     | did you mean ttl?
            caches.a.b.MAX_ENTRIES = 1            | did you mean max-entries?
            caches.a.colour = red                 | expected one of key-type, value-type,
            ttl = 1m                              | write defaults.ttl or caches.<name>.ttl
            caches.a.create-missing-caches = true | move it to the top level
            caches.ttl = 1m                       | expected caches.<name>.<setting>
            caches = [a, b]                       | expected caches.<name>.<setting>
            defaults = 1m                         | expected defaults.<setting>
            max-memory {}                         | expected a value, not a block
            max-memory.size = 1GiB                | unknown setting
            defaults.ttl = null                   | expected none, or a duration
            defaults.ttl = [1m]                   | expected none, or a duration
            defaults.max-entries = 10.000         | expected a whole number
            """)
    void aMistakeInAFileGetsAdvice(String line, String advice) {
        assertRefused(() -> fromFile(line)).withMessageContainingAll("app.conf, line 2", advice);
    }
}
