package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.security.Authority;
import dev.flagstone.engine.security.Authority.Issued;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.server.FlagstoneServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecureRegionTest {
    @Test
    void regionsAreKeptOnAServerThatWantsACertificateAndALogin(@TempDir Path folder) throws IOException {
        Authority authority = new Authority(folder, "authority");
        Issued both = authority.issue(Authority.LOOPBACK);
        String options = "-l 127.0.0.1 -p 0 -t 1 -Y " + Files.writeString(folder.resolve("users"), "shop:sesame") + " "
                + both.serverOptions() + ",ssl_verify_mode=2,ssl_ca_cert=" + authority.certificate;
        try (FlagstoneServer server = FlagstoneServer.start(options.split(" ", -1));
                Database database = Database.h2();
                Node node = new Node(
                        database,
                        Map.of(
                                "servers",
                                "127.0.0.1:" + server.port(),
                                "namespace",
                                "shop",
                                "timeout",
                                "20s",
                                "tls-ca-file",
                                authority.certificate,
                                "tls-certificate-file",
                                both.certificate(),
                                "tls-key-file",
                                both.key(),
                                "user",
                                "shop",
                                "password-file",
                                Files.writeString(folder.resolve("password"), "sesame\n")),
                        Shop.PRODUCTS)) {
            node.add(1, 10);
            assertThat(node.price(1)).isEqualTo(10);
            assertThat(node.jdbc.selectsOf(() -> node.price(1))).isZero();

            node.reprice(1, 11);

            assertThat(node.price(1)).isEqualTo(11);
        }
    }
}
