/**
 * JSR-107 on a {@link dev.flagstone.engine.Store}.
 *
 * <p>{@link dev.flagstone.jcache.FlagstoneCache} checks arguments and says what each operation means. A read, and a
 * write that no user code has to see, is one call of the store, through {@code Entries}. Every other operation is a
 * {@code Change}, which {@code Changes} carries out in the same steps each time:
 *
 * <pre>
 *   lock the key, read -&gt; the operation decides -&gt; encode -&gt; cache writer -&gt; store -&gt; queue events
 *       -&gt; unlock -&gt; synchronous listeners
 * </pre>
 *
 * {@code BulkWrites} and {@code Loading} take many keys through those steps at once. The steps are the same on servers;
 * {@code RemoteEntries} adds what holds only there, and {@code Batches} saves round trips.
 *
 * <p>The patterns are built from the same steps. {@code Refreshing} and {@code Counters} make changes; {@code
 * WriteBehind} stands in for the cache writer; {@code Forms} has the items that they store. Only {@code Locks} is apart.
 */
@NullMarked
package dev.flagstone.jcache;

import org.jspecify.annotations.NullMarked;
