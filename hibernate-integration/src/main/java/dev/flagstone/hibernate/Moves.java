package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip;
import dev.flagstone.engine.Trip.Action;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds out whether a row was still where its writer had loaded it: in that owner's collection, or under that natural
 * id. If another has moved it since, nobody knows which entry it now leaves, and the whole role is invalidated.
 *
 * <p>A writer that moves a row marks the row's <i>trail</i>, and one that may have moved any marks {@link Role#moves}.
 * It does so before it commits, and so before the next writer of the row gets its lock, and reads both on its own trip.
 */
final class Moves {
    /** That a row has not moved within a role since a snapshot. */
    record Premise(Role role, Snapshot since) {}

    private record Check(Address trail, Premise premise, Item ofRow, Item ofRole) {}

    private record Place(int server, Role role) {}

    private final Round round;
    private final List<Check> checks = new ArrayList<>();

    /** Adds the reads to a round, ahead of the writer's own marks. */
    Moves(Round round, WriteSet changed, WriteSet marked) {
        this.round = round;
        Map<Place, Item> logs = new HashMap<>();
        changed.premises.forEach((trail, premise) -> {
            Address moves = premise.role.moves;
            if (!changed.commons.contains(moves)
                    && !marked.commons.contains(moves)
                    && !marked.entries.containsKey(trail)) {
                int server = trail.server();
                Item ofRole =
                        logs.computeIfAbsent(new Place(server, premise.role), at -> round.readCommon(server, moves));
                checks.add(new Check(trail, premise, round.read(server, Action.FIND, trail, Item.FOREVER), ofRole));
            }
        });
    }

    /** Returns what must be marked as well, once the round has been made. */
    WriteSet unforeseen() {
        WriteSet more = new WriteSet();
        for (Check check : checks) {
            int server = check.trail.server();
            long since = check.premise.since.in(round.era(server), server);
            boolean hasTrail = check.ofRow.version() != Trip.UNKNOWN || check.ofRow.length() > 0;
            if (since == Snapshot.NONE
                    || !Records.isQuiet(check.ofRole, since)
                    || (hasTrail && !Records.isQuiet(check.ofRow, since))) {
                // Only this row may move. To say that any may would make each overlapping writer say so in turn.
                more.add(check.premise.role.record);
                more.move(check.trail, check.premise.role);
            }
        }
        return more;
    }
}
