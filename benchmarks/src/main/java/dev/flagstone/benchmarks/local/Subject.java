package dev.flagstone.benchmarks.local;

import dev.flagstone.benchmarks.report.Table;
import java.util.List;

/** One contender holding one data set at one size. Each has a JVM to itself, so that type profiles do not mix. */
record Subject(DataSet dataSet, Contender contender, int entries) {
    static Subject parse(String... arguments) {
        return new Subject(
                DataSet.valueOf(arguments[0]), Contender.valueOf(arguments[1]), Integer.parseInt(arguments[2]));
    }

    /** The inverse of {@link #parse}. */
    List<String> arguments() {
        return List.of(dataSet.name(), contender.name(), Integer.toString(entries));
    }

    @Override
    public String toString() {
        return Table.format("%s (%s, %,d entries)", contender, dataSet, entries);
    }
}
