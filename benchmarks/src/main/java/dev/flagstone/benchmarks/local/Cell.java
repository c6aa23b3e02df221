package dev.flagstone.benchmarks.local;

import dev.flagstone.benchmarks.report.Table;

/** One point of the grid, at which contenders are compared. */
record Cell(DataSet dataSet, int entries, Operation operation, int threads) {
    @Override
    public String toString() {
        return Table.format("%s, %,d entries, %d thread%s", operation.label, entries, threads, threads == 1 ? "" : "s");
    }
}
