package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip;
import dev.flagstone.engine.Trip.Action;
import dev.flagstone.engine.Trip.Step;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Closes the marks of dead writers: those that this JVM has seen open, under one name, for a whole lease. */
final class Vigil {
    private static final int MAX_WRITERS = 1 << 14;

    private final Servers servers;
    private final long entryTtl;

    /** When each writer was first seen, the one that was seen last at the end. Guarded by this. */
    private final Map<Long, Long> firstSeen = new LinkedHashMap<>(16, 0.75f, true);

    Vigil(Servers servers, long entryTtl) {
        this.servers = servers;
        this.entryTtl = entryTtl;
    }

    /** Looks at the records that a round has read. */
    void watch(Round reads) {
        Round closings = null;
        for (Trip trip : reads.trips) {
            for (Step step : trip.failure == null ? trip.steps : List.<Step>of()) {
                List<Long> open = Records.openWriters(step.item);
                List<Long> dead = open.isEmpty() ? open : overdue(open);
                if (!dead.isEmpty()) {
                    Item lines = Records.lines(List.of(), dead);
                    lines.ttl(step.record.server() == Address.EVERY_SERVER ? Item.FOREVER : entryTtl);
                    closings = closings != null ? closings : new Round(servers);
                    closings.to(trip.server).add(Action.APPEND, step.record, lines);
                }
            }
        }
        if (closings != null) {
            closings.make();
        }
    }

    private synchronized List<Long> overdue(List<Long> writers) {
        long now = servers.now();
        List<Long> dead = writers.stream()
                .filter(writer -> now - firstSeen.computeIfAbsent(writer, unused -> now) >= servers.lease)
                .toList();
        while (firstSeen.size() > MAX_WRITERS) {
            firstSeen.remove(firstSeen.keySet().iterator().next());
        }
        return dead;
    }
}
