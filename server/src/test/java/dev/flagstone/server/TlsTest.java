package dev.flagstone.server;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flagstone.engine.security.Authority;
import dev.flagstone.engine.security.Authority.Issued;
import dev.flagstone.engine.security.TlsContexts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static final String PYTHON = "/usr/bin/python3";

    @TempDir
    static Path folder;

    private static Authority authority;
    private static Issued own;
    private static Issued member;
    private static Issued stranger;
    private static Path users;

    @RegisterExtension
    final Servers servers = new Servers();

    @BeforeAll
    static void issue() throws IOException {
        authority = new Authority(folder, "authority");
        own = authority.issue(Authority.LOOPBACK);
        member = authority.issue("DNS:member");
        stranger = new Authority(folder, "another").issue("DNS:stranger");
        users = Files.writeString(folder.resolve("users"), "shop:open sesame\n");
    }

    private static String verifying(int mode) {
        return own.serverOptions() + ",ssl_ca_cert=" + authority.certificate + ",ssl_verify_mode=" + mode;
    }

    private Client connect(FlagstoneServer server, Issued identity, String... protocols) throws IOException {
        SSLContext context = identity == null
                ? TlsContexts.of(null, null, authority.certificate)
                : TlsContexts.of(identity.certificate(), identity.key(), authority.certificate);
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", server.port());
        if (protocols.length > 0) {
            socket.setEnabledProtocols(protocols);
        }
        return servers.own(new Client(socket));
    }

    private static SSLSession sessionOf(Client client) {
        return ((SSLSocket) client.socket).getSession();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void morePassesThanTheBuffersHold(String protocol) throws IOException {
        FlagstoneServer server = servers.start(own.serverOptions());
        Client client = connect(server, null, protocol);
        String value = "0123456789".repeat(50_000);
        client.expect("set k 0 0 500000|" + value, "STORED");
        client.send("mg k v\r\n".repeat(20) + "quit\r\n");
        assertThat(client.readToEnd().equals(("VA 500000\r\n" + value + "\r\n").repeat(20)))
                .isTrue();
        assertThat(connect(server, null, protocol)
                        .ask(Packet.of(Packet.GET, "k"))
                        .value())
                .hasSameSizeAs(value);
    }

    @Test
    void requestsBeforeAHalfCloseAreAnswered() throws IOException {
        Client client = connect(servers.start(own.serverOptions()), null);
        client.send("mn\r\n".repeat(5000));
        client.socket.shutdownOutput();
        assertThat(client.readToEnd()).isEqualTo("MN\r\n".repeat(5000));
    }

    @Test
    void refusalsAreLoggedWithTheirCauseAndNoSecret() throws Exception {
        List<String> log = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger(FlagstoneServer.class.getName());
        logger.setFilter(entry -> log.add(entry.getMessage()) && entry.getThrown() != null);
        servers.own(() -> logger.setFilter(null));
        FlagstoneServer server = servers.start("-v -Y " + users + " " + verifying(2));
        assertThat(server.toString()).endsWith("; TLS, client certificate required, login required)");

        Client plain = servers.connect(server);
        plain.send("set auth 0 0 16\r\nshop open sesame\r\n");
        assertThat(plain.readToEnd()).isEqualTo("CLIENT_ERROR this port speaks only TLS\r\n");
        for (Issued identity : new Issued[] {null, stranger, authority.issueExpired("DNS:late")}) {
            Client client = connect(server, identity);
            assertThatIOException().isThrownBy(() -> client.ask(LoginTest.LOGIN));
        }
        Client client = connect(server, member);
        client.expect("set a 0 0 11|shop sesame|" + LoginTest.LOGIN, "CLIENT_ERROR authentication failure|STORED");

        Servers.await("five refusals", () -> log.size() >= 5);
        assertThat(client.stat("ssl_handshake_errors")).isEqualTo(4);
        assertThat(String.join("\n", log))
                .contains("plain text to a TLS port", "wrong user or password", "expired at 2021-01-01")
                .containsIgnoringCase("empty client certificate chain")
                .contains("is not trusted: no valid chain leads from its issuer, CN=another")
                .doesNotContain("sesame");
        assertThat(client.stats("settings")).containsEntry("ssl_enabled", "yes");
        assertThat(client.ask("stats settings")).doesNotContain("sesame", folder.toString());
    }

    @Test
    void aCertificateThatIsOnlyAskedForMayBeMissingButNotWrong() throws IOException {
        FlagstoneServer server = servers.start(verifying(1));
        assertThat(server.toString()).endsWith("; TLS, open to this machine only)");
        connect(server, null).expect("mg k", "EN");
        Client client = connect(server, stranger);
        assertThatIOException().isThrownBy(() -> client.ask("mg k"));
    }

    @Test
    void theVersionAndTheCiphersCanBeNarrowed() throws IOException {
        Client old = connect(servers.start(own.serverOptions() + ",ssl_min_version=3"), null, "TLSv1.2");
        assertThatIOException().isThrownBy(() -> old.ask("mg k"));
        FlagstoneServer server = servers.start(own.serverOptions() + ",ssl_ciphers=ECDHE-ECDSA-AES128-GCM-SHA256");
        assertThat(sessionOf(connect(server, null, "TLSv1.2")).getCipherSuite())
                .isEqualTo("TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256");
        assertThat(sessionOf(connect(server, null)).getProtocol()).isEqualTo("TLSv1.3");
    }

    @Test
    void aRefreshTakesNewFilesAndKeepsTheOldIfTheyDoNotFit() throws IOException {
        Issued first = authority.issue(Authority.LOOPBACK);
        FlagstoneServer server = servers.start(first.serverOptions());
        Client client = connect(server, null);
        Object before = sessionOf(client).getPeerPrincipal();
        Files.copy(own.certificate(), first.certificate(), REPLACE_EXISTING);
        assertThat(client.ask("refresh_certs")).startsWith("SERVER_ERROR").contains("does not belong");
        assertThat(sessionOf(connect(server, null)).getPeerPrincipal()).isEqualTo(before);
        Files.copy(own.key(), first.key(), REPLACE_EXISTING);
        client.expect("refresh_certs", "OK");
        assertThat(sessionOf(connect(server, null)).getPeerPrincipal().getName())
                .isEqualTo("CN=holder1");
    }

    @Test
    void aHandshakeThatStallsIsClosedAfterTenSeconds() {
        Worker worker = Wire.newWorker(own.serverOptions());
        servers.own(worker.node.cache);
        for (String start : List.of("", "\u0016\u0003\u0001\u0002\u0000")) {
            Wire wire = servers.own(new Wire(worker));
            wire.passSeconds(9);
            wire.feed(start);
            assertThat(wire.isOpen()).isTrue();
            wire.passSeconds(1);
            assertThat(wire.isOpen()).isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -o ssl_verify_mode=2       | needs -o ssl_ca_cert=FILE
            -o ssl_verify_mode=require | takes 0, 1, 2 or 3
            -o ssl_ciphers=HIGH:!aNULL | not 'HIGH'
            -o ssl_keyformat=2         | for PEM
            -o ssl_cert=x              | Unknown option: '-o ssl_cert'
            -o ssl_ca_cert=absent      | absent does not exist
            -l notls:127.0.0.1:1       | hold for every address
            -s socket                  | needs TCP
            """)
    void anOptionThatCannotBeKeptStopsTheStart(String option, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse((own.serverOptions() + " " + option).split(" ", -1)))
                .withMessageContaining(cause);
    }

    @Test
    void aCertificateWithoutTheSwitchStopsTheStart() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse("-o", "ssl_chain_cert=" + own.certificate()))
                .withMessageContaining("needs -Z");
    }

    @Test
    void pymemcacheShowsItsCertificateAndLogsIn() throws Exception {
        boolean installed = Files.isExecutable(Path.of(PYTHON))
                && servers.own(new Program(PYTHON, "-c", "import pymemcache")).exitCode() == 0;
        Program.require(installed, "pymemcache");
        String script = """
                import ssl, sys
                from pymemcache import Client, MemcacheClientError
                tls = ssl.create_default_context(cafile=sys.argv[2])
                tls.load_cert_chain(sys.argv[3], sys.argv[4])
                def attempt(context, login):
                    c = Client(("127.0.0.1", int(sys.argv[1])), tls_context=context, default_noreply=False, timeout=30)
                    try:
                        if login:
                            c.set("auth", login)
                        print(c.add("k", "v" * 100000), len(c.get("k")))
                    except MemcacheClientError as e:
                        print(e)
                attempt(tls, "shop open sesame")
                attempt(tls, "shop wrong")
                attempt(None, "shop open sesame")
                """;
        int port = servers.start("-Y " + users + " " + verifying(2)).port();
        Program python = new Program(
                PYTHON,
                "-c",
                script,
                "" + port,
                "" + authority.certificate,
                "" + member.certificate(),
                "" + member.key());
        assertThat(servers.own(python).result()).isEqualTo("""
                True 100000
                b'authentication failure'
                b'this port speaks only TLS'
                """);
    }
}
