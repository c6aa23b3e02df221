package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients that are slow, large or too many, on each transport. All share one thread with the client that looks on. */
@ParameterizedClass
@EnumSource(Transport.class)
class ConnectionTest {
    /** More than the kernel buffers for one connection in one direction. */
    private static final long SOCKET_BUFFERS = 48 << 20;

    @RegisterExtension
    final Servers servers = new Servers();

    @Parameter
    Transport transport;

    private FlagstoneServer start(String options) {
        assumeTrue(transport.obstacle() == null, transport + " does not load here");
        return servers.start("-t 1 -o transport=" + transport + " " + options);
    }

    @Test
    void requestsSentBeforeAHalfCloseAreAllAnswered() throws IOException {
        FlagstoneServer server = start("");
        String value = "v".repeat(100_000);
        for (int round = 0; round < 10; round++) {
            Client client = servers.connect(server);
            client.send("ms k 100000 q\r\n" + value + "\r\n" + "mg k v\r\n".repeat(200) + "get unfinished");
            client.socket.shutdownOutput();
            assertThat(client.readToEnd().equals(("VA 100000\r\n" + value + "\r\n").repeat(200)))
                    .isTrue();
        }
    }

    @Test
    void valuesOfAnySizeSurviveALongPipeline() throws Exception {
        Client client = servers.connect(start(""));
        Random random = new Random(1);
        List<String> values = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            byte[] bytes = new byte[random.nextInt(1 << random.nextInt(20))];
            random.nextBytes(bytes);
            values.add(new String(bytes, ISO_8859_1));
        }
        FutureTask<Boolean> sender = new FutureTask<>(() -> {
            for (String value : values) {
                client.send("set k 0 0 " + value.length() + " noreply\r\n" + value + "\r\nget k k\r\n");
            }
            return true;
        });
        new Thread(sender).start();
        for (String value : values) {
            String expected = ("VALUE k 0 " + value.length() + "\r\n" + value + "\r\n").repeat(2) + "END\r\n";
            assertThat(client.read(expected.length()).equals(expected)).isTrue();
        }
        sender.get();
    }

    @Test
    void aClientThatDoesNotReadIsNeitherServedNorReadUntilItDoes() throws Exception {
        FlagstoneServer server = start("");
        Client observer = servers.connect(server);
        observer.ask("ms k 500000|" + "v".repeat(500_000));
        SocketChannel deaf =
                servers.own(SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port())));
        deaf.configureBlocking(false);
        ByteBuffer requests = ByteBuffer.wrap(
                ("get" + " k".repeat(10_000) + "\r\n").repeat(10).getBytes(ISO_8859_1));
        long sent = 0;
        for (int refused = 0; refused < 200 && sent < SOCKET_BUFFERS; ) {
            int written = deaf.write(requests.hasRemaining() ? requests : requests.rewind());
            sent += written;
            refused = written == 0 ? refused + 1 : 0;
            observer.expect("mg absent", "EN");
        }
        assertThat(sent).isLessThan(SOCKET_BUFFERS);
        assertThat(observer.stat("bytes_read")).isLessThan(500_000 + (8 << 20));
        assertThat(observer.stat("bytes_written")).isLessThan(SOCKET_BUFFERS);

        deaf.configureBlocking(true);
        Channels.newInputStream(deaf).skipNBytes(2 * SOCKET_BUFFERS);
        deaf.close();
        Servers.await("the connection's end", () -> observer.stat("curr_connections") == 1);
    }

    @Test
    void anEndlessLineIsCutOff() throws IOException {
        FlagstoneServer server = start("");
        Client endless = servers.connect(server);
        endless.send("set " + "k".repeat(TextCodec.MAX_LINE));
        assertThat(endless.isClosedByServer()).isTrue();

        Client endlessGet = servers.connect(server);
        byte[] keys = " key".repeat(1 << 14).getBytes(ISO_8859_1);
        endlessGet.send("get");
        assertThatIOException().isThrownBy(() -> {
            for (long sent = 0; sent < TextCodec.MAX_RETRIEVAL_LINE + SOCKET_BUFFERS; sent += keys.length) {
                endlessGet.send(keys);
            }
        });
        servers.connect(server).expect("get key", "END");
    }

    @Test
    void aConnectionTooManyIsToldSoAndItsSeatComesFreeAgain() throws Exception {
        FlagstoneServer server = start("-c 2");
        Client first = servers.connect(server);
        Client second = servers.connect(server);
        first.ask("version");
        second.ask("version");
        assertThat(servers.connect(server).readToEnd()).isEqualTo("ERROR Too many open connections\r\n");
        assertThat(first.stat("rejected_connections")).isOne();
        second.close();
        Servers.await("a free seat", () -> first.stat("curr_connections") == 1);
        servers.connect(server).expect("get k", "END");
    }

    @Test
    void aUnixSocketIsPrivateAndGoesWithTheServer(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("socket");
        FlagstoneServer server = start("-s " + file);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(file))) {
            channel.write(ByteBuffer.wrap("get k\r\nstats conns\r\n".getBytes(ISO_8859_1)));
            channel.shutdownOutput();
            assertThat(new String(Channels.newInputStream(channel).readAllBytes(), ISO_8859_1))
                    .startsWith("END\r\nSTAT 0:addr unix:" + file + "\r\n")
                    .endsWith("END\r\n");
        }
        server.close();
        assertThat(file).doesNotExist();
    }

    @Test
    void closingTheServerClosesEveryConnectionEvenOneWithRepliesWaiting() throws Exception {
        FlagstoneServer server = start("");
        Client idle = servers.connect(server);
        idle.ask("ms k 500000|" + "v".repeat(500_000));
        servers.connect(server).send("mg k v\r\n".repeat(1000));
        Servers.await("a stalled connection", () -> idle.stats("conns").containsValue("conn_mwrite"));
        CompletableFuture.runAsync(server::close).get();
        assertThat(idle.isClosedByServer()).isTrue();
    }
}
