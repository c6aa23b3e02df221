package dev.flagstone.core.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.core.Stores;
import dev.flagstone.transport.Tls;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecuritySettingsTest extends SettingsFixture {
    private RemoteSettings remote(String lines, Object... properties) {
        return fromFile("servers = a, " + lines, properties).remote();
    }

    @Test
    void aFileTurnsTlsOnUnlessItIsSwitchedOff() {
        assertThat(remote("tls = true").tls()).isEqualTo(new Tls(null, null, null));
        assertThat(remote("tls-ca-file = ca.pem").tls()).isEqualTo(new Tls(Path.of("ca.pem"), null, null));
        assertThat(remote("tls-certificate-file = c, tls-key-file = k").tls())
                .isEqualTo(new Tls(null, Path.of("c"), Path.of("k")));
        assertThat(remote("tls-ca-file = ca.pem", "flagstone.tls", "false").tls())
                .isNull();
    }

    @Test
    void aStrongerLayerUnsetsWithEmptyText() {
        RemoteSettings remote = remote(
                "user = shop, password-file = sesame", "flagstone.password-file", "", "flagstone.password-env", "PW");
        assertThat(remote.toString()).contains("Login of shop");
    }

    @Test
    void withoutServersNoFileIsNeeded() {
        Settings local = fromFile("tls-ca-file = absent, user = shop, password-env = sesame");
        assertThat(local.warnings()).hasSize(3).noneMatch(warning -> warning.contains("sesame"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            password = sesame                               | write password-file or password-env
            pasword = sesame                                | unknown setting
            defaults.password-env = sesame                  | it belongs to the manager
            user = "shop:sesame"                            | holds a space, a colon
            user = shop                                     | needs one of password-file and password-env
            user = a, password-file = b, password-env = c   | needs one of password-file and password-env
            password-file = sesame                          | needs user
            password-env = sesame                           | needs user
            tls-key-file = k                                | needs tls-certificate-file
            tls-key-file = "-----BEGIN PRIVATE KEY sesame"  | not what it holds
            servers = "shop:sesame@a"                       | a server holds no login
            """)
    void aMistakeIsNamedWithItsPlaceAndNoSecret(String line, String problem) {
        assertRefused(() -> remote(line))
                .withMessageContainingAll(line.split(" ", 2)[0], "line 2", problem)
                .withMessageNotContaining("sesame");
    }

    @Test
    void aFileThatCannotBeReadStopsTheStart() {
        Settings settings = fromFile("servers = \"127.0.0.1:1\", tls-ca-file = absent.pem");
        assertRefused(() -> new Stores(settings, Stores.SYSTEM_CLOCK)).withMessage("absent.pem does not exist");
    }
}
