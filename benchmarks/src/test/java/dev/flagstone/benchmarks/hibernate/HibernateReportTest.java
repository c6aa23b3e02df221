package dev.flagstone.benchmarks.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.benchmarks.hibernate.HibernateReport.Result;
import dev.flagstone.benchmarks.hibernate.Shop.Effect;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HibernateReportTest {
    @Test
    void eachVariantIsHeldAgainstThePeersOfItsKind() {
        Map<Contender, Result> results = new EnumMap<>(Map.of(
                Contender.CAFFEINE, result(100_000, 0.95),
                Contender.EHCACHE, result(20_000, 0.95),
                Contender.REDISSON, result(5_000, 0.95),
                Contender.IN_PROCESS, result(80_000, 0.93),
                Contender.REMOTE, result(7_500, 0.90)));
        HibernateReport report = new HibernateReport(results.keySet());

        report.add(Operation.MIX, 1, results);
        report.add(Operation.FIND, 16, results);

        assertThat(report.toString().replaceAll(" +", " "))
                .contains(
                        "| Flagstone in process | Caffeine | mix | 1 | 0.80x | 0.9x **no** |",
                        "| Flagstone in process | Ehcache off-heap | mix | 1 | 4.00x | 2.0x yes |",
                        "| Flagstone remote | Redisson | mix | 1 | 1.50x | 1.0x yes |",
                        "| Flagstone remote | Redisson | find | 16 | 1.50x | 2.0x **no** |",
                        "| Flagstone in process | Caffeine | mix | 1 | -2.0 points of hits | -3 yes |",
                        "| Flagstone remote | Caffeine | mix | 1 | -5.0 points of hits | -3 **no** |");
    }

    private static Result result(double rate, double hitRatio) {
        return new Result(new double[] {rate}, new Effect(hitRatio, 0.1));
    }
}
