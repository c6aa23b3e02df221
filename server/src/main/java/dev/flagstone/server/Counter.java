package dev.flagstone.server;

/** What the event loops count. In lower case, these are the names in {@code stats}. */
enum Counter {
    TOTAL_CONNECTIONS,
    REJECTED_CONNECTIONS,
    CMD_SET,
    CMD_FLUSH,
    CMD_META,
    GET_HITS,
    GET_MISSES,
    DELETE_MISSES,
    DELETE_HITS,
    INCR_MISSES,
    INCR_HITS,
    DECR_MISSES,
    DECR_HITS,
    CAS_MISSES,
    CAS_HITS,
    CAS_BADVAL,
    TOUCH_HITS,
    TOUCH_MISSES,
    STORE_TOO_LARGE,
    STORE_NO_MEMORY,
    AUTH_CMDS,
    AUTH_ERRORS,
    SSL_HANDSHAKE_ERRORS,
    IDLE_KICKS,
    BYTES_READ,
    BYTES_WRITTEN,
    CONN_YIELDS,
    TOTAL_ITEMS
}
