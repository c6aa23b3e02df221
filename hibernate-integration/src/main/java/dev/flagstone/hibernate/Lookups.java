package dev.flagstone.hibernate;

import dev.flagstone.core.Scratch;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip.Action;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads values. Each lookup is one round trip at most, and a server that cannot be used has none. Thread-safe. */
final class Lookups {
    private final Servers servers;
    private final Ledger ledger;
    private final Rules rules;
    private final Writers writers;
    private final Vigil vigil;

    Lookups(Servers servers, Writers writers, Vigil vigil) {
        this.servers = servers;
        this.ledger = servers.ledger;
        this.rules = servers.rules;
        this.writers = writers;
        this.vigil = vigil;
    }

    /** Returns the state of an entity, collection or natural id. On a miss, the session is told what was seen. */
    @Nullable
    Object get(CacheKey key, @Nullable Work work) {
        Address address = key.address;
        Role role = key.role;
        if (address == null || writers.owe(address.server())) {
            return null;
        }
        if (work != null && !rules.mayHit(work.wrote(address, role))) {
            return null;
        }
        int server = address.server();
        long span = ledger.span(server);
        try (Scratch scratch = Scratch.borrow()) {
            if (ledger.peek(address, server, scratch.key, scratch.item)
                    && holds(scratch.item, role, ledger.version(role.record, server))
                    && ledger.span(server) == span) {
                return role.decode(key, scratch.item);
            }
        }
        Round round = new Round(servers);
        Item entry = round.read(server, work != null ? Action.READ : Action.FIND, address, writers.entryTtl);
        Item roleRecord = round.readCommon(server, role.record);
        Item writes = round.readCommon(server, role.writes);
        round.make();
        if (round.era(server) == null) {
            return null;
        }
        Object state = holds(entry, role, roleRecord.version()) ? role.decode(key, entry) : null;
        if (state == null && work != null) {
            work.missed(new Sighting(key, round, entry, roleRecord, writes));
            vigil.watch(round);
        }
        return state;
    }

    boolean holds(Item entry, Role role, long roleVersion) {
        return role.isValue(entry, rules) && rules.outlivesRole(Records.stamp(entry), roleVersion);
    }

    /** Returns a query's result, if none of its tables has changed since it was read. */
    @Nullable
    Object getResult(CacheKey key, List<Address> tables, Work work) {
        Address address = key.address;
        Role role = key.role;
        if (address == null || writers.owe(address.server()) || !rules.mayHit(work.wroteAny(tables))) {
            return null;
        }
        int server = address.server();
        long span = ledger.span(server);
        try (Scratch scratch = Scratch.borrow()) {
            if (ledger.peek(address, server, scratch.key, scratch.item)
                    && role.isValue(scratch.item, rules)
                    && isKnownToHold(Records.stamp(scratch.item), server, role, tables)
                    && ledger.span(server) == span) {
                return role.decode(key, scratch.item);
            }
        }
        Round round = new Round(servers);
        Item entry = round.read(server, Action.FIND, address, Item.FOREVER);
        Item region = round.readCommon(server, role.record);
        List<Item> logs = new ArrayList<>(tables.size());
        tables.forEach(table -> logs.add(round.readCommon(server, table)));
        round.make();
        if (round.era(server) == null) {
            return null;
        }
        if (role.isValue(entry, rules) && areQuiet(region, logs, Records.stamp(entry))) {
            return role.decode(key, entry);
        }
        if (!areQuiet(region, logs, work.snapshot().in(round.era(server), server))) {
            work.missedInVain(key);
        }
        vigil.watch(round);
        return null;
    }

    private boolean areQuiet(Item region, List<Item> tables, long snapshot) {
        for (Item table : tables) {
            if (!rules.tableIsQuiet(table, snapshot)) {
                return false;
            }
        }
        return rules.roleIsQuiet(region, snapshot);
    }

    private boolean isKnownToHold(long stamp, int server, Role role, List<Address> tables) {
        try (Scratch log = Scratch.borrow()) {
            for (Address table : tables) {
                if (!ledger.peek(table, server, log.key, log.item) || !rules.tableIsQuiet(log.item, stamp)) {
                    return false;
                }
            }
            return ledger.peek(role.record, server, log.key, log.item) && rules.roleIsQuiet(log.item, stamp);
        }
    }
}
