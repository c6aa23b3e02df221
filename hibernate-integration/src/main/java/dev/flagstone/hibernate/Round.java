package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Trip;
import dev.flagstone.engine.Trip.Action;
import dev.flagstone.engine.Trip.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One round trip, to any number of servers at once. */
final class Round {
    final List<Trip> trips = new ArrayList<>(1);

    private final Servers servers;
    private final @Nullable Trip[] byServer;
    private final @Nullable Era[] eras;

    Round(Servers servers) {
        this.servers = servers;
        this.byServer = new Trip[servers.count()];
        this.eras = new Era[servers.count()];
    }

    Trip to(int server) {
        Trip trip = byServer[server];
        if (trip == null) {
            trip = new Trip(server);
            byServer[server] = trip;
            trips.add(trip);
        }
        return trip;
    }

    /** Returns the item that will hold the record. One that is created for this lives for {@code ttl}. */
    Item read(int server, Action action, Address record, long ttl) {
        Item into = new Item();
        into.ttl(ttl);
        to(server).add(action, record, into);
        return into;
    }

    Item readCommon(int server, Address record) {
        return read(server, Action.READ, record, Item.FOREVER);
    }

    /** Stores a record, unless the server has left the era in which that was decided. */
    void store(int server, Era era, Address record, Item item) {
        to(server).epoch = era.epoch;
        to(server).add(Action.STORE, record, item);
    }

    void make() {
        if (trips.isEmpty()) {
            return;
        }
        servers.ledger.make(trips);
        Round repairs = null;
        for (Trip trip : trips) {
            eras[trip.server] = servers.learnFrom(trip);
            for (Step step : trip.steps) {
                if (!step.isSettled && trip.failure == null && Records.logSize(step.item) > 0) {
                    step.item.version(Trip.UNKNOWN);
                    // An open writer will settle it. One that has appended its release may have died right after.
                    if (Records.openWriters(step.item).isEmpty()) {
                        repairs = repairs != null ? repairs : new Round(servers);
                        repairs.to(trip.server).add(Action.SETTLE, step.record, step.item);
                    }
                }
            }
        }
        if (repairs != null) {
            repairs.make();
        }
    }

    /** Returns the era that the trip to a server met, or null if it failed. */
    @Nullable
    Era era(int server) {
        return eras[server];
    }
}
