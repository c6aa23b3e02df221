package dev.flagstone.transport;

/** What a store does while a key's server cannot be used. */
public enum OnOutage {
    /** The call throws a {@link ServerException}. */
    FAIL,
    /** The key reads as absent. A write becomes a delete, which reaches the server before this JVM uses it again. */
    BYPASS
}
