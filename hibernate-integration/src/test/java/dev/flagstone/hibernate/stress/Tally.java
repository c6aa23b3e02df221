package dev.flagstone.hibernate.stress;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** What a run has done and found. */
public final class Tally {
    final AtomicLong reads = new AtomicLong();
    final AtomicLong commits = new AtomicLong();
    final AtomicLong rollbacks = new AtomicLong();

    final AtomicLong evictions = new AtomicLong();

    /** Transactions that an outage of the cache rolled back. */
    final AtomicLong refusals = new AtomicLong();

    /** Reads that found a row and sent nothing to the database. */
    private final Map<Probe, Long> hits = new ConcurrentHashMap<>();

    private final List<Fault> faults = new CopyOnWriteArrayList<>();

    record Probe(Subject subject, Lookup lookup) {}

    public enum Kind {
        STALE,
        DIRTY,
        WRONG_AT_REST
    }

    public record Fault(Kind kind, String story) {}

    void hit(Probe probe) {
        hits.merge(probe, 1L, Long::sum);
    }

    long hits(Probe probe) {
        return hits.getOrDefault(probe, 0L);
    }

    void add(Fault fault) {
        faults.add(fault);
    }

    public List<Fault> faults() {
        return faults;
    }

    private long count(Kind kind) {
        return faults.stream().filter(fault -> fault.kind == kind).count();
    }

    @Override
    public String toString() {
        Map<Lookup, Long> byLookup = new TreeMap<>();
        hits.forEach((probe, count) -> byLookup.merge(probe.lookup, count, Long::sum));
        return "%d stale, %d dirty, %d wrong at rest; %s commits, %s rollbacks, %s refused, %s evicted; %s reads, %d hits %s"
                .formatted(
                        count(Kind.STALE),
                        count(Kind.DIRTY),
                        count(Kind.WRONG_AT_REST),
                        commits,
                        rollbacks,
                        refusals,
                        evictions,
                        reads,
                        hits.values().stream().mapToLong(count -> count).sum(),
                        byLookup);
    }
}
