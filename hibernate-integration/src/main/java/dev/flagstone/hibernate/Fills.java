package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Trip;
import dev.flagstone.engine.Trip.Action;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Stores what readers have loaded, where the {@link Rules} allow. A fill may be judged at any later time. Thread-safe. */
final class Fills {
    /** A value that was read in this snapshot. */
    record Fill(CacheKey key, Address address, Item value, Snapshot snapshot) {}

    private record Place(int server, Address record) {}

    private final Servers servers;
    private final Rules rules;
    private final Writers writers;
    private final Vigil vigil;

    Fills(Servers servers, Writers writers, Vigil vigil) {
        this.servers = servers;
        this.rules = servers.rules;
        this.writers = writers;
        this.vigil = vigil;
    }

    /** Fills an entry that a lookup has seen, in one round trip. Returns whether the rules allowed it. */
    boolean store(Fill fill, Sighting seen) {
        Round round = new Round(servers);
        boolean allowed = add(fill, seen, round);
        round.make();
        return allowed;
    }

    /** Fills any number of entries in two round trips. Returns whether the rules allowed any. */
    boolean store(List<Fill> fills) {
        Round reads = new Round(servers);
        List<Item> entries = new ArrayList<>(fills.size());
        for (Fill fill : fills) {
            entries.add(reads.read(fill.address.server(), Action.READ, fill.address, writers.entryTtl));
        }
        Map<Place, Item> logs = new HashMap<>();
        List<Sighting> seen = new ArrayList<>(fills.size());
        for (Fill fill : fills) {
            int server = fill.address.server();
            Role role = fill.key.role;
            Item record =
                    logs.computeIfAbsent(new Place(server, role.record), at -> reads.readCommon(server, at.record));
            Item writes =
                    logs.computeIfAbsent(new Place(server, role.writes), at -> reads.readCommon(server, at.record));
            seen.add(new Sighting(fill.key, reads, entries.get(seen.size()), record, writes));
        }
        reads.make();

        Round stores = new Round(servers);
        boolean any = false;
        for (int i = 0; i < fills.size(); i++) {
            any |= add(fills.get(i), seen.get(i), stores);
        }
        stores.make();
        vigil.watch(reads);
        return any;
    }

    private boolean add(Fill fill, Sighting seen, Round round) {
        int server = fill.address.server();
        Role role = fill.key.role;
        Item entry = seen.entry();
        Era era = seen.round().era(server);
        long snapshot = servers.forFills(fill.snapshot, era, server);
        if (era == null || snapshot == Snapshot.NONE || entry.version() == Trip.UNKNOWN) {
            return false;
        }
        // In this order: a mark that has been closed here has been released there, or is owed.
        if (!rules.entryIsFree(entry, writers.haveMarked(fill.address, role))
                || writers.owe(server)
                || !rules.roleIsQuiet(seen.role(), snapshot)
                || !rules.entryIsQuiet(entry, seen.writes(), snapshot)) {
            return false;
        }
        Item value = fill.value;
        Records.seal(value, role.encoding.fingerprint(), seen.role().version());
        if (Arrays.equals(value.array(), 0, value.length(), entry.array(), 0, entry.length())) {
            return false;
        }
        value.version(rules.versionToReplace(entry));
        round.store(server, era, fill.address, value);
        return true;
    }

    /** Stores a query's result. Nothing needs to be checked before it is read. */
    boolean storeResult(Fill fill) {
        int server = fill.address.server();
        Era era = fill.snapshot.era(server);
        long snapshot = servers.forFills(fill.snapshot, era, server);
        if (era == null || snapshot == Snapshot.NONE || writers.owe(server)) {
            return false;
        }
        Records.seal(fill.value, fill.key.role.encoding.fingerprint(), snapshot);
        fill.value.version(Store.ANY_VERSION);
        Round round = new Round(servers);
        round.store(server, era, fill.address, fill.value);
        round.make();
        return round.era(server) != null;
    }
}
