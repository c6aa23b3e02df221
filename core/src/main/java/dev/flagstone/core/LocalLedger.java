package dev.flagstone.core;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Ledger;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Trip;
import dev.flagstone.engine.Trip.Step;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * A {@link Ledger} in this process. Common records are on the heap, where nothing evicts them. The others lie in any
 * number of {@link Store}s, so they take their versions from the ledger, and end in them. Reads take no lock.
 */
public final class LocalLedger implements Ledger {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    /** A common record has existed since the beginning. */
    private static final long FIRST_VERSION = 1;

    private final AtomicLong versions = new AtomicLong(FIRST_VERSION);
    private final AtomicInteger sections = new AtomicInteger();
    private final Map<String, Common> commons = new ConcurrentHashMap<>();
    private final Object[] locks = new Object[256];

    public LocalLedger() {
        Arrays.setAll(locks, i -> new Object());
    }

    /** A record, as far as the steps need it. Writes hold its lock. */
    private interface Place extends Address {
        boolean read(Key spare, Item into);

        /** Returns false if there is no room. */
        boolean write(Key spare, Item item, long version);

        void delete(Key spare);
    }

    private final class Common implements Place {
        @SuppressWarnings("ArrayRecordComponent") // Never compared.
        private record Content(byte[] bytes, long version) {}

        private volatile Content content = new Content(new byte[0], FIRST_VERSION);

        @Override
        public int server() {
            return EVERY_SERVER;
        }

        @Override
        public boolean read(Key spare, Item into) {
            Content now = content;
            into.set(now.bytes, 0, now.bytes.length);
            into.version(now.version);
            return true;
        }

        @Override
        public boolean write(Key spare, Item item, long version) {
            content = new Content(item.toByteArray(), version);
            return true;
        }

        @Override
        public void delete(Key spare) {
            content = new Content(new byte[0], versions.incrementAndGet());
        }
    }

    /** A section, whose keys begin with its number. */
    public final class Shelf implements Section {
        private final Store store;
        private final int number = sections.incrementAndGet();

        private Shelf(Store store) {
            this.store = store;
        }

        @Override
        public Address address(byte[] key) {
            return new Stored(this, key);
        }

        @Override
        public int maxSize() {
            return store.maxValueSize() - Long.BYTES;
        }

        /** Shows each record to the action, which must not keep it. */
        public void forEach(Consumer<Item> action) {
            Key key = new Key();
            Item item = new Item();
            for (Cursor cursor = store.scan(); cursor.next(key, item); ) {
                if ((int) INT.get(key.array(), 0) == number) {
                    takeVersion(item);
                    action.accept(item);
                }
            }
        }
    }

    private static final class Stored implements Place {
        private final Shelf shelf;
        private final byte[] key;

        Stored(Shelf shelf, byte[] key) {
            this.shelf = shelf;
            this.key = key;
        }

        @Override
        public int server() {
            return 0;
        }

        @Override
        public boolean read(Key spare, Item into) {
            boolean found = shelf.store.get(keyIn(spare), into);
            if (found) {
                takeVersion(into);
            }
            return found;
        }

        @Override
        public boolean write(Key spare, Item item, long version) {
            int length = item.length();
            LONG.set(item.resize(length + Long.BYTES), length, version);
            boolean stored = shelf.store.put(keyIn(spare), item).applied();
            item.resize(length);
            return stored;
        }

        @Override
        public void delete(Key spare) {
            shelf.store.delete(keyIn(spare));
        }

        private Key keyIn(Key spare) {
            byte[] array = spare.resize(Integer.BYTES + key.length);
            INT.set(array, 0, shelf.number);
            System.arraycopy(key, 0, array, Integer.BYTES, key.length);
            return spare;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Stored stored && shelf == stored.shelf && Arrays.equals(key, stored.key);
        }

        @Override
        public int hashCode() {
            return 31 * Arrays.hashCode(key) + shelf.number;
        }
    }

    private static void takeVersion(Item item) {
        int length = item.length() - Long.BYTES;
        item.version((long) LONG.get(item.resize(length), length));
    }

    /** Returns a new section in the store, which it may share with other sections of this ledger alone. */
    public Shelf section(Store store) {
        return new Shelf(store);
    }

    @Override
    public int servers() {
        return 1;
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public Address common(String name) {
        return commons.computeIfAbsent(name, unused -> new Common());
    }

    @Override
    public boolean peek(Address record, int server, Key spare, Item into) {
        return ((Place) record).read(spare, into);
    }

    @Override
    public long version(Address common, int server) {
        return ((Common) common).content.version;
    }

    @Override
    public void make(List<Trip> trips) {
        try (Scratch scratch = Scratch.borrow()) {
            for (Trip trip : trips) {
                for (Step step : trip.steps) {
                    synchronized (locks[step.record.hashCode() & (locks.length - 1)]) {
                        take(step, (Place) step.record, scratch.key, scratch.item);
                    }
                }
                trip.highest = versions.get();
                trip.epoch = this;
            }
        }
    }

    private void take(Step step, Place place, Key key, Item old) {
        Item item = step.item;
        switch (step.action) {
            case FIND, READ -> {
                long ttl = item.ttl();
                if (!place.read(key, item)) {
                    item.resize(0);
                    item.ttl(ttl);
                    item.version(step.action == Trip.Action.READ ? write(place, key, item) : Trip.UNKNOWN);
                }
            }
            case APPEND -> {
                int length = place.read(key, old) ? old.length() : 0;
                System.arraycopy(item.array(), 0, old.resize(length + item.length()), length, item.length());
                old.ttl(item.ttl());
                old.flags(0);
                old.lifespan(Item.FOREVER);
                if (write(place, key, old) == Trip.UNKNOWN) {
                    place.delete(key);
                }
            }
            case STORE -> {
                if (item.version() == Store.ANY_VERSION || (place.read(key, old) && old.version() == item.version())) {
                    write(place, key, item);
                }
            }
            case DELETE -> place.delete(key);
            case SETTLE -> {}
        }
    }

    private long write(Place place, Key key, Item item) {
        long version = versions.incrementAndGet();
        return place.write(key, item, version) ? version : Trip.UNKNOWN;
    }
}
