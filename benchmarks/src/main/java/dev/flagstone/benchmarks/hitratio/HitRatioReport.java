package dev.flagstone.benchmarks.hitratio;

import static dev.flagstone.benchmarks.report.Table.format;

import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Lays out hit ratios as Markdown: every cell, the means, and Flagstone's gap to Caffeine beside its targets. */
record HitRatioReport(List<Policy> policies, List<Row> seeded, List<Row> recorded) {
    private static final double MEAN_GAP_TARGET = 0;
    private static final double WORST_GAP_TARGET = -3;

    /** The hit ratios, in percent, of one workload at one size. */
    record Row(String workload, int entries, Map<Policy, Double> hitRatios) {
        double hitRatio(Policy policy) {
            return Objects.requireNonNull(hitRatios.get(policy));
        }

        double gap() {
            return hitRatio(Policy.ADAPTIVE) - hitRatio(Policy.CAFFEINE);
        }
    }

    String markdown() {
        List<String> headings = new ArrayList<>(List.of("Workload", "Entries"));
        policies.forEach(policy -> headings.add(policy.label));
        if (hasGap()) {
            headings.add("adaptive - Caffeine");
        }
        var table = new Table(1, headings);
        List<Row> all = Stream.concat(seeded.stream(), recorded.stream()).toList();
        all.forEach(row -> table.add(line(row.workload(), format("%,d", row.entries()), List.of(row))));
        if (!recorded.isEmpty()) {
            table.add(line("Mean of the seeded workloads", "", seeded));
            table.add(line("Mean of the traces", "", recorded));
        }
        table.add(line("**Mean**", "", all));
        return "## Hit ratio\n\nIn percent. Each key is got, and put on a miss.\n\n" + table + "\n"
                + (hasGap() ? verdict(all) : "");
    }

    private boolean hasGap() {
        return policies.containsAll(List.of(Policy.ADAPTIVE, Policy.CAFFEINE));
    }

    private List<String> line(String label, String entries, List<Row> rows) {
        List<String> line = new ArrayList<>(List.of(label, entries));
        policies.forEach(policy -> line.add(format("%.1f", mean(rows, row -> row.hitRatio(policy)))));
        if (hasGap()) {
            line.add(format("%+.1f", mean(rows, Row::gap)));
        }
        return line;
    }

    private static String verdict(List<Row> rows) {
        Row worst = Collections.min(rows, Comparator.comparingDouble(Row::gap));
        var table = new Table(1, List.of("adaptive - Caffeine", "Points", "Target", "Met"));
        table.add(judged("Mean", mean(rows, Row::gap), MEAN_GAP_TARGET));
        table.add(judged(
                format("Worst: %s, %,d entries", worst.workload(), worst.entries()), worst.gap(), WORST_GAP_TARGET));
        return table + "\n";
    }

    private static List<String> judged(String label, double gap, double target) {
        return List.of(label, format("%+.2f", gap), format("%.0f", target), Table.verdict(gap >= target));
    }

    private static double mean(List<Row> rows, ToDoubleFunction<Row> figure) {
        return Statistics.mean(rows.stream().mapToDouble(figure).toArray());
    }
}
