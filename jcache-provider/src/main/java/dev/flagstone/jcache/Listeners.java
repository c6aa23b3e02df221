package dev.flagstone.jcache;

import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** A cache's listeners. Events are queued inside their key's lock, which is what keeps them in order. */
final class Listeners<K, V> implements ExpiryListener {
    private final Cache<K, V> cache;
    private final Entries<K, V> entries;
    private final ClassLoader classLoader;
    private final List<Subscription<K, V>> subscriptions = new CopyOnWriteArrayList<>();
    private volatile boolean empty = true;

    Listeners(Cache<K, V> cache, Entries<K, V> entries, ClassLoader classLoader) {
        this.cache = cache;
        this.entries = entries;
        this.classLoader = classLoader;
    }

    boolean isEmpty() {
        return empty;
    }

    void add(CacheEntryListenerConfiguration<K, V> configuration) {
        subscriptions.add(new Subscription<>(configuration, classLoader));
        changed();
    }

    /** Stops queueing for those with this configuration, or for all. Returns them, to be closed with no lock held. */
    List<Subscription<K, V>> remove(@Nullable CacheEntryListenerConfiguration<K, V> configuration) {
        List<Subscription<K, V>> removed = subscriptions.stream()
                .filter(subscription -> configuration == null || configuration.equals(subscription.configuration))
                .toList();
        subscriptions.removeAll(removed);
        changed();
        return removed;
    }

    private void changed() {
        empty = subscriptions.isEmpty();
        entries.store.onExpiry(subscriptions.stream().anyMatch(each -> each.hears(EventType.EXPIRED)) ? this : null);
    }

    /** Takes over the key and the items. Without an outbox, no caller waits for the event. */
    void queue(EventType type, Key key, Item item, @Nullable Item old, @Nullable Outbox outbox) {
        for (Subscription<K, V> subscription : subscriptions) {
            if (subscription.hears(type)) {
                subscription.queue(key, new Event<>(cache, entries, type, key, item, old), outbox);
            }
        }
    }

    /** Has a writer wait for each listener that is far behind, also one that hears only of the expiries it causes. */
    void pace(Outbox outbox) {
        for (Subscription<K, V> subscription : subscriptions) {
            if (subscription.backlog.isLong()) {
                outbox.waitFor(subscription.backlog);
            }
        }
    }

    @Override
    public boolean ready() {
        return subscriptions.stream().noneMatch(each -> each.hears(EventType.EXPIRED) && each.backlog.isLong());
    }

    @Override
    public void expired(Key key, Item item) {
        if (!Forms.isAbsence(item)) {
            queue(EventType.EXPIRED, key, item, item, null);
        }
    }
}
