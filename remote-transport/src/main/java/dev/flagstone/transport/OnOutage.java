package dev.flagstone.transport;

/** What a store does while a key's server cannot be used. */
public enum OnOutage {
    /** The call throws a {@link ServerException}. */
    FAIL,
    /** The key reads as absent. A write or lock becomes a delete, which the server gets before its next use. */
    BYPASS
}
