package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip;
import dev.flagstone.engine.Trip.Action;
import dev.flagstone.engine.Trip.Step;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Keeps logs short. A release reads them back on its trip, and makes another if one has grown long. */
final class Compaction {
    /** About thirty transactions. */
    private static final int LONG_LOG = 512;

    /** A log gets this long only if each compaction loses to another writer. It is then evicted, which is always safe. */
    private static final int LONGEST_LOG = 16 << 10;

    /** An entry's log is short unless nobody fills it, and its dead value may be large. So one in so many is read. */
    private static final int ENTRIES_PER_READ = 16;

    private final Servers servers;
    private final Round release;
    private final long entryTtl;

    /** Adds the reads to a round of appends. */
    Compaction(Servers servers, Round release, long entryTtl) {
        this.servers = servers;
        this.release = release;
        this.entryTtl = entryTtl;
        for (Trip trip : release.trips) {
            for (Step append : List.copyOf(trip.steps)) {
                if (isCommon(append.record) || ThreadLocalRandom.current().nextInt(ENTRIES_PER_READ) == 0) {
                    trip.add(Action.FIND, append.record, new Item());
                }
            }
        }
    }

    void finish() {
        Round round = new Round(servers);
        for (Trip trip : release.trips) {
            Era era = release.era(trip.server);
            for (Step step : trip.steps) {
                int size = era != null && step.action == Action.FIND ? Records.logSize(step.item) : 0;
                if (size > LONGEST_LOG) {
                    round.to(trip.server).add(Action.DELETE, step.record, step.item);
                } else if (era != null && size > LONG_LOG && step.item.version() != Trip.UNKNOWN) {
                    Item log = Records.lines(Records.openWriters(step.item), List.of());
                    log.version(step.item.version());
                    log.ttl(isCommon(step.record) ? Item.FOREVER : entryTtl);
                    round.store(trip.server, era, step.record, log);
                }
            }
        }
        round.make();
    }

    private static boolean isCommon(Address record) {
        return record.server() == Address.EVERY_SERVER;
    }
}
