package dev.flagstone.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A Markdown table, padded so that it also reads well in a terminal. */
public final class Table {
    private static final int NARROWEST_COLUMN = 3;

    private final List<List<String>> rows = new ArrayList<>();
    private final int labelColumns;

    /** The first {@code labelColumns} columns are aligned left, and the figures after them right. */
    public Table(int labelColumns, List<String> headings) {
        this.labelColumns = labelColumns;
        rows.add(List.copyOf(headings));
    }

    /** Formats figures the same way in every locale. */
    @SuppressWarnings("AnnotateFormatMethod")
    public static String format(String pattern, Object... arguments) {
        return String.format(Locale.ROOT, pattern, arguments);
    }

    /** Says whether a target is met, so that a miss stands out. */
    public static String verdict(boolean met) {
        return met ? "yes" : "**no**";
    }

    public void add(List<String> row) {
        if (row.size() != rows.get(0).size()) {
            throw new IllegalArgumentException("The row " + row + " does not fit the headings " + rows.get(0));
        }
        rows.add(row.stream().map(cell -> cell.replace("|", "\\|")).toList());
    }

    public boolean isEmpty() {
        return rows.size() == 1;
    }

    @Override
    public String toString() {
        int[] widths = new int[rows.get(0).size()];
        List<String> rule = new ArrayList<>();
        for (int column = 0; column < widths.length; column++) {
            widths[column] = NARROWEST_COLUMN;
            for (List<String> row : rows) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
            rule.add("-".repeat(widths[column] - 1) + (column < labelColumns ? "-" : ":"));
        }
        StringBuilder text = new StringBuilder(line(rows.get(0), widths)).append(line(rule, widths));
        rows.stream().skip(1).forEach(row -> text.append(line(row, widths)));
        return text.toString();
    }

    private String line(List<String> cells, int[] widths) {
        StringBuilder line = new StringBuilder("|");
        for (int column = 0; column < widths.length; column++) {
            String cell = cells.get(column);
            String padding = " ".repeat(widths[column] - cell.length());
            line.append(' ')
                    .append(column < labelColumns ? cell + padding : padding + cell)
                    .append(" |");
        }
        return line.append('\n').toString();
    }
}
