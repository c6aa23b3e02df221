package dev.flagstone.jcache;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way of changes to the cache writer. It sees each under its key's lock, before the cache takes it. */
sealed interface Writing<K, V> permits WriteThrough, WriteBehind {
    void write(Change<K, V> change);

    /** Takes changes of one intent. Those that it cannot take are abandoned, and the failure is returned. */
    @Nullable
    RuntimeException writeAll(List<Change<K, V>> changes);
}
