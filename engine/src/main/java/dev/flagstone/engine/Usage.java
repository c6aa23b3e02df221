package dev.flagstone.engine;

/**
 * What a store holds and has lost.
 *
 * @param entries the items held, with expired ones that are not yet reclaimed
 * @param bytes the memory that those items take, headers included
 * @param evictions the live items given up for room
 * @param expirations the expired items reclaimed
 */
public record Usage(long entries, long bytes, long evictions, long expirations) {
    public Usage plus(Usage other) {
        return new Usage(
                entries + other.entries,
                bytes + other.bytes,
                evictions + other.evictions,
                expirations + other.expirations);
    }
}
