package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a server says became of an item. Each of the two items is as the server has it, with its CAS for a version, which
 * is 0 if there is none.
 *
 * @param kind as in docs/watch-protocol.md
 * @param marker the CAS of the cache's marker, or 0 if there is none
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Notice(char kind, byte[] name, long marker, Item before, Item after) {
    /** Returns what that means for the cache: nothing for a lock, a renewal or what was cleared. Opens the items. */
    List<Feed.Change> changes(KeyLayout layout, long floor) {
        Envelope was = Envelope.open(before.flags(), before);
        Envelope is = Envelope.open(after.flags(), after);
        Key key = key(layout, was.key != null ? was.key : is.key);
        // A marker that is missing comes back above all there is.
        long horizon = Math.max(floor, layout.marker != null && marker == 0 ? Connection.NO_MARKER : marker);
        boolean existed =
                before.version() != 0 && !was.vacant && (was.stamp != 0 ? was.stamp : before.version()) > horizon;
        boolean written = after.version() != 0 && !is.vacant;
        // The server adds to a counter that was cleared as to any other, and it stays cleared.
        boolean countedInVain = !existed && was.isCounter() && is.isCounter() && was.stamp == is.stamp;
        if (key == null || countedInVain || (written && is.version != 0)) {
            return List.of();
        }
        describe(before, was);
        describe(after, is);
        List<Feed.Change> changes = new ArrayList<>(2);
        if (written && (existed || kind != 'D')) {
            changes.add(new Feed.Change(key, existed ? before : null, after, false));
        }
        if (existed && (!written || kind == 'D')) {
            // Only a value that has expired gives way to a lock alone.
            changes.add(new Feed.Change(key, written ? after : before, null, kind != 'R'));
        }
        return changes;
    }

    private @Nullable Key key(KeyLayout layout, byte @Nullable [] longKey) {
        if (!layout.covers(name) || KeyLayout.isControlKey(name)) {
            return null;
        }
        Key key = new Key();
        return layout.keyOf(name, key) ? key : longKey != null ? Key.of(longKey) : null;
    }

    private static void describe(Item item, Envelope envelope) {
        item.flags(envelope.flags);
        item.annotated(envelope.annotated);
        item.version(envelope.version != 0 ? envelope.version : item.version());
    }
}
