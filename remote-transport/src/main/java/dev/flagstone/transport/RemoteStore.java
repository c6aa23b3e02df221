package dev.flagstone.transport;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Usage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One cache on a fleet. It finds each key's {@link Slot}, and decides what an outage means. */
sealed class RemoteStore implements Store permits NearStore {
    private static final int MAX_VIGILS = 4096;

    final Fleet fleet;
    final KeyLayout layout;

    /** The locks that {@link #tryLock} has met, so that it too gets past a dead holder. */
    private final Map<ByteBuffer, Vigil> vigils = new ConcurrentHashMap<>();

    private volatile boolean closed;

    RemoteStore(Fleet fleet, KeyLayout layout) {
        this.fleet = fleet;
        this.layout = layout;
    }

    @Override
    public boolean get(Key key, Item into) {
        return read(slot(key), into, true);
    }

    @Override
    public boolean peek(Key key, @Nullable Item into) {
        return read(slot(key), into, false);
    }

    private boolean read(Slot slot, @Nullable Item into, boolean countsAsUse) {
        try {
            return into == null
                    ? slot.look(new Item()).live
                    : slot.found(slot.node.call(slot.newCall().read(into, countsAsUse)), into);
        } catch (ServerException e) {
            bypass(e);
            return false;
        }
    }

    @Override
    public Outcome put(Key key, Item item, Mode mode, long version, @Nullable Item replaced) {
        Slot slot = slot(key);
        if (!fits(slot, item)) {
            return Outcome.TOO_LARGE;
        }
        boolean blind = mode == Mode.SET && version == ANY_VERSION && replaced == null;
        Turns.Turn turn = turnUnless(blind, slot);
        try {
            return blind && Slot.canSet(item)
                    ? slot.afterSet(slot.node.call(slot.set(item)), item)
                    : slot.put(item, mode, version, replaced != null ? replaced : new Item(), blind);
        } catch (ServerException e) {
            lose(slot, e);
            return Slot.needsItem(mode, version) ? Outcome.NOT_FOUND : Outcome.CREATED;
        } finally {
            end(turn);
        }
    }

    @Override
    public Outcome delete(Key key, long version, @Nullable Item removed) {
        Slot slot = slot(key);
        boolean blind = version == ANY_VERSION && removed == null;
        Item old = removed != null ? removed : new Item();
        Turns.Turn turn = turnUnless(blind, slot);
        try {
            return blind ? slot.afterRemove(slot.node.call(slot.remove(old)), old) : slot.delete(version, old);
        } catch (ServerException e) {
            lose(slot, e);
            return Outcome.NOT_FOUND;
        } finally {
            end(turn);
        }
    }

    private Turns.@Nullable Turn turnUnless(boolean blind, Slot slot) {
        if (blind) {
            fleet.turns.refuseOwn(slot.name);
            return null;
        }
        return fleet.turns.take(slot.name);
    }

    private static void end(Turns.@Nullable Turn turn) {
        if (turn != null) {
            turn.end();
        }
    }

    @Override
    public Outcome touch(Key key, long version, long ttlMillis) {
        Slot slot = slot(key);
        try {
            return new Retiming(slot).touch(version, ttlMillis);
        } catch (ServerException e) {
            lose(slot, e);
            return Outcome.NOT_FOUND;
        }
    }

    /** No outage is bypassed: any sum would be made up. */
    @Override
    public Outcome increment(Key key, long delta, Item counter, Mode mode) {
        Slot slot = slot(key);
        Counting counting = new Counting(slot, delta, counter);
        if (counting.tryOnServer()) {
            return Outcome.UPDATED;
        }
        Turns.Turn turn = fleet.turns.take(slot.name);
        try {
            return counting.complete(mode);
        } finally {
            turn.end();
        }
    }

    @Override
    public Lease lock(Key key, @Nullable Item into) {
        Slot slot = slot(key);
        return requireNonNull(lease(slot, fleet.turns.take(slot.name), true, into));
    }

    @Override
    public @Nullable Lease tryLock(Key key, @Nullable Item into) {
        Slot slot = slot(key);
        Turns.Turn turn = fleet.turns.tryTake(slot.name);
        return turn == null ? null : lease(slot, turn, false, into);
    }

    private @Nullable Lease lease(Slot slot, Turns.Turn turn, boolean wait, @Nullable Item into) {
        RemoteLease lease = new RemoteLease(this, slot, turn);
        Vigil known = vigils.remove(ByteBuffer.wrap(slot.name));
        Vigil vigil = known != null ? known : new Vigil();
        boolean granted = false;
        try {
            granted = lease.acquire(vigil, wait, into);
        } catch (ServerException e) {
            // The holder is told of no value, and so may leave out a write that it would have made.
            lose(slot, e);
            granted = true;
        } finally {
            if (!granted) {
                if (vigils.size() >= MAX_VIGILS) {
                    vigils.clear();
                }
                vigils.put(ByteBuffer.wrap(slot.name), vigil);
                turn.end();
            }
        }
        return granted ? lease : null;
    }

    @Override
    public boolean[] getAll(List<Key> keys, List<Item> into) {
        boolean[] found = new boolean[keys.size()];
        Bulk.run(
                slots(keys),
                (i, slot) -> slot.newCall().readInBulk(into.get(i)),
                (i, slot, call) -> found[i] = slot.found(call, into.get(i)),
                (slot, e) -> bypass(e));
        return found;
    }

