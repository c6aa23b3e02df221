package dev.flagstone.engine;

/** How a full store chooses what to give up. Expired items always go before live ones. */
public enum Eviction {
    /** Recency with admission by frequency, tuning itself to the workload. */
    ADAPTIVE,
    /** Recency alone: the oldest item goes, unless it was read since its last turn. */
    LRU,
    /** Nothing is given up: a write that does not fit is refused. */
    NONE
}
