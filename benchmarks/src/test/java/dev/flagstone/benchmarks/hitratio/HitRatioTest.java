package dev.flagstone.benchmarks.hitratio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flagstone.benchmarks.hitratio.HitRatioReport.Row;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HitRatioTest {
    @TempDir
    Path folder;

    @Test
    void onlyTheFirstRequestOfEachKeyMissesWhenAllFit() {
        assertThat(Policy.CAFFEINE.hitRatio(List.of("a", "b", "a", "c", "b", "a", "a", "c"), 10))
                .isEqualTo(62.5);
    }

    @Test
    void theBoundLimitsTheHits() {
        List<String> twoLoops = SeededWorkloads.loop().requests().subList(0, 2 * SeededWorkloads.LOOP_KEYS);

        assertThat(Policy.CAFFEINE.hitRatio(twoLoops, SeededWorkloads.LOOP_KEYS / 10))
                .isBetween(1.0, 5.0);
    }

    @Test
    void aShiftingWorkloadRepeatsExactlyAndNeverReturnsToAnOldPhase() {
        List<String> requests = SeededWorkloads.shifting().requests();
        Set<String> first = Set.copyOf(requests.subList(0, SeededWorkloads.PHASE_LENGTH));

        assertThat(requests).isEqualTo(SeededWorkloads.shifting().requests());
        assertThat(requests.stream().skip(SeededWorkloads.PHASE_LENGTH).filter(first::contains))
                .isEmpty();
    }

    @Test
    void aTraceIsReadWithItsSizes() throws IOException {
        Path trace = gzip("web.txt.gz", "1\r\n2\r\n1\r\n\r\n");

        assertThat(Traces.read(trace + ":300,1200"))
                .containsExactly(new Workload("web", List.of("1", "2", "1"), List.of(300, 1200)));
        assertThat(Traces.read(folder.toString())).extracting(Workload::name).containsExactly("web");
    }

    @Test
    void aBadTraceIsNamed() throws IOException {
        Path plain = Files.writeString(folder.resolve("plain.gz"), "1\n2\n");
        Path empty = gzip("empty.gz", "");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Traces.read(plain.toString()))
                .withMessageContaining("plain.gz as gzipped text");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Traces.read(empty.toString()))
                .withMessageContaining("empty.gz holds no keys");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Traces.read(empty + ":0"))
                .withMessageContaining("must be from 1");
    }

    @Test
    void theReportJudgesTheMeanAndTheWorstGap() {
        var report = new HitRatioReport(
                List.of(Policy.ADAPTIVE, Policy.CAFFEINE),
                List.of(new Row("loop", 500, Map.of(Policy.ADAPTIVE, 60.0, Policy.CAFFEINE, 50.0))),
                List.of(new Row("a|b", 300, Map.of(Policy.ADAPTIVE, 46.0, Policy.CAFFEINE, 50.0))));

        assertThat(report.markdown().replaceAll(" +", " "))
                .contains("| Mean | +3.00 | 0 | yes |", "| Worst: a\\|b, 300 entries | -4.00 | -3 | **no** |");
    }

    private Path gzip(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(text.getBytes(UTF_8));
        }
        return file;
    }
}
