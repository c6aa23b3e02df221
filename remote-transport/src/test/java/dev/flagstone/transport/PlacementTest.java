package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlacementTest extends Rig {
    private String start() {
        return own(Backend.flagstone()).address();
    }

    private static Ring ring(String... servers) {
        return new Ring(Stream.of(servers).map(Server::parse).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"1 1 1", "1 2 7", "3 3 3 3 3 3 3"})
    void keysLieWhereTwemproxyPutsThem(String weights, @TempDir Path directory) throws IOException {
        String nutcracker = Backend.find("nutcracker");
        List<String> servers =
                Stream.of(weights.split(" ")).map(w -> start() + ":" + w).toList();
        int port = Backend.freePort();
        Path pool = Files.writeString(
                directory.resolve("pool.yml"),
                """
                pool:
                  listen: 127.0.0.1:%d
                  hash: md5
                  hash_tag: "{}"
                  distribution: ketama
                  servers:
                """.formatted(port)
                        + servers.stream()
                                .map(server -> "    - " + server + "\n")
                                .collect(joining()));
        own(Backend.program(
                port, List.of(nutcracker, "-c", pool.toString(), "-a", "127.0.0.1", "-s", "" + Backend.freePort())));
        List<String> keys = IntStream.range(0, 600)
                .boxed()
                .flatMap(i -> Stream.of("k" + i, "a{" + i + "}b{c}", "{}" + i, "}{" + i, "é{{" + i + "}"))
                .toList();
        try (Socket proxy = new Socket(Backend.LOOPBACK, port)) {
            for (String key : keys) {
                proxy.getOutputStream().write(("set c:" + key + " 0 0 1\r\nv\r\n").getBytes(UTF_8));
            }
            assertThat(proxy.getInputStream().readNBytes(8 * keys.size()))
                    .asString(UTF_8)
                    .isEqualTo("STORED\r\n".repeat(keys.size()));
        }

        Store store = own(Fleet.of(servers).timeout(LONG).connect()).open("any", "");

        assertThat(keys).allMatch(key -> "v".equals(get(store, "c:" + key)));
    }

    @Test
    void aFourthServerTakesAboutAQuarterOfTheKeysAndNoOtherKeyMoves() {
        Ring three = ring("a", "b", "c");
        Ring four = ring("a", "b", "c", "d");
        List<byte[]> moved = IntStream.range(0, 20_000)
                .mapToObj(i -> ("key" + i).getBytes(UTF_8))
                .filter(key -> three.locate(key) != four.locate(key))
                .toList();
        assertThat(moved).hasSizeBetween(4_000, 6_000).allMatch(key -> four.locate(key) == 3);
    }

    @Test
    void aTagKeepsStringKeysOfEveryFormTogetherAndMeansNothingInOtherKeys() {
        Ring ring = ring("a", "b", "c");
        KeyLayout layout = new KeyLayout("{space}", "{cache}", null, "f");
        assertThat(IntStream.range(0, 300)
                        .mapToObj(i -> key("x".repeat(i) + (i % 2 == 0 ? " " : "") + "{user7}"))
                        .map(key -> ring.locate(layout.name(key))))
                .containsOnly(ring.locate("user7".getBytes(UTF_8)));
        assertThat(IntStream.range(0, 100)
                        .mapToObj(i -> Key.of(new byte[] {Fleet.NOT_TEXT, '{', 'a', '}', (byte) i}))
                        .map(key -> ring.locate(layout.name(key))))
                .contains(0, 1, 2);
    }

    @Test
    void aServerIsAHostWithPerhapsAPortAndAWeight() {
        assertThat(Server.parse(" cache-1 ")).isEqualTo(new Server("cache-1", 11211, 1));
        assertThat(Server.parse("[::1]:7:3")).isEqualTo(new Server("::1", 7, 3));
        assertThat(Server.parse("a:11211").ringName()).isEqualTo("a");
        for (String bad : List.of("", "a:", "a:0", "a:65536", "a:1:0", "::1", "a b", "memcached://a")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Fleet.of(List.of(bad)))
                    .withMessageStartingWith("\"" + bad + "\" is not a server");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Fleet.of(List.of("a", "a:11211")))
                .withMessageContaining("twice");
    }

    @Test
    void aJvmWithAnotherListUsesNoServerAndDisturbsNobody() {
        String a = start();
        String b = start();
        String c = start();
        Store store = open(fleet(a, b));
        IntStream.range(0, 50).forEach(i -> store.put(key(i), item("v")));

        Store rival = open(fleet(a, b, c));
        Store fellow = open(fleet(b, a));
        Store stranger = open(fleet(a, b, c).namespace("other"));

        for (int i = 0; i < 50; i++) {
            Key key = key(i);
            assertThatExceptionOfType(ServerException.class)
                    .isThrownBy(() -> rival.put(key, item("rival")))
                    .withMessageContaining("another server list");
            stranger.put(key, item("stranger"));
            assertThat(get(fellow, i)).isEqualTo("v");
        }
    }

    @Test
    void aNewListTakesOverWithEmptyCachesAndSoDoesTheOldOneAfterIt() {
        String a = start();
        String b = start();
        String c = start();
        List<String> found = new ArrayList<>();
        for (List<String> list : List.of(List.of(a, b, c), List.of(a, b), List.of(a, b, c))) {
            try (Fleet fleet = Fleet.of(list).timeout(LONG).lease(SHORT).connect()) {
                for (Store store : List.of(fleet.open("c", null), fleet.open("bare", ""))) {
                    IntStream.range(0, 50).forEach(i -> eventually(() -> found.add(get(store, i))));
                    await(() -> IntStream.range(0, 50).allMatch(i -> {
                        eventually(() -> store.put(key(i), item("of " + list.size())));
                        return get(store, i) != null;
                    }));
                }
            }
        }
        assertThat(found).hasSize(300).containsOnlyNulls();
    }

    @Test
    void theSameListFindsItsEntriesAgain() {
        String[] list = {start(), start()};
        try (Fleet fleet = fleet(list).connect()) {
            IntStream.range(0, 20).forEach(i -> fleet.open("c", null).put(key(i), item("v")));
        }
        Store store = open(fleet(list));
        assertThat(IntStream.range(0, 20)).allMatch(i -> "v".equals(get(store, i)));
    }
}
