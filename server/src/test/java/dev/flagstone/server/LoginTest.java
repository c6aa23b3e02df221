package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.spotify.folsom.MemcacheClient;
import com.spotify.folsom.MemcacheClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.MemcachedClient;
import net.spy.memcached.auth.AuthDescriptor;
import net.spy.memcached.auth.PlainCallbackHandler;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginTest {
    static final String LOGIN = login("shop open sesame");

    private static final int LIST_MECHANISMS = 0x20;
    private static final int AUTHENTICATE = 0x21;
    private static final int AUTH_ERROR = 0x20;

    @RegisterExtension
    final Servers servers = new Servers();

    private Path users;

    @BeforeEach
    void writeUsers(@TempDir Path folder) throws IOException {
        users = Files.writeString(folder.resolve("users"), "shop:open sesame\nshop:next:one\nother:word\n");
    }

    private static String login(String token) {
        return "set auth 0 0 " + token.length() + "|" + token;
    }

    private static String crlf(String lines) {
        return (lines + "|").replace("|", "\r\n");
    }

    private Worker worker() {
        Worker worker = Wire.newWorker("-Y " + users);
        servers.own(worker.node.cache);
        return worker;
    }

    @Test
    void aLoginLetsTheRequestsBehindItInAndStoresNothing() throws IOException {
        Client client = servers.startAndConnect("-Y " + users);
        client.expect(LOGIN + "|get auth|set k 0 0 1|v|mg k v", "STORED|END|STORED|VA 1|v");
        assertThat(client.stats("settings"))
                .containsEntry("auth_enabled_ascii", "yes")
                .containsEntry("auth_enabled_sasl", "yes");
    }

    @Test
    void aLoginMayArriveAByteAtATime() {
        Worker worker = worker();
        String binary =
                Packet.of(AUTHENTICATE, "PLAIN").withValue("\0other\0word").encode();
        for (String request : List.of(crlf(login("shop next:one")), binary)) {
            Wire wire = servers.own(new Wire(worker));
            StringBuilder replies = new StringBuilder();
            request.chars().forEach(octet -> replies.append(wire.feed("" + (char) octet)));
            assertThat(replies).endsWith(request.equals(binary) ? "Authenticated" : "STORED\r\n");
        }
    }

    @Test
    void noTextCommandIsServedBeforeLogin() {
        Worker worker = worker();
        String commands =
                "get k,gets k,gat 1 k,mg k v,ms k 1,md k,ma k,mn,me k,add k 0 0 1,delete k,incr k 1,touch k 1,"
                        + "stats,version,flush_all,shutdown,verbosity 2,lru_crawler metadump all,cache_memlimit 9,"
                        + "refresh_certs,flagstone,flagstone watch=1,flagstone session,set k,";
        for (String command : commands.split(",", -1)) {
            assertThat(servers.own(new Wire(worker)).feed(command + "\r\n"))
                    .as(command)
                    .isEqualTo("CLIENT_ERROR unauthenticated\r\n");
        }
    }

    @Test
    void noBinaryCommandIsServedBeforeLogin() {
        Worker worker = worker();
        for (int opcode = 0; opcode < 256; opcode++) {
            if (opcode != LIST_MECHANISMS && opcode != AUTHENTICATE) {
                try (Wire wire = new Wire(worker)) {
                    assertThat(wire.feed(Packet.of(opcode, "").encode()))
                            .endsWith("Auth failure: log in first, with SASL PLAIN");
                    assertThat(wire.isOpen()).isFalse();
                }
            }
        }
    }

    @Test
    void wrongLoginsAreAnsweredAsMemcachedAnswersThem() throws Exception {
        String memcached = Program.find("memcached");
        int port = Program.freePort();
        String options = " -l 127.0.0.1 -U 0 -u " + System.getProperty("user.name") + " -p " + port + " -Y " + users;
        servers.own(new Program((memcached + options).split(" ", -1))).awaitPort(port);
        Client theirs = servers.own(new Client(port));
        Client ours = servers.startAndConnect("-Y " + users);
        for (String request : List.of(
                "get some_key",
                login("shop word"),
                login("nobody word"),
                login("other wor"),
                login("other words"),
                login("otherword"),
                login("other word"))) {
            theirs.send(crlf(request));
            ours.send(crlf(request));
            assertThat(ours.line()).as(request).isEqualTo(theirs.line());
        }
        assertThat(ours.stats("")).containsEntry("auth_cmds", "5").containsEntry("auth_errors", "4");
    }

    @Test
    void saslRefusesWhatIsNotAPlainLoginWithTheRightPassword() throws IOException {
        Client client = servers.startAndConnect("-S -Y " + users);
        client.send(Packet.of(LIST_MECHANISMS, "").encode());
        assertThat(client.receive().value()).isEqualTo("PLAIN");
        client.send(Packet.of(AUTHENTICATE, "CRAM-MD5").encode());
        assertThat(client.receive().value()).contains("the only mechanism is PLAIN");
        for (String wrong : List.of("\0shop\0word", "", "\0", "other\0word")) {
            client.send(Packet.of(AUTHENTICATE, "PLAIN").withValue(wrong).encode());
            assertThat(client.receive())
                    .extracting(Packet::status, Packet::value)
                    .containsExactly(AUTH_ERROR, "Auth failure: wrong user or password");
        }
        Packet right = Packet.of(AUTHENTICATE, "PLAIN").withValue("other\0other\0word");
        assertThat(client.ask(right.withOpaque(7)))
                .isEqualTo(new Packet(AUTHENTICATE, 0, 7, 0, "", "", "Authenticated"));
    }

    @Test
    void folsomAndSpymemcachedLogIn() throws Exception {
        int port = servers.start("-Y " + users).port();
        MemcachedClient spy = new MemcachedClient(
                new ConnectionFactoryBuilder()
                        .setProtocol(ConnectionFactoryBuilder.Protocol.BINARY)
                        .setAuthDescriptor(new AuthDescriptor(
                                new String[] {"PLAIN"}, new PlainCallbackHandler("shop", "open sesame")))
                        .setAuthWaitTime(30_000)
                        .setOpTimeout(30_000)
                        .build(),
                List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
        servers.own(spy::shutdown);
        assertThat(spy.set("k", 0, "v").get()).isTrue();
        MemcacheClientBuilder<String> builder = MemcacheClientBuilder.newStringClient()
                .withAddress("127.0.0.1", port)
                .withConnectionTimeoutMillis(30_000)
                .withUsernamePassword("other", "word");
        for (MemcacheClient<String> folsom : List.of(builder.connectAscii(), builder.connectBinary())) {
            servers.own(folsom::shutdown);
            folsom.awaitConnected(30, TimeUnit.SECONDS);
            assertThat(folsom.get("k").toCompletableFuture().get()).isEqualTo("v");
        }
    }

    @Test
    void aStrangerIsClosedBeforeItHoldsMuchMemory() {
        Worker worker = worker();
        for (String request : List.of(
                "get " + "k ".repeat(1100),
                "set k 0 0 5000\r\n",
                Packet.of(AUTHENTICATE, "PLAIN").header(5000),
                "stats\r\n".repeat(1000),
                crlf(login("shop guess")).repeat(8) + crlf(LOGIN))) {
            Wire wire = servers.own(new Wire(worker));
            assertThat(wire.feed(request)).hasSizeLessThan(400).doesNotContain("STORED");
            assertThat(wire.isOpen()).isFalse();
        }
    }

    @Test
    void aStrangerIsClosedAfterTenSecondsAndAUserIsNot() {
        Worker worker = worker();
        Wire silent = servers.own(new Wire(worker));
        Wire slow = servers.own(new Wire(worker));
        Wire user = servers.own(new Wire(worker));
        List<Wire> all = List.of(silent, slow, user);
        all.forEach(wire -> wire.passSeconds(9));
        slow.feed("set auth 0 0 16\r\nshop");
        user.feed(crlf(LOGIN));
        assertThat(all).allMatch(Wire::isOpen);
        all.forEach(wire -> wire.passSeconds(1));
        assertThat(all).filteredOn(Wire::isOpen).containsExactly(user);
    }

    @Test
    void onlyAUserMayLeaveRepliesUnread() {
        Worker worker = worker();
        List<Wire> both = List.of(servers.own(new Wire(worker)), servers.own(new Wire(worker)));
        both.get(1).feed(crlf(LOGIN));
        both.forEach(Wire::congest);
        assertThat(both).map(Wire::isOpen).containsExactly(false, true);
    }

    @Test
    void theFileIsReadHoweverItWasSaved() throws IOException {
        Users read = new Users(Files.writeString(users, "\uFEFFa:é\r\n\r\n#gone:old\r\nb:2"));
        assertThat(read.accepts(Ascii.bytes("a"), "é".getBytes(UTF_8))).isTrue();
        assertThat(read.accepts(Ascii.bytes("b"), Ascii.bytes("2"))).isTrue();
        assertThat(read.accepts(Ascii.bytes("#gone"), Ascii.bytes("old"))).isFalse();
        assertThat(read.accepts(Ascii.bytes("b2"), Ascii.bytes(""))).isFalse();
        for (byte[] other : List.of("a:é".getBytes(ISO_8859_1), "a:b".getBytes(UTF_16LE))) {
            Files.write(users, other);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> new Users(users))
                    .withMessageContaining("not UTF-8");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            'a:b;shop sesame' | line 2 of
            'shop: sesame'    | begins or ends with a space
            'shop:sesame '    | begins or ends with a space
            'shop :sesame'    | holds a space
            ':sesame'         | is empty
            'shop:'           | is empty
            ''                | has no line of USER:PASSWORD
            """)
    void aFileInDoubtStopsTheStartAndIsNotQuoted(String lines, String cause) throws IOException {
        Files.writeString(users, lines.replace(';', '\n'));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse("-Y", users.toString()))
                .withMessageContaining(cause)
                .withMessageNotContaining("sesame");
    }

    @Test
    void onlyAnExplicitAddressLeadsBeyondLoopbackAndTheStartSaysWhoIsLetIn() {
        assertThat(servers.start("").toString()).endsWith("; no TLS, open to this machine only)");
        assertThat(servers.start("-Y " + users).toString())
                .contains(" on 127.0.0.1:")
                .endsWith("; no TLS, login required)");
        // These are only parsed.
        assertThat(describe("-l", "127.0.0.1,0.0.0.0")).isEqualTo("no TLS, open to the network by -l");
        assertThat(describe("-l", "0.0.0.0", "-Y", users.toString())).isEqualTo("no TLS, login required");
    }

    private static String describe(String... arguments) {
        Options options = Options.parse(arguments);
        return options.security.describe(List.copyOf(Addresses.resolve(options)));
    }
}
