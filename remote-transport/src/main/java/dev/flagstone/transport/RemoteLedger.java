package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Ledger;
import dev.flagstone.engine.Trip;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Ledger} on a fleet. Its records are bare items, under names that no cache can have:
 *
 * <pre>
 *   ~~ledger:namespace                 the marker, which tells when the server has been flushed
 *   ~~ledger:namespace/:name           a common record
 *   ~~ledger:namespace/section:key     any other
 * </pre>
 *
 * <p>The records of a section with a near cache are kept as they are read, under their names. Common records have a near
 * cache of their own. One is kept only once it has been peeked at, since each copy costs its writers a recall.
 */
public final class RemoteLedger implements Ledger {
    /** What is left of an item's size for the server's header, the name, and appends. */
    private static final int RESERVE = 512;

    private static final long COMMON_BYTES = 8 << 20;

    private final Fleet fleet;
    private final String root;
    private final byte[] marker;
    private final KeyLayout commons;
    private volatile @Nullable Copies commonCopies;

    RemoteLedger(Fleet fleet, String namespace) {
        this.fleet = fleet;
        this.root = root(namespace);
        this.marker = KeyLayout.controlKey(root.substring(2));
        this.commons = KeyLayout.under(root + "/:");
    }

    static String root(String namespace) {
        return "~~ledger:" + KeyLayout.escapeName(namespace);
    }

    static final class Name implements Address {
        final byte[] bytes;
        private final int server;

        /** Where its copies go, if anywhere. */
        private volatile @Nullable Copies copies;

        private Name(byte[] bytes, int server, @Nullable Copies copies) {
            this.bytes = bytes;
            this.server = server;
            this.copies = copies;
        }

        Copies.@Nullable Ticket ticket(int on) {
            Copies near = copies;
            return near == null ? null : near.ticket(on, keyOf(on, bytes, new Key()));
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
        return section(layoutOf(name), null);
    }

    /**
     * Opens a near cache of so many bytes, which lasts as long as the fleet. Returns what makes the sections that share it.
     *
     * @throws UnsupportedOperationException as {@link Fleet#checkNearCaches}
     */
    public synchronized Function<String, Section> nearSections(long bytes) {
        if (commonCopies == null) {
            commonCopies = copiesOf(List.of(commons), COMMON_BYTES);
        }
        List<KeyLayout> layouts = new CopyOnWriteArrayList<>();
        Copies copies = copiesOf(layouts, bytes);
        return name -> {
            KeyLayout layout = layoutOf(name);
            layouts.add(layout);
            return section(layout, copies);
        };
    }

    private Copies copiesOf(List<KeyLayout> layouts, long bytes) {
        Copies.Naming naming = (server, name, into) -> {
            keyOf(server, name, into);
            return layouts.stream().anyMatch(layout -> layout.covers(name));
        };
        return new Copies(fleet, bytes, marker, naming).start();
    }

    /** A common record has one name on every server, so the key of a copy ends in the server's position. */
    private static Key keyOf(int server, byte[] name, Key into) {
        byte[] array = into.resize(name.length + 2);
        System.arraycopy(name, 0, array, 0, name.length);
        array[name.length] = (byte) (server >> Byte.SIZE);
        array[name.length + 1] = (byte) server;
        into.asPlain();
        return into;
    }

    private KeyLayout layoutOf(String section) {
        return KeyLayout.under(root + "/" + KeyLayout.escapeName(section) + ":");
    }

    private Section section(KeyLayout layout, @Nullable Copies copies) {
        return new Section() {
            @Override
            public Address address(byte[] key) {
                byte[] bytes = nameIn(layout, key);
                return new Name(bytes, fleet.positionOf(bytes), copies);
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
        return new Name(nameIn(commons, name.getBytes(UTF_8)), Address.EVERY_SERVER, null);
    }

    @Override
    public boolean peek(Address record, int server, Key spare, Item into) {
        Name name = (Name) record;
        Copies copies = name.copies;
        if (copies == null && name.server == Address.EVERY_SERVER) {
            name.copies = commonCopies;
        }
        return copies != null && copies.get(keyOf(server, name.bytes, spare), into, true);
    }

    @Override
    public long version(Address common, int server) {
        Item item = new Item();
        return peek(common, server, new Key(), item) ? item.version() : 0;
    }

    @Override
    public long span(int server) {
        return fleet.watch.latestSession(server);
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
            Journey.awaitAll(journeys);
        }
        journeys.forEach(Journey::finish);
    }
}
