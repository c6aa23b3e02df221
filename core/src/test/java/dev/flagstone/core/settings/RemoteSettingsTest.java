package dev.flagstone.core.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.transport.OnOutage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteSettingsTest extends SettingsFixture {
    @Test
    void serversAloneBringTheDefaults() {
        assertThat(fromFile("servers = a").remote())
                .isEqualTo(new RemoteSettings(
                        List.of("a"),
                        "",
                        Duration.ofSeconds(2),
                        Duration.ofSeconds(10),
                        OnOutage.FAIL,
                        List.of(),
                        null,
                        null));
    }

    @Test
    void aListIsAListOrTextWithCommas() {
        String rest = "namespace = shop, timeout = 300ms, lease = 1m, on-outage = bypass\n";
        List<String> servers = List.of("[::1]:11212", "b:11211:2");
        List<String> classes = List.of("com.acme.*", "java.lang.Thread$State");

        assertThat(List.of(
                        fromFile(rest + "servers = [\"[::1]:11212\", \"b:11211:2\"]\n"
                                + "allowed-classes = [\"com.acme.*\", \"java.lang.Thread$State\"]"),
                        fromFile(
                                rest + "servers = \"[::1]:11212, b:11211:2,\"",
                                "flagstone.allowed-classes",
                                "com.acme.*,java.lang.Thread$State"),
                        fromFile(
                                rest,
                                "flagstone.servers",
                                servers,
                                "flagstone.allowed-classes",
                                List.of("com.acme.*", Thread.State.class))))
                .extracting(Settings::remote)
                .containsOnly(new RemoteSettings(
                        servers,
                        "shop",
                        Duration.ofMillis(300),
                        Duration.ofMinutes(1),
                        OnOutage.BYPASS,
                        classes,
                        null,
                        null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "[]", "null", "\"\""})
    void noServersMeansThisProcess(String none) {
        assertThat(fromFile("servers = " + none).remote()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            servers = "a:0"                 | is not a server
            servers = "a b"                 | is not a server
            servers = [{host = a}]          | is not a server
            servers = [a, "a:11211"]        | listed twice
            namespace = [a]                 | expected text
            timeout = 2000                  | with a unit
            timeout = none                  | from 1ms to 1d
            lease = 99ms                    | from 100ms to 1d
            on-outage = ignore              | one of fail, bypass
            caches.a.key-prefix = "a b"     | space
            caches.a.key-prefix = null      | expected text
            caches.a.compress-above = 1000  | with a unit
            """)
    void aBadValueIsNamedWithItsPlace(String line, String problem) {
        assertRefused(() -> fromFile(line)).withMessageContainingAll(line.split(" ", 2)[0], "line 2", problem);
    }

    @Test
    void eachSettingOfTheOtherModeDrawsAWarning() {
        String file = """
                max-memory = 1MiB, namespace = a, timeout = 1s, lease = 1s, on-outage = fail, allowed-classes = []
                defaults { eviction = none, compress-above = 1KiB, ttl = 1m, max-value-size = 1KiB }
                caches.a { max-memory = 1MiB, max-entries = 5, key-prefix = "" }
                """;
        Map<String, String> inCode = Map.of("max-entries", "9", "key-prefix", "p");
        Settings local = fromFile(file);
        Settings remote = fromFile(file, "flagstone.servers", "a");

        assertThat(remote.warnings())
                .allMatch(warning -> warning.contains("app.conf") && warning.contains("no effect with servers"))
                .map(warning -> warning.replaceAll("flagstone\\.| .*", ""))
                .containsExactly("max-memory", "defaults.eviction", "caches.a.max-memory", "caches.a.max-entries");
        assertThat(local.warnings()).hasSize(7).allMatch(warning -> warning.endsWith("no effect without servers"));
        assertThat(remote.cache("a", inCode).warnings())
                .singleElement()
                .asString()
                .startsWith("max-entries = \"9\"");
        assertThat(local.cache("a", inCode).warnings())
                .singleElement()
                .asString()
                .startsWith("key-prefix = \"p\"");
    }
}
