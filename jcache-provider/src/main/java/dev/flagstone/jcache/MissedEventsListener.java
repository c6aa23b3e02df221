package dev.flagstone.jcache;

import javax.cache.Cache;

/**
 * For a {@link javax.cache.event.CacheEntryListener} of a cache on servers that has to know when it has missed events:
 * because it fell too far behind, or because the link to a server was broken.
 */
public interface MissedEventsListener {
    /** Called on the listener's own thread once events arrive again, so what it reads now stays up to date. */
    void onMissedEvents(Cache<?, ?> cache, String reason);
}
