package dev.flagstone.hibernate;

import dev.flagstone.engine.Ledger;
import dev.flagstone.engine.Ledger.Address;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The logs of the tables, which are kept only for the sake of cached queries. Thread-safe. */
final class Tables {
    /** Stands for every table, to a native query that names none. */
    final Address any;

    private final Ledger ledger;
    private final boolean areLogged;
    private final Map<String, Address> bySpace = new ConcurrentHashMap<>();

    Tables(Ledger ledger, boolean areLogged) {
        this.ledger = ledger;
        this.areLogged = areLogged;
        this.any = ledger.common("t");
    }

    /** Returns one name for all the ways to spell a table. Two tables with one name only invalidate each other. */
    static String nameOf(String space) {
        return space.substring(space.lastIndexOf('.') + 1)
                .replaceAll("[\"`\\[\\]]", "")
                .toLowerCase(Locale.ROOT);
    }

    private Address record(String space) {
        Address known = bySpace.get(space);
        return known != null ? known : bySpace.computeIfAbsent(space, unused -> ledger.common("t." + nameOf(space)));
    }

    List<Address> readBy(@Nullable Collection<String> spaces) {
        if (spaces == null || spaces.isEmpty()) {
            return List.of(any);
        }
        List<Address> records = new ArrayList<>(spaces.size());
        spaces.forEach(space -> records.add(record(space)));
        return records;
    }

    void written(Collection<String> spaces, WriteSet changes) {
        if (areLogged) {
            changes.add(any);
            spaces.forEach(space -> changes.add(record(space)));
        }
    }
}
