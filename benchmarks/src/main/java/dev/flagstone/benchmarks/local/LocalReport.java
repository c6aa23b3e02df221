package dev.flagstone.benchmarks.local;

import static dev.flagstone.benchmarks.report.Table.format;
import static dev.flagstone.benchmarks.report.Table.verdict;

import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lays out results as Markdown: the comparisons beside their targets, each data set's grid, then allocation. */
final class LocalReport {
    /** What JMH itself allocates in a sample comes to less than this for each operation. */
    private static final double NOISE_BYTES = 1;

    private final Results results;
    private final List<Comparison> comparisons;

    LocalReport(Results results) {
        this.results = results;
        comparisons = Comparison.ALL.stream()
                .filter(comparison -> comparison.wasMeasured(results))
                .toList();
    }

    String markdown() {
        StringBuilder text = new StringBuilder(section("Summary", summary()));
        for (DataSet dataSet : DataSet.values()) {
            text.append(section(dataSet.title, grid(dataSet)));
        }
        return text.append(section("Bytes allocated by a get of a string", allocation()))
                .append(section("The harness alone", harness()))
                .append(interference())
                .toString();
    }

    private static String section(String title, Table table) {
        return table.isEmpty() ? "" : "### " + title + "\n\n" + table + "\n";
    }

    private Table summary() {
        var table = new Table(
                2,
                List.of(
                        "Data",
                        "Ratio",
                        "Cells",
                        "Geometric mean",
                        "Target",
                        "Worst cell",
                        "Target",
                        "Met",
                        "Worst at"));
        for (Comparison comparison : comparisons) {
            List<Cell> cells = results.cells(comparison.dataSet());
            Cell worst = comparison.worstCell(results);
            String verdict = verdict(comparison.isMet(results));
            table.add(List.of(
                    comparison.dataSet().title,
                    comparison.contender().label + " / " + comparison.rival().label,
                    format("%d", cells.size()),
                    ratio(comparison.geometricMean(results)) + spread(comparison.byRound(results, cells)),
                    target(comparison.meanTarget()),
                    ratio(comparison.ratio(results, worst)) + spread(comparison.byRound(results, List.of(worst))),
                    target(comparison.worstTarget()),
                    comparison.meanTarget() == Comparison.NO_TARGET ? "" : verdict,
                    worst.toString()));
        }
        return table;
    }

    private Table grid(DataSet dataSet) {
        List<Contender> contenders = results.contenders(dataSet);
        List<Comparison> ratios = comparisons.stream()
                .filter(comparison -> comparison.dataSet() == dataSet)
                .toList();

        List<String> headings = new ArrayList<>(List.of("Operation", "Entries", "Threads"));
        contenders.forEach(contender -> headings.add(contender.label));
        ratios.forEach(comparison -> headings.add(
                comparison.contender() == Contender.FLAGSTONE ? "vs " + comparison.rival().label : "on vs off"));
        var table = new Table(1, headings);
        for (Cell cell : results.cells(dataSet)) {
            List<String> row = new ArrayList<>(
                    List.of(cell.operation().label, format("%,d", cell.entries()), format("%d", cell.threads())));
            contenders.forEach(contender -> row.add(rate(results.rates(cell, contender))));
            ratios.forEach(comparison -> row.add(ratio(comparison.ratio(results, cell))));
            table.add(row);
        }
        return table;
    }

    private Table allocation() {
        List<Contender> contenders = results.contenders(DataSet.STRINGS);
        List<String> headings = new ArrayList<>(List.of("Entries", "Threads", "The string itself"));
        contenders.forEach(contender -> headings.add(contender.label));
        boolean judged = contenders.contains(Contender.FLAGSTONE);
        if (judged) {
            headings.add("Flagstone allocates only the string");
        }
        var table = new Table(0, headings);
        for (Cell cell : results.cells(DataSet.STRINGS)) {
            Results.Baseline baseline = results.baselines().get(cell.entries());
            if (cell.operation() == Operation.GET && baseline != null) {
                List<String> row = new ArrayList<>(List.of(
                        format("%,d", cell.entries()),
                        format("%d", cell.threads()),
                        format("%.1f", baseline.resultBytes())));
                contenders.forEach(contender -> row.add(format("%.1f", results.bytesPerOperation(cell, contender))));
                if (judged) {
                    double extra = results.bytesPerOperation(cell, Contender.FLAGSTONE) - baseline.resultBytes();
                    row.add(verdict(extra < NOISE_BYTES));
                }
                table.add(row);
            }
        }
        return table;
    }

    private Table harness() {
        var table = new Table(0, List.of("Entries", "Nanoseconds to take a key and read a string"));
        results.baselines()
                .forEach((entries, baseline) ->
                        table.add(List.of(format("%,d", entries), format("%.1f", baseline.harnessNanos()))));
        return table;
    }

    private String interference() {
        return results.idleLoads().entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(busiest -> format(
                        "While it was another's turn, the busiest JVM used %.1f%% of a processor: %s.\n\n",
                        100 * busiest.getValue(), busiest.getKey()))
                .orElse("");
    }

    private static String rate(double[] rates) {
        return format("%.3g", Statistics.mean(rates) / 1e6) + spread(rates);
    }

    /** In ASCII, which survives any terminal's encoding. */
    private static String spread(double[] figures) {
        return figures.length == 1 ? "" : format(" (%.0f%%)", 100 * Statistics.spread(figures));
    }

    private static String ratio(double ratio) {
        return format("%.2fx", ratio);
    }

    private static String target(double target) {
        return target == Comparison.NO_TARGET ? "" : ratio(target);
    }
}
