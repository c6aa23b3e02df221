package dev.flagstone.jcache;

/**
 * A look inside a cache, beyond JSR-107's statistics. Each call gives the present figure. Servers keep no figures by
 * cache, so there the entries and bytes cost a pass over all keys, and the other figures are this JVM's.
 */
public interface FlagstoneCacheMXBean {
    /** Returns how many entries there are, remembered absences among them, or -1 with an empty key-prefix. */
    long getEntryCount();

    /** Returns the memory that they take; on servers, the bytes of their keys and values. Or -1, like the count. */
    long getBytes();

    /** Returns how many live entries were given up for room, or -1 on servers. */
    long getEvictionCount();

    /** Returns how many calls of a loader have ended. A bulk load is one call. */
    long getLoadCount();

    /** Returns how many of those threw. */
    long getLoadFailureCount();

    double getTotalLoadMillis();

    double getLongestLoadMillis();

    /** Returns how many keys have a write that write-behind has yet to make. */
    long getQueuedWriteCount();
}
