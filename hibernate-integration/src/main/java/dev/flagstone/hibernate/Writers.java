package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.hibernate.cache.CacheException;

/** This JVM's open {@link Mark}s, and the releases that it owes. Thread-safe. */
final class Writers {
    private static final long SHORTEST_ENTRY_TTL = 10 * 60 * 1000;

    /** How long an entry without a value is kept, in milliseconds. */
    final long entryTtl;

    private final Servers servers;
    private final boolean bypassesOutages;
    private final Set<Mark> open = ConcurrentHashMap.newKeySet();
    private final Arrears[] arrears;

    Writers(Servers servers, boolean bypassesOutages) {
        this.servers = servers;
        this.bypassesOutages = bypassesOutages;
        this.entryTtl = Math.max(SHORTEST_ENTRY_TTL, 4 * servers.lease / 1_000_000);
        this.arrears = new Arrears[servers.count()];
        Arrays.setAll(arrears, Arrears::new);
    }

    void opened(Mark mark) {
        open.add(mark);
    }

    void closed(Mark mark) {
        open.remove(mark);
    }

    boolean haveMarked(Address entry, Role role) {
        for (Mark mark : open) {
            if (mark.records.covers(entry, role)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the server has missed a release. Until it gets it, nothing there is believed. */
    boolean owe(int server) {
        return !arrears[server].isEmpty();
    }

    /** Throws if the trip failed, unless outages are bypassed. */
    void refuseOutage(Trip trip, String consequence) {
        if (trip.failure != null && !bypassesOutages) {
            throw new CacheException(
                    consequence + ", because the cache cannot be invalidated. " + trip.failure.getMessage()
                            + " To go on without that server, set hibernate.cache.flagstone.on-outage = bypass.",
                    trip.failure);
        }
    }

    /** Invalidates the records now, or on a server that cannot be used, as soon as it can. Returns the trips. */
    List<Trip> invalidate(WriteSet records) {
        return release(records, List.of(), server -> false);
    }

    /** Closes the writer of these names in each record. */
    List<Trip> release(WriteSet records, List<Long> names, IntPredicate insistsOn) {
        Round round = new Round(servers);
        Item lines = closing(names);
        for (int server = 0; server < arrears.length; server++) {
            records.append(round, server, lines, entryTtl);
        }
        Compaction compaction = new Compaction(servers, round, entryTtl);
        round.trips.forEach(trip -> trip.insists = insistsOn.test(trip.server));
        round.make();
        for (Trip trip : round.trips) {
            if (trip.failure != null) {
                arrears[trip.server].add(records, names);
            }
        }
        compaction.finish();
        return round.trips;
    }

    private static Item closing(List<Long> names) {
        return Records.lines(List.of(), names.isEmpty() ? List.of(Records.NOBODY) : names);
    }

    /** Renews and releases the marks that are due, and sends the servers what they have missed. */
    void attend() {
        open.forEach(Mark::attend);
        for (int i = 0; i < arrears.length; i++) {
            int server = i;
            arrears[server].pay((records, names) -> {
                Round round = new Round(servers);
                records.append(round, server, closing(new ArrayList<>(names)), entryTtl);
                round.make();
                return round.trips.stream().allMatch(trip -> trip.failure == null);
            });
        }
    }

    boolean oweAny() {
        return !Arrays.stream(arrears).allMatch(Arrears::isEmpty);
    }
}
