package dev.flagstone.benchmarks.hitratio;

import dev.flagstone.benchmarks.hitratio.HitRatioReport.Row;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code hit-ratio} sub-command. */
@Command(name = "hit-ratio", description = "Replays seeded workloads and recorded traces against bounded caches.")
public final class HitRatioCommand implements Runnable {
    @Parameters(
            paramLabel = "TRACE",
            description = "A gzipped file with one key a line, or a folder of them, and the sizes to try, as in "
                    + "web.gz:300,1200. Without sizes: 1%%, 5%% and 20%% of its keys.")
    List<String> traceArguments = new ArrayList<>();

    @Option(
            names = "--policy",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    Set<Policy> policies = EnumSet.allOf(Policy.class);

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    @Override
    public void run() {
        List<Workload> traces = readTraces();
        var report = new HitRatioReport(List.copyOf(policies), replay(SeededWorkloads.all()), replay(traces));
        command.commandLine().getOut().append(report.markdown()).flush();
    }

    private List<Workload> readTraces() {
        try {
            return traceArguments.stream()
                    .flatMap(argument -> Traces.read(argument).stream())
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command.commandLine(), e.getMessage(), e);
        }
    }

    private List<Row> replay(List<Workload> workloads) {
        List<Row> rows = new ArrayList<>();
        for (Workload workload : workloads) {
            command.commandLine().getErr().println("Replaying " + workload.name());
            for (int entries : workload.sizes()) {
                Map<Policy, Double> hitRatios = new EnumMap<>(Policy.class);
                policies.forEach(policy -> hitRatios.put(policy, policy.hitRatio(workload.requests(), entries)));
                rows.add(new Row(workload.name(), entries, hitRatios));
            }
        }
        return rows;
    }
}