    @Override
    public Outcome[] putAll(List<Key> keys, List<Item> items) {
        Outcome[] outcomes = new Outcome[keys.size()];
        Arrays.fill(outcomes, Outcome.CREATED);
        List<Slot> slots = slotsToWrite(keys);
        @Nullable Entry[] seen = readReplaced(slots, items);
        Bulk.run(
                slots,
                (i, slot) -> {
                    Item item = items.get(i);
                    if (!fits(slot, item)) {
                        outcomes[i] = Outcome.TOO_LARGE;
                        return null;
                    }
                    return Slot.canSet(item) ? slot.set(item) : slot.swap(seen[i], item);
                },
                (i, slot, call) -> {
                    Item item = items.get(i);
                    outcomes[i] = Slot.canSet(item) ? slot.afterSet(call, item) : slot.afterSwap(call, seen[i], item);
                },
                this::lose);
        return outcomes;
    }

    /** Reads the entries whose deadlines the items may keep. A server that fails here fails the writes as well. */
    private @Nullable Entry[] readReplaced(List<Slot> slots, List<Item> items) {
        @Nullable Entry[] seen = new Entry[slots.size()];
        // Other clients need the bare value, which rules out the stamp that a write in bulk would need.
        if (!layout.shared && !items.stream().allMatch(Slot::canSet)) {
            Bulk.run(
                    slots,
                    (i, slot) -> slot.newCall().read(new Item(), false),
                    (i, slot, call) -> seen[i] = new Entry(call, (Item) requireNonNull(call.into), slot.node),
                    (slot, e) -> {});
        }
        return seen;
    }

    @Override
    public Outcome[] deleteAll(List<Key> keys) {
        Outcome[] outcomes = new Outcome[keys.size()];
        Arrays.fill(outcomes, Outcome.NOT_FOUND);
        Bulk.run(
                slotsToWrite(keys),
                (i, slot) -> slot.remove(new Item()),
                (i, slot, call) -> outcomes[i] = slot.afterRemove(call, (Item) requireNonNull(call.into)),
                this::lose);
        return outcomes;
    }

    @Override
    public Cursor scan() {
        marker("iterated over");
        return new RemoteCursor(this, layout, fleet.nodes);
    }

    /** Deletes the marker on each server. The next call makes a new one, whose version is above all that is there. */
    @Override
    public void clear() {
        byte[] marker = marker("cleared");
        Bulk.run(
                fleet.nodes.stream()
                        .map(node -> new Slot(node, layout, marker, null))
                        .toList(),
                (i, slot) -> new Call(marker, null).write(Call.Write.DELETE),
                (i, slot, call) -> {},
                this::lose);
    }

    private byte[] marker(String action) {
        checkOpen();
        if (layout.marker == null) {
            throw new UnsupportedOperationException("A cache with an empty key-prefix cannot be " + action
                    + ", since nothing tells its keys from those of other clients.");
        }
        return layout.marker;
    }

    /** A server does not tell when an item expires, so the listener hears of none. */
    @Override
    public void onExpiry(@Nullable ExpiryListener listener) {
        checkOpen();
    }

    /** Counts what this process holds, which is nothing: a server keeps no figures by cache. */
    @Override
    public Usage usage() {
        return new Usage(0, 0, 0, 0);
    }

    @Override
    public int maxValueSize() {
        return fleet.maxItemSize() - Slot.OVERHEAD;
    }

    @Override
    public void close() {
        closed = true;
    }

    boolean fits(Slot slot, Item item) {
        if (item.reference() != null) {
            throw new IllegalArgumentException("A value cannot be stored by reference on a server");
        }
        return item.length() <= maxValueSize() && slot.fits(item.length());
    }

    Slot slot(Key key) {
        checkOpen();
        if (key.length() > Key.MAX_LENGTH || key.isObject()) {
            throw new IllegalArgumentException(
                    key.isObject()
                            ? "A server compares keys by their bytes, and cannot take an object key"
                            : "A key of " + key.length() + " bytes is over the limit of " + Key.MAX_LENGTH);
        }
        byte[] name = layout.name(key);
        Node node = fleet.nodeOf(name);
        return name.length <= KeyLayout.MAX_NAME
                ? new Slot(node, layout, name, null)
                : new Slot(node, layout, layout.hashed(key), key.toByteArray());
    }

    private List<Slot> slots(List<Key> keys) {
        checkOpen();
        List<Slot> slots = new ArrayList<>(keys.size());
        for (Key key : keys) {
            slots.add(slot(key));
        }
        return slots;
    }

    private List<Slot> slotsToWrite(List<Key> keys) {
        List<Slot> slots = slots(keys);
        slots.forEach(slot -> fleet.turns.refuseOwn(slot.name));
        return slots;
    }

    void checkOpen() {
        if (closed || fleet.isClosed()) {
            throw new IllegalStateException("The store is closed");
        }
    }

    /** Throws the failure, unless outages are bypassed. */
    void bypass(ServerException failure) {
        if (fleet.onOutage == OnOutage.FAIL) {
            throw failure;
        }
    }

    /** Like {@link #bypass}, for a write that the server may have missed. */
    void lose(Slot slot, ServerException failure) {
        bypass(failure);
        byte[] stale = slot.node.backlog.isFull() ? layout.marker : slot.name;
        if (stale == null) {
            throw new ServerException(
                    slot.node.server,
                    "has missed " + Backlog.MAX_KEYS + " writes, which is all "
                            + "that a cache with an empty key-prefix can make up for.",
                    failure);
        }
        slot.node.backlog.add(stale);
    }
}
