package dev.flagstone.benchmarks.remote;

import static dev.flagstone.benchmarks.report.Table.format;

import dev.flagstone.benchmarks.remote.Traffic.Operation;
import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import dev.flagstone.benchmarks.workload.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** The table of remote calls, each beside its targets. */
final class RemoteReport {
    private final Collection<Peer> peers;
    private final Table table;

    RemoteReport(Collection<Peer> peers) {
        this.peers = peers;
        List<String> headings = new ArrayList<>(List.of("Values", "Call", "Threads"));
        peers.forEach(peer -> headings.add(peer.label));
        headings.addAll(List.of("vs best memcached client", "Target", "vs Redisson", "Target"));
        table = new Table(2, headings);
    }

    void add(Values values, Operation operation, int threads, Map<Peer, double[]> rates) {
        List<String> row =
                new ArrayList<>(List.of(values.name().toLowerCase(Locale.ROOT), operation.toString(), "" + threads));
        for (Peer peer : peers) {
            double[] samples = rates.getOrDefault(peer, new double[1]);
            row.add(format("%.1f (%.0f%%)", Statistics.mean(samples) / 1_000, 100 * Statistics.spread(samples)));
        }
        row.addAll(compare(rates, peer -> peer != Peer.FLAGSTONE && peer != Peer.REDISSON, threads == 1 ? 1.6 : 1.3));
        row.addAll(compare(rates, peer -> peer == Peer.REDISSON, threads > 1 ? 6 : operation == Operation.PUT ? 2 : 1));
        table.add(row);
    }

    private static List<String> compare(Map<Peer, double[]> rates, Predicate<Peer> rivals, double target) {
        double ratio = best(rates, peer -> peer == Peer.FLAGSTONE) / best(rates, rivals);
        return Double.isNaN(ratio)
                ? List.of("", "")
                : List.of(format("%.2fx", ratio), format("%.1fx %s", target, Table.verdict(ratio >= target)));
    }

    private static double best(Map<Peer, double[]> rates, Predicate<Peer> among) {
        return rates.entrySet().stream()
                .filter(each -> among.test(each.getKey()))
                .mapToDouble(each -> Statistics.mean(each.getValue()))
                .max()
                .orElse(Double.NaN);
    }

    @Override
    public String toString() {
        return table.toString();
    }
}
