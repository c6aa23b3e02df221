package dev.flagstone.jcache;

import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * A cache's listeners. Events are queued inside their key's lock, which is what keeps them in order. On servers it is
 * {@link RemoteEvents} that does.
 */
final class Listeners<K, V> implements ExpiryListener {
    /** The time in which a holder of a key's lock may write it, and {@link #queue} the event. */
    interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    private static final Turn ANY_TIME = () -> {};

    private final Cache<K, V> cache;
    private final Entries<K, V> entries;
    private final ClassLoader classLoader;
    private final List<Subscription<K, V>> subscriptions = new CopyOnWriteArrayList<>();
    private volatile boolean empty = true;
    private volatile @Nullable RemoteEvents<K, V> remote;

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
        if (!(entries.store instanceof TranslatingStore store && listenTo(store))) {
            boolean hearsExpiry = subscriptions.stream().anyMatch(each -> each.hears(EventType.EXPIRED));
            entries.store.onExpiry(hearsExpiry ? this : null);
        }
    }

    /** Returns false if there is a server that reports no changes. */
    private boolean listenTo(TranslatingStore store) {
        RemoteEvents<K, V> events = remote;
        if (empty) {
            remote = null;
            if (events != null) {
                events.close();
            }
            return true;
        }
        if (events == null) {
            events = new RemoteEvents<>(this, store.remote());
            remote = events;
        }
        events.listen(subscriptions.stream().anyMatch(each -> each.configuration.isSynchronous()));
        return events.isComplete();
    }

    Turn turn(Key key) {
        RemoteEvents<K, V> events = remote;
        return events == null ? ANY_TIME : events.claim(key);
    }

    /** Takes over the key and the items. Without an outbox, no caller waits for the event. */
    void queue(EventType type, Key key, Item item, @Nullable Item old, @Nullable Outbox outbox) {
        RemoteEvents<K, V> events = remote;
        if (events != null) {
            events.own(
                    key,
                    type == EventType.REMOVED,
                    item.version(),
                    () -> queueForEach(
                            type, each -> each.queue(key, new Event<>(cache, entries, type, key, item, old), outbox)));
            return;
        }
        for (Subscription<K, V> subscription : subscriptions) {
            if (subscription.hears(type)) {
                var unused = subscription.queue(key, new Event<>(cache, entries, type, key, item, old), outbox);
            }
        }
    }

    /** Queues what a server has reported. Returns what completes when the synchronous listeners have had it. */
    CompletableFuture<?> report(EventType type, Key key, Item item, @Nullable Item old) {
        return queueForEach(type, each -> each.report(key, new Event<>(cache, entries, type, key, item, old)));
    }

    private CompletableFuture<?> queueForEach(
            EventType type, Function<Subscription<K, V>, CompletableFuture<?>> queue) {
        return CompletableFuture.allOf(subscriptions.stream()
                .filter(each -> each.hears(type))
                .map(queue)
                .toArray(CompletableFuture<?>[]::new));
    }

    void missed(String reason) {
        subscriptions.forEach(each -> each.tellOfGap(cache, reason));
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
