package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;

/**
 * The records that decide whether an entry may be filled, read in this order.
 *
 * @param role the log of the writers that may have changed all entries of the role
 * @param writes the log of those that changed any
 */
record Sighting(CacheKey key, Round round, Item entry, Item role, Item writes) {}
