package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.security.Authority;
import dev.flagstone.engine.security.Authority.Issued;
import dev.flagstone.engine.security.TlsContexts;
import dev.flagstone.server.FlagstoneServer;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SecurityTest extends Rig {
    enum Kind {
        FLAGSTONE,
        MEMCACHED
    }

    @TempDir
    static Path folder;

    private static Authority authority;
    private static Authority another;
    private static Issued own;
    private static Issued member;
    private static Tls anonymous;
    private static String withUsers;
    private static String withCertificates;

    @BeforeAll
    static void issue() throws IOException {
        authority = new Authority(folder, "authority");
        another = new Authority(folder, "another");
        own = authority.issue(Authority.LOOPBACK);
        member = authority.issue("DNS:member");
        anonymous = new Tls(authority.certificate, null, null);
        withUsers = "-Y " + write("shop:open-sésame\n");
        withCertificates = own.serverOptions() + ",ssl_verify_mode=2,ssl_ca_cert=" + authority.certificate;
    }

    private static Path write(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "file", null), text);
    }

    private static Login login(String password) throws IOException {
        return Login.withPasswordFile("shop", write(password));
    }

    private static Tls showing(Issued identity) {
        return new Tls(authority.certificate, identity.certificate(), identity.key());
    }

    private Backend start(Kind kind, String options) {
        if (kind == Kind.MEMCACHED) {
            assumeTrue(!options.contains("-Z") || System.getProperty("memcached") == null, "It may lack TLS");
            return own(Backend.memcached(("-v " + options).split(" ", 0)));
        }
        FlagstoneServer server = FlagstoneServer.start(("-l 127.0.0.1 -p 0 -t 1 " + options).split(" ", 0));
        return own(new Backend(server.port(), server::close));
    }

    private Fleet.Builder fleet(Kind kind, String options) {
        return fleet(start(kind, options).address());
    }

    private void isRefused(Fleet.Builder fleet, String... cause) {
        try (Fleet connected = fleet.connect()) {
            ServerException refusal =
                    catchThrowableOfType(ServerException.class, () -> get(connected.open("c", null), "k"));
            assertThat(refusal).hasMessageContainingAll(cause);
            StringWriter trace = new StringWriter();
            refusal.printStackTrace(new PrintWriter(trace));
            assertThat(trace.toString()).doesNotContain("sésame", "sesame");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCrowdWithValuesOfAllSizesGetsThroughTlsAndTheLogin(Kind kind) throws IOException {
        Store store = open(fleet(kind, withUsers + " " + withCertificates)
                .tls(showing(member))
                .login(login("open-sésame\n")));
        List<Integer> sizes = List.of(0, 100, 16_300, 16_384, 70_000, 900_000);
        inParallel(sizes.size(), thread -> {
            for (int round = 0; round < 4; round++) {
                byte[] bytes = noise(round, sizes.get(thread));
                Item item = new Item();
                item.set(bytes, 0, bytes.length);
                store.put(key(thread), item);
                Item found = new Item();
                assertThat(store.get(key(thread), found)).isTrue();
                assertThat(found.toByteArray()).isEqualTo(bytes);
            }
        });

        int listed = 0;
        for (Cursor cursor = store.scan(); cursor.next(new Key(), new Item()); ) {
            listed++;
        }
        assertThat(listed).isEqualTo(sizes.size());
    }

    @ParameterizedTest
    @CsvSource({"FLAGSTONE, TLSv1.2", "MEMCACHED, TLSv1.2", "MEMCACHED, TLSv1.3"})
    void aRequestInTheLastRecordOfALongValueIsAnswered(Kind kind, String protocol) throws IOException {
        Server server = Server.parse(start(kind, withCertificates).address());
        SSLEngine engine = TlsContexts.of(member.certificate(), member.key(), authority.certificate)
                .createSSLEngine();
        engine.setUseClientMode(true);
        engine.setEnabledProtocols(new String[] {protocol});
        Wire wire = own(new Wire());
        long deadline = System.nanoTime() + LONG.toNanos();
        wire.connect(server, deadline);
        wire.secure(engine, deadline);
        wire.out.put("ms k 20000\r\n").put(new byte[20_000]).put("\r\nmn\r\n");

        assertThat(wire.readLine(deadline)).isEqualTo("HD");
        assertThat(wire.readLine(deadline)).isEqualTo("MN");
        wire.out.put("quit\r\n");
        assertThatExceptionOfType(EOFException.class).isThrownBy(() -> wire.readLine(deadline));
    }

    @Test
    void aNearCacheIsKeptAndRecalledThroughTlsAndTheLogin() throws IOException {
        Link link = own(new Link(start(Kind.FLAGSTONE, withUsers + " " + own.serverOptions())));
        Fleet.Builder fleet = fleet(link.address()).tls(anonymous).login(login("open-sésame"));
        Store near = own(own(fleet.connect()).open("c", null, 1 << 20));
        Store other = open(fleet);
        String value = "plain".repeat(1000);
        other.put(key("k"), item(value));
        AtomicInteger received = new AtomicInteger();
        link.onReply = reply -> {
            received.addAndGet(reply.length());
            return reply;
        };
        await(() -> {
            int before = received.get();
            assertThat(get(near, "k")).isEqualTo(value);
            return received.get() - before < value.length();
        });

        other.put(key("k"), item("new"));

        assertThat(get(near, "k")).isEqualTo("new");
        assertThat(link.requests).doesNotContain("plain").doesNotContain("shop open");
    }

    @ParameterizedTest
    @EnumSource
    void aWrongOrMissingLoginIsNamed(Kind kind) throws IOException {
        String address = start(kind, withUsers).address();
        isRefused(fleet(address).login(login("open-sesame")), "refused the login of shop: wrong user or password");
        isRefused(fleet(address), "a login");
    }

    @ParameterizedTest
    @EnumSource
    void aServerThatWantsNoLoginIsNotSentThePassword(Kind kind) throws IOException {
        Link link = own(new Link(start(kind, "")));
        Store store = open(fleet(link.address()).login(login("open-sesame")));
        store.put(key("k"), item("v"));
        assertThat(link.requests).contains("c:k").doesNotContain("sesame");
    }

    @ParameterizedTest
    @EnumSource
    void aServersCertificateThatWillNotDoIsNamed(Kind kind) {
        String address = start(kind, own.serverOptions()).address();
        isRefused(fleet(address).tls(new Tls(another.certificate, null, null)), "is not trusted", "CN=authority");
        isRefused(fleet(address).tls(new Tls(null, null, null)), "is not trusted", "the JVM's trust store");
        isRefused(fleet(kind, member.serverOptions()).tls(anonymous), "is for member, not for 127.0.0.1");
        Issued expired = authority.issueExpired(Authority.LOOPBACK);
        address = start(kind, expired.serverOptions()).address();
        isRefused(fleet(address).tls(anonymous), "expired at 2021-01-01");
        isRefused(fleet(address).tls(new Tls(expired.certificate(), null, null)), "expired at 2021-01-01");
    }

    @Test
    void aCertificateMustNameTheHostAsItIsListed() throws IOException {
        Server server = Server.parse(
                start(Kind.FLAGSTONE, authority.issue("DNS:cache-1,DNS:cache_1").serverOptions())
                        .address());

        assertThat(enter(server, "cache-1")).isEqualTo("MN");
        assertThatIOException()
                .isThrownBy(() -> enter(server, "cache-2"))
                .withMessageEndingWith("is for cache-1, cache_1, not for cache-2");
        assertThatIOException()
                .isThrownBy(() -> enter(server, "cache_1"))
                .withMessageContaining("Illegal given domain name");
    }

    /** Takes the server for one with another name, which is not looked up. */
    private String enter(Server server, String name) throws IOException {
        Wire wire = own(new Wire());
        long deadline = System.nanoTime() + LONG.toNanos();
        wire.connect(server, deadline);
        new Dialer(anonymous, null).enter(wire, Server.parse(name), deadline);
        wire.out.put("mn\r\n");
        return wire.readLine(deadline);
    }

    @ParameterizedTest
    @EnumSource
    void aClientCertificateThatIsMissingOrUntrustedIsNamed(Kind kind) {
        String address = start(kind, withCertificates).address();
        isRefused(fleet(address).tls(anonymous), "requires a client certificate");
        isRefused(fleet(address).tls(showing(another.issue("DNS:stranger"))), "refused this JVM's client certificate");
    }

    @ParameterizedTest
    @EnumSource
    void plainTextToATlsPortAndTlsToAPlainPortAreNamed(Kind kind) {
        isRefused(fleet(kind, own.serverOptions()), kind == Kind.FLAGSTONE ? "speaks only TLS" : "if it wants TLS");
        isRefused(fleet(kind, "").tls(anonymous), "It speaks plain text, and this JVM spoke TLS");
    }

    @Test
    void filesThatWereReplacedServeTheNextConnection() throws IOException {
        Issued stranger = another.issue("DNS:stranger");
        Path password = write("old");
        Store store = open(fleet(Kind.FLAGSTONE, withUsers + " " + withCertificates)
                .tls(showing(stranger))
                .login(Login.withPasswordFile("shop", password)));
        assertThatExceptionOfType(ServerException.class).isThrownBy(() -> get(store, "k"));

        Files.copy(member.certificate(), stranger.certificate(), REPLACE_EXISTING);
        Files.copy(member.key(), stranger.key(), REPLACE_EXISTING);
        Files.writeString(password, "open-sésame");

        eventually(() -> assertThat(get(store, "k")).isNull());
    }

    @Test
    void aRecordThatWasDamagedOnItsWayEndsTheConnectionAndTheReadIsRepeated() {
        Link link = own(new Link(start(Kind.FLAGSTONE, own.serverOptions())));
        Store store = open(fleet(link.address()).tls(anonymous));
        String value = "v".repeat(5000);
        store.put(key("k"), item(value));
        link.onReply = reply -> {
            if (reply.length() < value.length()) {
                return reply;
            }
            link.heal();
            return reply.substring(0, 99) + (char) (reply.charAt(99) ^ 1) + reply.substring(100);
        };

        assertThat(get(store, "k")).isEqualTo(value);
        assertThat(link.accepted).hasValue(2);
    }

    @ParameterizedTest
    @EnumSource
    void aWriteThatTimedOutIsWaitedOutThroughTls(Kind kind) {
        Link link = own(new Link(start(kind, own.serverOptions())));
        Store store = open(fleet(link.address()).tls(anonymous).timeout(SHORT).lease(LONG.multipliedBy(10)));
        eventually(() -> store.put(key("k"), item("first")));
        CompletableFuture<Object> resumed = new CompletableFuture<>();
        own(() -> resumed.complete(null));
        link.onRequest = request -> {
            if (request.length() > 5000) {
                resumed.join();
            }
            return request;
        };
        assertThatExceptionOfType(ServerException.class).isThrownBy(() -> store.put(key("k"), item("x".repeat(5000))));
        int connections = link.accepted.get();

        eventually(() -> {
            if (link.accepted.get() > connections + 1) {
                resumed.complete(null);
            }
            store.put(key("k"), item("newer"));
        });

        assertThat(resumed).isDone();
    }

    @Test
    void aPasswordFileIsReadHoweverItWasSaved() throws IOException {
        for (String text : List.of("a é", "a é\n", "\uFEFFa é\r\n", "\na é\n\n")) {
            assertThat(login(text).readPassword()).isEqualTo("a é");
        }
        assertThat(Login.withPasswordVariable("shop", "PATH").readPassword()).isEqualTo(System.getenv("PATH"));
    }

    @Test
    void aPasswordInDoubtIsRefusedAndNotQuoted() throws IOException {
        List<Login> logins = List.of(
                login("\n"),
                login("shop\nsesame\n"),
                login("sesame \n"),
                Login.withPasswordFile("shop", Path.of("sesame")),
                Login.withPasswordVariable("shop", "sesame"));
        List<String> causes =
                List.of("has 0 lines", "has 2 lines", "ends with a space", "does not exist", "is not set");
        for (int i = 0; i < logins.size(); i++) {
            assertThat(logins.get(i)).hasToString("Login of shop");
            assertThatIllegalArgumentException()
                    .isThrownBy(logins.get(i)::readPassword)
                    .withMessageContaining(causes.get(i))
                    .withMessageNotContaining("sesame")
                    .withNoCause();
        }
    }
}
