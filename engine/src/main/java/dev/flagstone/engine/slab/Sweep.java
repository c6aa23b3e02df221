package dev.flagstone.engine.slab;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * One shard's clock hand over all its tables. In a lap each table takes as many policy steps as it had items when the
 * lap began, spread over the lap's rounds. So every item in the memory is looked at about as often as any other,
 * whichever store it is in: what is in use stays, and an idle store is gone within two laps.
 */
final class Sweep {
    private static final int ROUNDS_PER_LAP = 32;

    /** Two laps find a victim unless readers mark all items as fast as the hand clears them. */
    private static final int ROUNDS_OF_PATIENCE = 3 * ROUNDS_PER_LAP;

    private final Iterable<Table> tables;
    private final BooleanSupplier hasEvictable;
    private final List<Share> shares = new ArrayList<>();
    private int position;
    private volatile long round;

    private static final class Share {
        final Table table;
        final long items;
        long steps;

        Share(Table table) {
            this.table = table;
            this.items = table.size();
        }
    }

    Sweep(Iterable<Table> tables, BooleanSupplier hasEvictable) {
        this.tables = tables;
        this.hasEvictable = hasEvictable;
    }

    /** Returns how many rounds are done. Needs no lock. */
    long round() {
        return round;
    }

    /** Takes one step for a writer that has waited since some round. It may evict. Returns false if the round ended. */
    boolean step(long waitingSince) {
        long done = round;
        long roundOfLap = done % ROUNDS_PER_LAP + 1;
        if (shares.isEmpty() && hasEvictable.getAsBoolean()) {
            for (Table table : tables) {
                if (table.hasEvictable()) {
                    shares.add(new Share(table));
                }
            }
        }
        for (; position < shares.size(); position++) {
            Share share = shares.get(position);
            if (share.steps < share.items * roundOfLap / ROUNDS_PER_LAP && share.table.hasEvictable()) {
                share.steps++;
                if (share.table.step(done - waitingSince < ROUNDS_OF_PATIENCE)) {
                    share.table.store.giveEntries(1);
                    if (share.table.size() == 0) {
                        share.table.empty();
                    }
                }
                return true;
            }
        }
        position = 0;
        if (roundOfLap == ROUNDS_PER_LAP) {
            shares.clear();
        }
        round = done + 1;
        return false;
    }

    void forget(Table table) {
        shares.removeIf(share -> share.table == table);
        position = 0;
    }
}
