package dev.flagstone.engine;

import dev.flagstone.engine.Ledger.Address;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps that one server of a {@link Ledger} takes in order, though not atomically. A trip may be made twice. */
public final class Trip {
    /** The version of a record that is absent, or that cannot be trusted. It is above every real one. */
    public static final long UNKNOWN = Long.MAX_VALUE;

    /** What a step does with its record and its item. The item's time to live applies wherever a record is written. */
    public enum Action {
        /** Copies the record into the item. */
        FIND,
        /** Likewise, after creating it empty if it is absent. */
        READ,
        /** Appends the item's bytes, creating the record if it is absent. If there is no room, deletes it. */
        APPEND,
        /** Gives the record a new version, and so {@linkplain Step#isSettled settles} it. */
        SETTLE,
        /** Replaces the record if it has the item's version, which may be {@link Store#ANY_VERSION}. */
        STORE,
        DELETE
    }

    /** One step, and what came of it. */
    public static final class Step {
        public final Action action;
        public final Address record;
        public final Item item;

        /**
         * After a read of a record that was appended to, whether its version can be believed. On stock memcached an
         * append can lower a version for a moment.
         */
        public boolean isSettled = true;

        private Step(Action action, Address record, Item item) {
            this.action = action;
            this.record = record;
            this.item = item;
        }
    }

    public final int server;
    public final List<Step> steps = new ArrayList<>(4);

    /**
     * Names the span of time in which the server has neither started its versions again nor lost all its records. A
     * trip that is made sets it. If it is set beforehand, the trip fails rather than meet versions of another span.
     */
    public @Nullable Object epoch;

    /** Whether to try for a whole timeout, even if the server is known to be down. */
    public boolean insists;

    /** The highest version that the trip met or gave. */
    public long highest;

    /** Why the trip was not made, or only in part. */
    public @Nullable RuntimeException failure;

    public Trip(int server) {
        this.server = server;
    }

    public Step add(Action action, Address record, Item item) {
        Step step = new Step(action, record, item);
        steps.add(step);
        return step;
    }
}
