package dev.flagstone.server;

/** The ways to store a value. */
enum Storage {
    SET,
    ADD,
    REPLACE,
    /** A replace of the item with the request's CAS. */
    CAS,
    APPEND,
    PREPEND
}
