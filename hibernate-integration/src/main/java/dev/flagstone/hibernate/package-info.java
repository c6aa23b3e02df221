/**
 * Hibernate's second-level cache. Writers never fill it: they mark what they change before they commit, and release it
 * afterwards. Readers fill it, if they can show that what they read has not changed since their session began.
 *
 * <p>The cache is a {@link dev.flagstone.engine.Ledger}. Its versions are the only clock, and its records are:
 *
 * <ul>
 *   <li>an <i>entry</i> for each entity, collection, natural id or query result: perhaps a value, and then a log of the
 *       writers that have marked and released it. Any log makes the value unreadable, and that is the delete.
 *   <li>for each {@link dev.flagstone.hibernate.Role}, a log of the writers that may have changed all its entries, and
 *       one of those that changed any.
 *   <li>logs of the writers that have given rows another owner or natural id, for {@link
 *       dev.flagstone.hibernate.Moves}.
 *   <li>for each table, a log of its writers, which query results are checked against.
 * </ul>
 *
 * <p>A session's <i>snapshot</i> is the highest version that this JVM had seen when the session opened, or last ended a
 * transaction. A record is <i>quiet</i> if it has no open writer and its version is not above the snapshot. A release
 * follows its commit and raises the version, so what a quiet record stands for has not changed since the database took
 * the session's own snapshot. A later release either fails the fill's version check, or kills the filled value. An
 * evicted record comes back with a new version, and so reads as just changed.
 *
 * <p>{@link dev.flagstone.hibernate.Rules} has the rules, {@link dev.flagstone.hibernate.Lookups} and {@link
 * dev.flagstone.hibernate.Fills} apply them to readers, and {@link dev.flagstone.hibernate.Mark} to writers. {@link
 * dev.flagstone.hibernate.Statements} and {@link dev.flagstone.hibernate.Impact} find out what a session changes.
 */
@NullMarked
package dev.flagstone.hibernate;

import org.jspecify.annotations.NullMarked;
