package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs in other languages, as Debian packages them. */
class OtherClientsTest {
    /** Debian's modules belong to Debian's interpreter, which need not be the first on the path. */
    private static final String PYTHON = "/usr/bin/python3";

    @RegisterExtension
    final Servers servers = new Servers();

    @ParameterizedTest
    @ValueSource(strings = {"-a", "-b"})
    void memccapablePassesAllItsTests(String protocol) throws Exception {
        String memccapable = Program.find("memccapable");
        String port = "" + servers.start("").port();
        String report = servers.own(new Program(memccapable, "-h", "127.0.0.1", "-p", port, "-t", "30", protocol))
                .result();
        assertThat(report.lines().filter(line -> line.endsWith("[pass]"))).hasSize(27);
        assertThat(report).contains("All tests passed");
    }

    @Test
    void memcdumpListsTheKeysOfEveryClass() throws Exception {
        String memcdump = Program.find("memcdump");
        FlagstoneServer server = servers.start("");
        servers.connect(server).ask("ms small 1|x|ms medium 1500|" + "x".repeat(1500));
        servers.connect(server).ask("ms large 500000|" + "x".repeat(500_000));
        String keys = servers.own(new Program(memcdump, "--servers=127.0.0.1:" + server.port()))
                .result();
        assertThat(keys.lines()).containsExactlyInAnyOrder("small", "medium", "large");
    }

    @Test
    void pymemcacheWorks() throws Exception {
        boolean installed = Files.isExecutable(Path.of(PYTHON))
                && servers.own(new Program(PYTHON, "-c", "import pymemcache")).exitCode() == 0;
        Program.require(installed, "pymemcache");
        String script = """
                import sys
                from pymemcache import Client, serde
                c = Client(("127.0.0.1", int(sys.argv[1])), serde=serde.pickle_serde, timeout=30)
                c.set("object", {"a": [1, 2.5]})
                print(c.get("object"), c.add("object", 1, noreply=False), c.touch("object", 9, noreply=False))
                c.set("n", 10)
                print(c.incr("n", 5), c.decr("n", 9), c.get("n"), c.incr("absent", 1))
                value, cas = c.gets("n")
                print(c.cas("n", "b", cas), c.cas("n", "late", cas))
                c.append("n", "c")
                c.prepend("n", "a")
                c.set_many({f"key{i}": i for i in range(1000)})
                print(c.get("n"), sum(c.get_many([f"key{i}" for i in range(2000)]).values()))
                print(c.delete("n", noreply=False), c.stats()[b"curr_items"], c.stats("settings")[b"maxconns"])
                print(c.version(), c.cache_memlimit(32), c.flush_all(noreply=False), c.get("object"))
                """;
        String output = servers.own(
                        new Program(PYTHON, "-c", script, "" + servers.start("").port()))
                .result();
        assertThat(output).isEqualTo("""
                {'a': [1, 2.5]} False True
                15 6 6 None
                True False
                abc 499500
                True 1001 1024
                b'1.6.45' True True None
                """);
    }

    @Test
    void twemproxySpreadsKeysOverTwoServers(@TempDir Path directory) throws Exception {
        String nutcracker = Program.find("nutcracker");
        FlagstoneServer first = servers.start("");
        FlagstoneServer second = servers.start("");
        int port = Program.freePort();
        Path configuration =
                Files.writeString(directory.resolve("pool.yml"), """
                pool:
                  listen: 127.0.0.1:%d
                  hash: md5
                  distribution: ketama
                  servers:
                    - 127.0.0.1:%d:1 first
                    - 127.0.0.1:%d:1 second
                """.formatted(port, first.port(), second.port()));
        String statsPort = "" + Program.freePort();
        servers.own(new Program(nutcracker, "-c", configuration.toString(), "-a", "127.0.0.1", "-s", statsPort))
                .awaitPort(port);

        Client proxy = servers.own(new Client(port));
        String requests =
                each("set key%d 0 0 1\r\n1\r\nincr key%<d 1\r\n") + "get" + each(" key%d") + "\r\ndelete key0\r\n";
        String expected = each("STORED\r\n2\r\n") + each("VALUE key%d 0 1\r\n2\r\n") + "END\r\nDELETED\r\n";
        proxy.send(requests);
        assertThat(proxy.read(expected.length())).isEqualTo(expected);
        long onFirst = servers.connect(first).stat("curr_items");
        assertThat(onFirst).isBetween(300L, 700L);
        assertThat(servers.connect(second).stat("curr_items")).isEqualTo(999 - onFirst);
    }

    private static String each(String format) {
        return IntStream.range(0, 1000).mapToObj(format::formatted).collect(Collectors.joining());
    }
}
