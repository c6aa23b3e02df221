package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip.Action;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;

/** The records that stand for what was changed. One thread at a time adds to it, and any may look. */
final class WriteSet {
    /** Past so many entries, a further one stands for its whole role. That bounds the memory, and the size of a trip. */
    static final int MAX_ENTRIES = 10_000;

    final Set<Address> commons = ConcurrentHashMap.newKeySet();
    final Map<Address, Role> entries = new ConcurrentHashMap<>();

    boolean isEmpty() {
        return commons.isEmpty() && entries.isEmpty();
    }

    boolean isFull() {
        return entries.size() >= MAX_ENTRIES;
    }

    void add(Address common) {
        commons.add(common);
    }

    void add(CacheKey key) {
        if (key.address == null) {
            add(key.role.record);
        } else {
            add(key.address, key.role);
        }
    }

    private void add(Address entry, Role role) {
        if (!isFull()) {
            entries.put(entry, role);
            add(role.writes);
        } else if (!entries.containsKey(entry)) {
            add(role.record);
        }
    }

    boolean covers(Address entry, Role role) {
        return entries.containsKey(entry) || commons.contains(role.record);
    }

    /** Adds what the other set has on some servers, and returns the records that are new here. */
    WriteSet absorb(WriteSet other, IntPredicate servers) {
        WriteSet added = new WriteSet();
        added.commons.addAll(other.commons);
        other.entries.forEach((entry, role) -> {
            if (servers.test(entry.server()) && !entries.containsKey(entry)) {
                if (isFull()) {
                    added.add(role.record);
                } else {
                    entries.put(entry, role);
                    added.entries.put(entry, role);
                }
            }
        });
        added.commons.removeIf(common -> !commons.add(common));
        return added;
    }

    /**
     * Appends the lines to each record on one server. The common ones come first: a reader that finds an entry released
     * and evicted must find the release in its role's log.
     */
    void append(Round round, int server, Item lines, long ttl) {
        commons.forEach(common -> round.to(server).add(Action.APPEND, common, lines));
        Item mortal = Item.of(lines.toByteArray());
        mortal.ttl(ttl);
        for (Address entry : entries.keySet()) {
            if (entry.server() == server) {
                round.to(server).add(Action.APPEND, entry, mortal);
            }
        }
    }
}
