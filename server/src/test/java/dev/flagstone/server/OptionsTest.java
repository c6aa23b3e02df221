package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @Test
    void aServerListensOnLoopbackUntilItIsClosed() throws IOException {
        int port;
        try (FlagstoneServer server = FlagstoneServer.start("-p", "0")) {
            port = server.port();
            assertThat(server.addresses())
                    .containsExactly(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            servers.connect(server).expect("version", "VERSION 1.6.45");
        }
        assertThatThrownBy(() -> new Client(port)).isInstanceOf(ConnectException.class);
    }

    @Test
    void aServerCanTakeThePortOfOneThatJustStopped() throws IOException {
        FlagstoneServer first = servers.start("");
        servers.connect(first).expect("ms k 1|x", "HD");
        first.close();
        servers.startAndConnect("-p " + first.port()).expect("mg k", "EN");
    }

    @Test
    void aPortThatIsTakenIsNamed() {
        int port = servers.start("").port();
        assertThatThrownBy(() -> servers.start("-p " + port))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContainingAll("127.0.0.1:" + port, "in use");
    }

    @Test
    void eachAddressMayHaveItsOwnPort() throws IOException {
        int other = Program.freePort();
        FlagstoneServer server = servers.start("-l 127.0.0.1,127.0.0.1:" + other);
        servers.clock.advanceSeconds(1);
        servers.connect(server).expect("ms k 1|x", "HD");
        servers.own(new Client(other)).expect("mg k", "HD");
    }

    @Test
    void aFileInThePlaceOfTheSocketIsLeftAlone(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("notes"), "precious");
        assertThatThrownBy(() -> servers.start("-s " + file)).hasMessageContaining("not a socket");
        assertThat(file).hasContent("precious");
    }

    @Test
    void aSocketIsTakenOverOnlyIfNobodyListensOnIt(@TempDir Path directory) throws IOException {
        UnixDomainSocketAddress socket = UnixDomainSocketAddress.of(directory.resolve("socket"));
        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(socket).close();
        assertThat(socket.getPath()).exists();
        servers.start("-s " + socket);
        assertThatThrownBy(() -> servers.start("-s " + socket)).hasMessageContaining("in use");
        assertThat(servers.own(SocketChannel.open(socket)).isConnected()).isTrue();
    }

    @Test
    void aPipeInThePlaceOfTheSocketIsLeftAlone(@TempDir Path directory) throws Exception {
        Path pipe = directory.resolve("pipe");
        servers.own(new Program(Program.find("mkfifo"), pipe.toString())).result();
        assertThatThrownBy(() -> servers.start("-s " + pipe)).hasMessageContaining("not a socket");
        assertThat(pipe).exists();
    }

    @Test
    void aWildcardAdmitsOnlyItsOwnFamily() {
        List<SocketAddress> ipv4 = List.copyOf(Addresses.resolve(Options.parse("-l", "0.0.0.0")));
        assertThat(Addresses.covers(ipv4, resolve("127.0.0.1"))).isTrue();
        assertThat(Addresses.covers(ipv4, resolve("[::1]:11211"))).isFalse();
        Set<InetSocketAddress> both = Addresses.resolve(Options.parse("-l", "0.0.0.0,::"));
        assertThat(Addresses.covers(List.copyOf(both), resolve("::1"))).isTrue();
        assertThat(both)
                .filteredOn(address -> Addresses.sharesSocket(address, both))
                .containsExactly(resolve("0.0.0.0"));
    }

    private static InetSocketAddress resolve(String name) {
        return Addresses.resolve(Options.parse("-l", name)).iterator().next();
    }

    @Test
    void optionsAreReadAsGetoptReadsThem() {
        Options options = Options.parse("-vvMC", "-m128", "--max-item-size=2M", "--threads", "3", "-t", "2", "-U", "0");
        assertThat(options.verbose).hasSize(2);
        assertThat(options.evictionsDisabled && options.casDisabled).isTrue();
        assertThat(options.megabytes).isEqualTo(128);
        assertThat(options.maxItemSize).isEqualTo(2 << 20);
        assertThat(options.threads).isEqualTo(2);
        assertThat(options.notices).noneMatch(notice -> notice.startsWith("Ignoring"));
    }

    @Test
    void tuningOptionsDrawOneLineOfNotice() {
        assertThat(Options.parse("-L", "-o", "no_modern,slab_chunk_max=16384", "-o", "hashpower=20").notices)
                .contains("Ignoring options with no meaning here: -L, -o no_modern, -o slab_chunk_max, -o hashpower");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -I 1023                | from 1k to 1024m
            -I 2g                  | from 1k to 1024m
            -I 33m                 | half of -m
            -m 4096 -I 1g -t 1000  | -Xmx
            -m 0                   | -m must be from 1
            -m lots                | 'lots'
            -p 65536               | -p must be from 0 to 65535
            -l 127.0.0.1:65536     | -l takes HOST or HOST:PORT
            -t 0                   | -t must be from 1
            -f 1                   | -f must be more than 1
            -B udp                 | 'udp'
            -U 11211               | does not speak UDP
            -d                     | -d is not supported
            -S                     | -S needs -Y FILE
            -Y passwords           | -Y passwords does not exist
            -Z                     | -Z needs -o ssl_chain_cert=FILE
            -k                     | swapped
            -o ext_path=/x:1G      | -o ext_path is not supported
            -o drop_privileges     | -o drop_privileges is not supported
            -o eviction=random     | lru or adaptive
            -o idle_timeout        | takes seconds
            -o idle_timeuot=5      | Unknown option: '-o idle_timeuot'
            --nonsense             | Unknown option: '--nonsense'
            """)
    void aBadOptionStopsTheStartAndIsNamed(String options, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> servers.start(options))
                .withMessageContaining(message);
    }

    @Test
    void aUserIsRefusedOnlyWhereRootWouldHaveBeenDropped() {
        if (System.getProperty("user.name").equals("root")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Options.parse("-u", "nobody"))
                    .withMessageContaining("cannot drop root");
        } else {
            assertThat(Options.parse("-u", "nobody").notices).contains("Ignoring options with no meaning here: -u");
        }
        assertThat(Options.parse("-u", "root").notices).contains("Ignoring options with no meaning here: -u");
    }

    @Test
    void withoutCasEveryCasIsZeroAndNoneMatches() throws IOException {
        servers.startAndConnect("-C")
                .expect("ms k 1 c|x|gets k|cas k 0 0 1 0|y|cas k 0 0 1 1|y", "HD c0|VALUE k 0 1 0|x|END|EXISTS|EXISTS");
    }

    @Test
    void flushesAndDumpsCanBeForbidden() throws IOException {
        FlagstoneServer server = servers.start("-F -X");
        Client client = servers.connect(server);
        client.expect("ms k 1|x|flush_all", "HD|CLIENT_ERROR flush_all not allowed");
        assertThat(servers.connect(server).ask(Packet.of(Packet.FLUSH, "")).status())
                .isEqualTo(0x20);
        client.expect("mg k|lru_crawler metadump all", "HD|ERROR metadump not allowed");
        client.expect("lru_crawler mgdump all", "ERROR key dump not allowed");
        client.expect("stats cachedump 1 0", "CLIENT_ERROR stats cachedump not allowed");
    }

    @Test
    void aServerMayBeBoundToOneProtocol() throws IOException {
        Client toBinary = servers.startAndConnect("-B binary");
        toBinary.send("version\r\n");
        assertThat(toBinary.isClosedByServer()).isTrue();
        Client toText = servers.startAndConnect("-B ascii");
        toText.expect(Packet.of(Packet.GET, "k").encode(), "ERROR");
    }

    @Test
    void aClientCanStopTheServerOnlyIfThatIsEnabled() throws IOException {
        servers.startAndConnect("").expect("shutdown", "SERVER_ERROR: shutdown not enabled");
        FlagstoneServer server = servers.start("-A");
        Client client = servers.connect(server);
        client.send("shutdown\r\n");
        server.awaitStop();
        assertThat(client.isClosedByServer()).isTrue();
    }

    @Test
    void onlyIdleConnectionsAreClosed() throws IOException {
        FlagstoneServer server = servers.start("-o idle_timeout=10");
        Client idle = servers.connect(server);
        Client busy = servers.connect(server);
        idle.ask("version");
        servers.clock.advanceSeconds(10);
        busy.ask("version");
        servers.clock.advanceSeconds(1);
        assertThat(idle.isClosedByServer()).isTrue();
        assertThat(busy.stat("idle_kicks")).isOne();
    }
}
