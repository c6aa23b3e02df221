/**
 * The store in this process. {@link dev.flagstone.engine.slab.SlabMemory} is the way in.
 *
 * <pre>
 *                  Shard 0      Shard 1     ...     a lock, slabs, a sweep
 *   SlabStore A    Table        Table
 *   SlabStore B    Table        Table               an index, a policy, leases
 * </pre>
 *
 * <p>A memory is cut into shards, and a key's hash picks one. All that a write touches lies behind that shard's lock,
 * and no thread holds two. The stores of a memory share each shard's pages, so an empty store costs next to nothing.
 *
 * <p>Reads take no lock. They copy, and then check that neither the index's sequence nor the item's version has moved.
 * Until then they may be looking at memory that was reused, so all that they do is safe on garbage.
 *
 * <p>Eviction ignores size classes: the policy picks the victim that it likes least, whatever its size. A class that
 * gathers a page's worth of free chunks is compacted, and the page is anyone's. So memory follows demand between
 * classes, stores and shards, with no rebalancing rule.
 *
 * <p>The heap may run out at any allocation. A change therefore allocates before it links, or undoes what it began.
 */
@NullMarked
package dev.flagstone.engine.slab;

import org.jspecify.annotations.NullMarked;
