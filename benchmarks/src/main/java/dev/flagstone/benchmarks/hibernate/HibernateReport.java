package dev.flagstone.benchmarks.hibernate;

import static dev.flagstone.benchmarks.report.Table.format;

import dev.flagstone.benchmarks.hibernate.Shop.Effect;
import dev.flagstone.benchmarks.report.Statistics;
import dev.flagstone.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The tables of rates, of hit ratios, and of Flagstone's results beside their targets. */
final class HibernateReport {
    private static final double HIT_RATIO_POINTS = 3;

    private final Table rates;
    private final Table effects;
    private final Table targets =
            new Table(3, List.of("Flagstone", "Against", "Session", "Threads", "Result", "Target"));

    record Result(double rate, double spread, Effect effect) {
        Result(double[] rates, Effect effect) {
            this(Statistics.mean(rates), Statistics.spread(rates), effect);
        }
    }

    HibernateReport(Collection<Contender> contenders) {
        List<String> headings = new ArrayList<>(List.of("Session", "Threads"));
        contenders.forEach(contender -> headings.add(contender.label));
        rates = new Table(1, headings);
        effects = new Table(1, headings);
    }

    /** The results come in the order of the contenders. */
    void add(Operation operation, int threads, Map<Contender, Result> results) {
        List<String> rateRow = new ArrayList<>(List.of(operation.toString(), "" + threads));
        List<String> effectRow = new ArrayList<>(rateRow);
        for (Result result : results.values()) {
            rateRow.add(format("%.1f (%.0f%%)", result.rate / 1_000, 100 * result.spread));
            effectRow.add(format("%.1f%% (%.1f)", 100 * result.effect.hitRatio(), 100 * result.effect.statements()));
        }
        rates.add(rateRow);
        effects.add(effectRow);
        results.forEach((ours, result) -> results.forEach((peer, theirs) -> {
            List<String> cell = List.of(ours.label, peer.label, operation.toString(), "" + threads);
            boolean nearFind = ours == Contender.NEAR && peer == Contender.REDISSON && operation == Operation.FIND;
            double target = nearFind ? 10 : target(ours, peer, threads);
            if (target > 0) {
                double ratio = result.rate / theirs.rate;
                addTarget(cell, format("%.2fx", ratio), format("%.1fx", target), ratio >= target);
            }
            if (ours.flagstone && peer == Contender.CAFFEINE && operation == Operation.MIX) {
                double points = 100 * (result.effect.hitRatio() - theirs.effect.hitRatio());
                addTarget(
                        cell,
                        format("%+.1f points of hits", points),
                        format("-%.0f", HIT_RATIO_POINTS),
                        points >= -HIT_RATIO_POINTS);
            }
        }));
    }

    /** Returns 0 if there is none. */
    private static double target(Contender ours, Contender peer, int threads) {
        if (!ours.flagstone) {
            return 0;
        }
        return switch (peer) {
            case CAFFEINE -> ours.shared ? 0 : 0.9;
            case EHCACHE -> ours.shared ? 0 : 2;
            case REDISSON -> !ours.shared ? 0 : threads == 1 ? 1 : 2;
            default -> 0;
        };
    }

    private void addTarget(List<String> cell, String result, String target, boolean met) {
        List<String> row = new ArrayList<>(cell);
        row.addAll(List.of(result, target + " " + Table.verdict(met)));
        targets.add(row);
    }

    @Override
    public String toString() {
        return rates
                + "\nThe share of lookups that hit, and in brackets the SQL statements of 100 sessions.\n\n"
                + effects
                + (targets.isEmpty() ? "" : "\n" + targets);
    }
}
