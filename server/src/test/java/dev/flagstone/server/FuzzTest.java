package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A short, seeded run of Jazzer on each parser and on the restart file. {@code -Dfuzz.runs} and {@code -Dfuzz.seed} make it another. */
class FuzzTest {
    private static final int RUNS = Integer.getInteger("fuzz.runs", 10_000);

    /** After a failure it holds the input that failed. */
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    void theTextParserSurvives() throws Exception {
        fuzz(Script::text, "stats conns\r\n", "lru_crawler metadump 1,2\r\n", "delete a 5\r\n", "cache_memlimit 9\r\n");
    }

    @Test
    void theMetaParserSurvives() throws Exception {
        fuzz(Script::meta, "mg YQ== b k h l u\r\n", "me a\r\nmn\r\n");
    }

    @Test
    void theBinaryParserSurvives() throws Exception {
        fuzz(Script::binary, Packet.of(Packet.STAT, "items").encode());
    }

    @Test
    void theReaderOfTheRestartFileSurvives() throws Exception {
        Path corpus = Files.createDirectory(directory.resolve("corpus"));
        Files.write(corpus.resolve("golden"), RestartFileTest.GOLDEN);
        // Each run makes a cache, a file and threads.
        run(RestartFuzzTarget.class, corpus, RUNS / 20);
    }

    private void fuzz(Function<Script, Script.Step> protocol, String... rarities) throws Exception {
        Path corpus = Files.createDirectory(directory.resolve("corpus"));
        Script script = new Script(1, true);
        for (int i = 0; i < 200; i++) {
            String sample = i < rarities.length
                    ? rarities[i]
                    : protocol.apply(script).withCas().apply(i);
            Files.writeString(corpus.resolve("sample" + i), sample.length() < 200 ? sample : "", ISO_8859_1);
        }
        run(FuzzTarget.class, corpus, RUNS);
    }

    private void run(Class<?> target, Path corpus, int runs) throws Exception {
        List<String> command = List.of(
                Program.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=dev.flagstone.server.**",
                "--custom_hook_includes=dev.flagstone.server.**",
                "--reproducer_path=" + directory,
                "-artifact_prefix=" + directory + "/",
                "-seed=" + Integer.getInteger("fuzz.seed", 1),
                "-runs=" + runs,
                "-max_len=3000",
                "-timeout=30",
                corpus.toString());
        try (Program jazzer = new Program(command)) {
            assertThat(jazzer.result()).contains("Done " + runs + " runs");
        }
    }
}
