package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Ledger;
import dev.flagstone.engine.Trip;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A {@link Ledger} on a fleet. Its records are bare items, under names that no cache can have:
 *
 * <pre>
 *   ~~ledger:namespace                 the marker, which tells when the server has been flushed
 *   ~~ledger:namespace/:name           a common record
 *   ~~ledger:namespace/section:key     any other
 * </pre>
 */
public final class RemoteLedger implements Ledger {
    /** What is left of an item's size for the server's header, the name, and appends. */
    private static final int RESERVE = 512;

    private final Fleet fleet;
    private final String root;
    private final byte[] marker;
    private final KeyLayout commons;

    RemoteLedger(Fleet fleet, String namespace) {
        this.fleet = fleet;
        this.root = "~~ledger:" + KeyLayout.escapeName(namespace);
        this.marker = KeyLayout.controlKey(root.substring(2));
        this.commons = KeyLayout.under(root + "/:");
    }

    static final class Name implements Address {
        final byte[] bytes;
        private final int server;

        private Name(byte[] bytes, int server) {
            this.bytes = bytes;
            this.server = server;
        }

        @Override
        public int server() {
            return server;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Name name && Arrays.equals(bytes, name.bytes);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(bytes);
        }
    }

    /** Returns the section of this name, which must not be empty. */
    public Section section(String name) {
        KeyLayout layout = KeyLayout.under(root + "/" + KeyLayout.escapeName(name) + ":");
        return new Section() {
            @Override
            public Address address(byte[] key) {
                byte[] bytes = nameIn(layout, key);
                return new Name(bytes, fleet.positionOf(bytes));
            }

            @Override
            public int maxSize() {
                return fleet.maxItemSize() - RESERVE;
            }
        };
    }

    private static byte[] nameIn(KeyLayout layout, byte[] bytes) {
        Key key = Key.of(bytes);
        byte[] name = layout.name(key);
        return name.length <= KeyLayout.MAX_NAME ? name : layout.hashed(key);
    }

    @Override
    public int servers() {
        return fleet.nodes.size();
    }

    @Override
    public boolean isLocal() {
        return false;
    }

    @Override
    public Address common(String name) {
        return new Name(nameIn(commons, name.getBytes(UTF_8)), Address.EVERY_SERVER);
    }

    @Override
    public boolean peek(Address record, int server, Key spare, Item into) {
        return false;
    }

    @Override
    public long version(Address common, int server) {
        return 0;
    }

    @Override
    public void make(List<Trip> trips) {
        List<Journey> journeys = new ArrayList<>(trips.size());
        try {
            for (Trip trip : trips) {
                Journey journey = new Journey(trip, fleet.nodes.get(trip.server), marker);
                journeys.add(journey);
                journey.send();
            }
        } finally {
            // The calls that are out refer to the caller's items.
            journeys.forEach(Journey::await);
        }
        journeys.forEach(Journey::finish);
    }
}
