package dev.flagstone.benchmarks.local;

import dev.flagstone.benchmarks.report.Statistics;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The samples of a run. Within a data set, every contender that ran has samples in every cell. */
final class Results {
    private final Map<Cell, Map<Contender, List<Sample>>> samples = new LinkedHashMap<>();
    private final Map<Integer, Baseline> baselines = new LinkedHashMap<>();
    private final Map<Subject, Double> idleLoads = new LinkedHashMap<>();

    /** What a get of a string costs without any cache. */
    record Baseline(double harnessNanos, double resultBytes) {}

    void add(Cell cell, Contender contender, Sample sample) {
        samples.computeIfAbsent(cell, unused -> new EnumMap<>(Contender.class))
                .computeIfAbsent(contender, unused -> new ArrayList<>())
                .add(sample);
    }

    void addBaseline(int entries, Baseline baseline) {
        baselines.put(entries, baseline);
    }

    void addIdleLoad(Subject subject, double processors) {
        idleLoads.merge(subject, processors, Math::max);
    }

    /** Takes in the results of other cells. */
    void addAll(Results other) {
        samples.putAll(other.samples);
        baselines.putAll(other.baselines);
        idleLoads.putAll(other.idleLoads);
    }

    /** The share of a processor that each subject used while it was another's turn. */
    Map<Subject, Double> idleLoads() {
        return idleLoads;
    }

    /** By number of entries. */
    Map<Integer, Baseline> baselines() {
        return baselines;
    }

    List<Cell> cells(DataSet dataSet) {
        return samples.keySet().stream()
                .filter(cell -> cell.dataSet() == dataSet)
                .toList();
    }

    List<Contender> contenders(DataSet dataSet) {
        return dataSet.contenders().stream()
                .filter(contender -> cells(dataSet).stream().anyMatch(cell -> rates(cell, contender).length > 0))
                .toList();
    }

    /** Returns the operations a second of each sample. */
    double[] rates(Cell cell, Contender contender) {
        return figures(cell, contender, Sample::operationsPerSecond);
    }

    double bytesPerOperation(Cell cell, Contender contender) {
        return Statistics.mean(figures(cell, contender, Sample::bytesPerOperation));
    }

    private double[] figures(Cell cell, Contender contender, ToDoubleFunction<Sample> figure) {
        return samples.getOrDefault(cell, Map.of()).getOrDefault(contender, List.of()).stream()
                .mapToDouble(figure)
                .toArray();
    }
}
