package dev.flagstone.engine.security;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flagstone.engine.security.Authority.Issued;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PemTest {
    @TempDir
    static Path folder;

    private static Authority authority;
    private static Issued issued;

    @BeforeAll
    static void issue() {
        authority = new Authority(folder, "authority");
        issued = authority.issue(Authority.LOOPBACK);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            genrsa                           | BEGIN PRIVATE KEY     | RSA
            genrsa -traditional              | BEGIN RSA PRIVATE KEY | RSA
            ecparam -genkey -name prime256v1 | BEGIN EC PARAMETERS   | EC
            ecparam -genkey -name secp521r1  | BEGIN EC PRIVATE KEY  | EC
            genpkey -algorithm ed25519       | BEGIN PRIVATE KEY     | EdDSA
            genpkey -algorithm RSA-PSS       | BEGIN PRIVATE KEY     | RSASSA-PSS
            """)
    void theKeysThatOpensslWritesAreRead(String command, String label, String algorithm) {
        Issued other = authority.issueFor(command);
        assertThat(other.key()).content().contains(label);
        assertThat(keyOf(other.certificate(), other.key()).getAlgorithm()).isEqualTo(algorithm);
    }

    @Test
    void aKeyAndItsChainMayShareAFileHoweverItWasSaved() throws IOException {
        String key = Files.readString(issued.key());
        String chain = Files.readString(issued.certificate()) + Files.readString(authority.certificate);
        for (String text : List.of(
                key + chain,
                chain + key.strip(),
                "\uFEFF" + (key + chain).replace("\n", "\r\n"),
                (key + chain).replace("\n", " \n  "),
                "Bag Attributes: café\n" + key.strip() + chain)) {
            Identity identity = new Identity(write(text), null);
            assertThat(identity.getCertificateChain("")).hasSize(2);
            assertThat(identity.getPrivateKey("")).isEqualTo(keyOf(issued.certificate(), issued.key()));
        }
    }

    @Test
    void anEncryptedKeyIsRefusedWithTheCommandThatDecryptsIt() {
        Path encrypted = folder.resolve("encrypted.key");
        for (String form : List.of("", " -traditional")) {
            authority.openssl("pkey -in " + issued.key() + " -aes128 -passout pass:secret -out " + encrypted + form);
            refuses(issued.certificate(), encrypted, "is encrypted. Decrypt it with: openssl pkey -in " + encrypted);
        }
    }

    @Test
    void aKeyOfAnotherCertificateIsRefused() throws IOException {
        String misfit = "does not belong to the first certificate";
        refuses(issued.certificate(), authority.issue(Authority.LOOPBACK).key(), misfit);
        refuses(
                issued.certificate(),
                authority.issueFor("genpkey -algorithm ed25519").key(),
                misfit);
        String reversed = Files.readString(authority.certificate) + Files.readString(issued.certificate());
        refuses(write(reversed), issued.key(), "(CN=authority)");
    }

    @Test
    void aFileThatWillNotDoIsRefusedWithTheCause() throws IOException {
        String key = Files.readString(issued.key());
        Path der = folder.resolve("certificate.der");
        authority.openssl("x509 -in " + issued.certificate() + " -outform DER -out " + der);
        refuses(der, issued.key(), "It must be PEM");
        refuses(issued.certificate(), Files.writeString(folder.resolve("wide"), key, UTF_16), "UTF-16");
        refuses(issued.certificate(), null, "holds no private key, only CERTIFICATE");
        refuses(issued.key(), issued.certificate(), "holds no certificate, only PRIVATE KEY");
        refuses(issued.certificate(), write(key.substring(0, 100)), "is cut short");
        refuses(issued.certificate(), write(key.replace("\n", "\\n")), "is damaged");
        refuses(write(key.replace("PRIVATE KEY", "CERTIFICATE")), issued.key(), "is damaged");
        refuses(issued.certificate(), write(key.replace("PRIVATE", "OPENSSH PRIVATE")), "which TLS cannot use");
        refuses(folder.resolve("absent"), null, "absent does not exist");
        refuses(folder, null, "cannot be read");
        refuses(write("-".repeat((4 << 20) + 1)), null, "is over 4 MiB");
    }

    private static PrivateKey keyOf(Path chain, Path key) {
        return new Identity(chain, key).getPrivateKey("");
    }

    private static Path write(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "file", ".pem"), text);
    }

    private static void refuses(Path chain, Path key, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TlsContexts.of(chain, key, null))
                .withMessageContaining(cause);
    }
}
