package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip.Action;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The records that stand for what was changed. One thread at a time adds to it, and any may look. */
final class WriteSet {
    /** Past so many entries, a further one stands for its whole role. That bounds the memory, and the size of a trip. */
    static final int MAX_ENTRIES = 10_000;

    final Set<Address> commons = ConcurrentHashMap.newKeySet();
    final Map<Address, Role> entries = new ConcurrentHashMap<>();

    /** What the entries were chosen by, for each row's trail. It is checked when they are marked. */
    final Map<Address, Moves.Premise> premises = new ConcurrentHashMap<>(0);

    /** Entities whose rows are new, and so have left no collection. Only for the thread that adds. */
    private final Set<Object> inserted = Collections.newSetFromMap(new IdentityHashMap<>(0));

    boolean isEmpty() {
        return commons.isEmpty() && entries.isEmpty() && premises.isEmpty();
    }

    boolean isFull() {
        return entries.size() >= MAX_ENTRIES;
    }

    void add(Address common) {
        commons.add(common);
    }

    void add(CacheKey key) {
        if (key.address == null) {
            clear(key.role);
        } else {
            add(key.address, key.role);
        }
    }

    private void add(Address entry, Role role) {
        if (!isFull()) {
            entries.put(entry, role);
            add(role.writes);
        } else if (!entries.containsKey(entry)) {
            clear(role);
        }
    }

    /** Adds all entries of a role. */
    void clear(Role role) {
        add(role.record);
        add(role.moves);
    }

    void move(Address trail, Role role) {
        if (isFull()) {
            clear(role);
        } else {
            entries.put(trail, role);
        }
    }

    void presume(Address trail, Moves.Premise premise) {
        if (premises.size() >= MAX_ENTRIES) {
            clear(premise.role());
        } else {
            premises.putIfAbsent(trail, premise);
        }
    }

    void insert(Object entity) {
        if (inserted.size() < MAX_ENTRIES) {
            inserted.add(entity);
        }
    }

    boolean hasInserted(@Nullable Object entity) {
        return inserted.contains(entity);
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
                    added.clear(role);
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
