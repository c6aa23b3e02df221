package dev.flagstone.engine;

import java.util.List;

/**
 * Records that are read several at a time, appended to, and replaced by version. Where a {@link Store} hides its
 * servers, a ledger shows them, because versions can be compared only on one: there, each write gives its record a
 * version above all before it. A ledger in this process has one server. Any record may be evicted. Thread-safe.
 */
public interface Ledger {
    /** Where a record lies. Two addresses of one record are equal. */
    interface Address {
        /** In place of a server, for a {@linkplain Ledger#common common} record. */
        int EVERY_SERVER = -1;

        int server();
    }

    /** A set of records, each on one server. */
    interface Section {
        Address address(byte[] key);

        /** Returns the most bytes that a record may be stored with. */
        int maxSize();
    }

    int servers();

    /** Returns whether a trip stays in this process, so that nothing is gained by batching. */
    boolean isLocal();

    /** Returns the address of a record that each server keeps for itself. */
    Address common(String name);

    /**
     * Copies the record {@code into}, and counts that as a use, if it can be had without leaving this process.
     *
     * @param spare may be overwritten
     */
    boolean peek(Address record, int server, Key spare, Item into);

    /** Returns the version of a common record, or 0 if it cannot be had without leaving this process. */
    long version(Address common, int server);

    /**
     * Returns a number that stays the same only while the versions that {@link #peek} and {@link #version} tell can be
     * compared with each other. Those of a server that has restarted cannot.
     */
    default long span(int server) {
        return 0;
    }

    /** Makes the trips, all at once. One that fails tells so itself. */
    void make(List<Trip> trips);
}
