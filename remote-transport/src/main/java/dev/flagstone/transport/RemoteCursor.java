package dev.flagstone.transport;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the cache's names on one server after another, and reads each item when its turn comes. */
final class RemoteCursor implements Cursor {
    private final RemoteStore store;
    private final KeyLayout layout;
    private final List<Node> nodes;
    private int position;
    private @Nullable Spool names;

    /** The name whose read failed, to be tried again. */
    private byte @Nullable [] pending;

    RemoteCursor(RemoteStore store, KeyLayout layout, List<Node> nodes) {
        this.store = store;
        this.layout = layout;
        this.nodes = nodes;
    }

    @Override
    public boolean next(Key key, Item item) {
        store.checkOpen();
        for (; position < nodes.size(); position++) {
            try {
                if (nextOn(nodes.get(position), key, item)) {
                    return true;
                }
            } catch (ServerException e) {
                store.bypass(e);
            }
            if (names != null) {
                names.close();
            }
            names = null;
            pending = null;
        }
        return false;
    }

    private boolean nextOn(Node node, Key key, Item item) {
        if (names == null) {
            names = Dump.of(node, layout);
        }
        while (pending != null || (pending = names.next()) != null) {
            Slot slot = new Slot(node, layout, pending, null);
            Entry entry = slot.read(item, false);
            pending = null;
            if (entry.live && identify(slot, entry, key)) {
                entry.describe(item);
                return true;
            }
        }
        return false;
    }

    /** Sets the key, and returns whether it leads back here. Another client's item need not. */
    private boolean identify(Slot slot, Entry entry, Key key) {
        key.asPlain();
        if (!layout.keyOf(slot.name, key)) {
            byte[] carried = entry.envelope.key;
            if (carried == null || carried.length > Key.MAX_LENGTH) {
                return false;
            }
            key.set(carried, 0, carried.length);
        }
        Slot proper = store.slot(key);
        return proper.node == slot.node && Arrays.equals(proper.name, slot.name);
    }
}
