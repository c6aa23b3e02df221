package dev.flagstone.jcache;

import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryEventFilter;

/**
 * Lets a listener of a cache on servers hear only the writes through its own cache object, and no expiry. That is for
 * work which must be done once, and not once in each JVM. In the process it passes every event.
 */
public final class OwnEventsFilter<K, V> implements CacheEntryEventFilter<K, V> {
    @Override
    public boolean evaluate(CacheEntryEvent<? extends K, ? extends V> event) {
        return !(event instanceof Event<?, ?> ours && ours.isFromElsewhere());
    }
}
