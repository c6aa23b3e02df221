package dev.flagstone.benchmarks.local;

import static dev.flagstone.benchmarks.local.Contender.CAFFEINE;
import static dev.flagstone.benchmarks.local.Contender.FLAGSTONE;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LocalReportTest {
    private static final Cell GET = new Cell(DataSet.STRINGS, 10_000, Operation.GET, 1);
    private static final Cell PUT = new Cell(DataSet.STRINGS, 10_000, Operation.PUT, 2);

    private final Results results = new Results();

    @Test
    void theSummaryGivesEachFigureWithItsSpreadAndTarget() {
        add(GET, FLAGSTONE, 81, 99);
        add(GET, CAFFEINE, 10, 10);
        add(PUT, FLAGSTONE, 5, 5);
        add(PUT, CAFFEINE, 5, 5);

        assertThat(report())
                .contains("| Flagstone / Caffeine | 2 | 3.00x (5%) | 2.00x | 1.00x (0%) | 0.80x | yes | put, 10,000")
                .contains("| get | 10,000 | 1 | 90.0 (10%) | 10.0 (0%) | 9.00x |")
                .doesNotContain("Ehcache");
    }

    @Test
    void oneSlowCellMissesTheTargetWhateverTheMean() {
        add(GET, FLAGSTONE, 32);
        add(GET, CAFFEINE, 1);
        add(PUT, FLAGSTONE, 1);
        add(PUT, CAFFEINE, 2);

        assertThat(report()).contains("| 4.00x | 2.00x | 0.50x | 0.80x | **no** |");
    }

    @Test
    void aLowMeanMissesTheTarget() {
        add(GET, FLAGSTONE, 19);
        add(GET, CAFFEINE, 10);

        assertThat(report()).contains("| 1.90x | 2.00x | 1.90x | 0.80x | **no** |");
    }

    @Test
    void aGetMayAllocateOnlyItsString() {
        results.addBaseline(10_000, new Results.Baseline(5, 144));
        results.add(GET, FLAGSTONE, new Sample(1, 144.2));
        results.add(new Cell(DataSet.STRINGS, 10_000, Operation.GET, 2), FLAGSTONE, new Sample(1, 160));

        assertThat(report()).contains("| 1 | 144.0 | 144.2 | yes |", "| 2 | 144.0 | 160.0 | **no** |");
    }

    private void add(Cell cell, Contender contender, double... millionsASecond) {
        for (double millions : millionsASecond) {
            results.add(cell, contender, new Sample(millions * 1e6, 0));
        }
    }

    private String report() {
        return new LocalReport(results).markdown().replaceAll(" +", " ");
    }
}
