package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A remote store that reads from its {@link Copies} where it can. It writes as any other client does: the server
 * recalls this JVM's copy along with the rest.
 */
final class NearStore extends RemoteStore {
    private final Copies copies;

    NearStore(Fleet fleet, KeyLayout layout, long bytes) {
        super(fleet, layout);
        Copies.Naming naming = (server, name, into) -> layout.covers(name) && layout.keyOf(name, into);
        copies = new Copies(fleet, bytes, layout.marker, naming).start();
    }

    @Override
    public boolean get(Key key, Item into) {
        return copies.get(key, into, true) || fetch(key, into);
    }

    @Override
    public boolean peek(Key key, @Nullable Item into) {
        return copies.get(key, into != null ? into : new Item(), false) || super.peek(key, into);
    }

    private boolean fetch(Key key, Item into) {
        Slot slot = slot(key);
        Copies.Ticket ticket = ticket(slot, key);
        try {
            return found(slot, slot.node.call(read(slot, ticket, into)), ticket, into);
        } catch (ServerException e) {
            bypass(e);
            return false;
        }
    }

    @Override
    public boolean[] getAll(List<Key> keys, List<Item> into) {
        checkOpen();
        boolean[] found = new boolean[keys.size()];
        List<Integer> missed = new ArrayList<>();
        for (int i = 0; i < found.length; i++) {
            found[i] = copies.get(keys.get(i), into.get(i), true);
            if (!found[i]) {
                missed.add(i);
            }
        }
        Copies.@Nullable Ticket[] tickets = new Copies.Ticket[missed.size()];
        Bulk.run(
                missed.stream().map(i -> slot(keys.get(i))).toList(),
                (n, slot) -> {
                    tickets[n] = ticket(slot, keys.get(missed.get(n)));
                    return read(slot, tickets[n], into.get(missed.get(n)));
                },
                (n, slot, call) -> found[missed.get(n)] = found(slot, call, tickets[n], into.get(missed.get(n))),
                (slot, e) -> bypass(e));
        return found;
    }

    /** A name that is a hash does not tell which key is recalled. */
    private Copies.@Nullable Ticket ticket(Slot slot, Key key) {
        return slot.longKey != null ? null : copies.ticket(fleet.nodes.indexOf(slot.node), key);
    }

    private static Call read(Slot slot, Copies.@Nullable Ticket ticket, Item into) {
        Call call = slot.newCall().read(into, true);
        call.holder = ticket == null ? 0 : ticket.holder();
        return call;
    }

    private static boolean found(Slot slot, Call call, Copies.@Nullable Ticket ticket, Item into) {
        boolean found = slot.found(call, into);
        if (found && ticket != null && call.isHeld()) {
            ticket.fill(into, Math.min(into.ttl(), call.ttl));
        }
        return found;
    }

    @Override
    public void close() {
        super.close();
        copies.close();
    }
}
