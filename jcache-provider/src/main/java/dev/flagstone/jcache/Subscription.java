package dev.flagstone.jcache;

import dev.flagstone.engine.Key;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryListener;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * One listener and its undelivered events. An asynchronous one gets them all in order on a thread of its own. A
 * synchronous one is called by the thread that made the change, after the key's earlier events; its own thread takes
 * only those that have no such caller, as an expiry and a write in another JVM have not.
 */
final class Subscription<K, V> {
    private static final int SECONDS_TO_DRAIN = 10;
    private static final CompletableFuture<?> NO_WAIT = CompletableFuture.completedFuture(true);

    final CacheEntryListenerConfiguration<K, V> configuration;
    final Backlog backlog = new Backlog();

    private final Closeables closeables = new Closeables();
    private final CacheEntryListener<K, V> listener;
    private final @Nullable CacheEntryEventFilter<? super K, ? super V> filter;
    private final boolean synchronous;
    private final ThreadPoolExecutor ownThread;

    /** For a synchronous listener: the latest undelivered event of each key, by a hash that equal keys share. */
    private final Map<Integer, CompletableFuture<@Nullable Void>> latest = new ConcurrentHashMap<>();

    private final AtomicBoolean cutOff = new AtomicBoolean();
    private final Queue<Subscription<?, ?>.Delivery> dropped = new ConcurrentLinkedQueue<>();
    private final AtomicInteger dropping = new AtomicInteger();

    @SuppressWarnings("unchecked") // A listener for supertypes only reads what it is given.
    Subscription(CacheEntryListenerConfiguration<K, V> configuration, ClassLoader classLoader) {
        this.configuration = configuration;
        this.synchronous = configuration.isSynchronous();
        this.listener = (CacheEntryListener<K, V>) closeables.make(configuration.getCacheEntryListenerFactory());
        var filterFactory = configuration.getCacheEntryEventFilterFactory();
        try {
            this.filter = filterFactory == null ? null : closeables.make(filterFactory);
        } catch (RuntimeException e) {
            closeables.close();
            throw e;
        }
        this.ownThread = Background.pool("flagstone-listener", 1, classLoader);
        ownThread.setRejectedExecutionHandler((delivery, closed) -> drop(delivery));
    }

    boolean hears(EventType type) {
        return switch (type) {
            case CREATED -> listener instanceof CacheEntryCreatedListener;
            case UPDATED -> listener instanceof CacheEntryUpdatedListener;
            case REMOVED -> listener instanceof CacheEntryRemovedListener;
            case EXPIRED -> listener instanceof CacheEntryExpiredListener;
        };
    }

    /** Returns what completes when a writer need wait no longer. */
    CompletableFuture<?> queue(Key key, Event<K, V> event, @Nullable Outbox outbox) {
        Delivery delivery = new Delivery(key, event);
        if (outbox != null && synchronous) {
            outbox.add(delivery);
        } else {
            delivery.handOff();
        }
        return synchronous ? delivery.done : NO_WAIT;
    }

    /** Queues an event from a server. Nothing slows those down, so a listener that is far behind loses them. */
    CompletableFuture<?> report(Key key, Event<K, V> event) {
        if (backlog.isLong() && cutOff.compareAndSet(false, true)) {
            tellOfGap(event.getSource(), "It was " + (Backlog.LIMIT_BYTES >> 20) + " MiB of events behind.");
        }
        return cutOff.get() ? NO_WAIT : queue(key, event.fromElsewhere(), null);
    }

    /** Tells the listener behind the events that it has yet to get. */
    void tellOfGap(Cache<?, ?> cache, String reason) {
        ownThread.execute(() -> {
            Outbox.nestForGood();
            cutOff.set(false);
            String subject = "A listener of cache " + cache.getName();
            Background.LOG.log(Level.WARNING, subject + " may have missed events. " + reason);
            try {
                if (listener instanceof MissedEventsListener wary) {
                    wary.onMissedEvents(cache, reason);
                }
            } catch (RuntimeException e) {
                Background.LOG.log(Level.WARNING, subject + " failed", e);
            }
        });
    }

    /** Delivers what is queued, unless the caller may be what that waits for, and closes listener and filter. */
    void close() {
        ownThread.shutdown();
        try {
            if (!Outbox.isNested()) {
                ownThread.awaitTermination(SECONDS_TO_DRAIN, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        for (Runnable left = ownThread.getQueue().poll();
                left != null;
                left = ownThread.getQueue().poll()) {
            drop(left);
        }
        closeables.close();
    }

    /** Finishing one event drops the next of its key, so this loops where recursion could overflow the stack. */
    private void drop(Runnable task) {
        if (!(task instanceof Subscription<?, ?>.Delivery delivery)) {
            return;
        }
        dropped.add(delivery);
        if (dropping.getAndIncrement() == 0) {
            do {
                dropped.remove().finish();
            } while (dropping.decrementAndGet() > 0);
        }
    }

    private void call(Event<K, V> event) {
        if (!event.isReadable() || (filter != null && !filter.evaluate(event))) {
            return;
        }
        List<CacheEntryEvent<? extends K, ? extends V>> events = new ArrayList<>(List.of(event));
        switch (event.getEventType()) {
            case CREATED -> ((CacheEntryCreatedListener<K, V>) listener).onCreated(events);
            case UPDATED -> ((CacheEntryUpdatedListener<K, V>) listener).onUpdated(events);
            case REMOVED -> ((CacheEntryRemovedListener<K, V>) listener).onRemoved(events);
            case EXPIRED -> ((CacheEntryExpiredListener<K, V>) listener).onExpired(events);
        }
    }

    /** One event on its way. */
    final class Delivery implements Runnable {
        private final Event<K, V> event;
        private final int keyHash;
        private final CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        private final @Nullable CompletableFuture<@Nullable Void> earlier;
        private long backlogBytes;

        private Delivery(Key key, Event<K, V> event) {
            this.event = event;
            this.keyHash = ByteBuffer.wrap(key.array(), 0, key.isObject() ? Key.HASH_BYTES : key.length())
                    .hashCode();
            this.earlier = synchronous ? latest.put(keyHash, done) : null;
        }

        /** Calls a synchronous listener, unless that needs a wait and may have none. Returns what the listener threw. */
        @Nullable
        RuntimeException finishFromCaller(boolean mayWait) {
            if (earlier != null && !earlier.isDone()) {
                if (!mayWait) {
                    handOff();
                    return null;
                }
                earlier.join();
            }
            return deliver();
        }

        private void handOff() {
            backlogBytes = event.heapBytes();
            backlog.add(backlogBytes);
            if (earlier == null) {
                ownThread.execute(this);
            } else {
                var unused = earlier.thenRun(() -> ownThread.execute(this));
            }
        }

        @Override
        public void run() {
            Outbox.nestForGood();
            RuntimeException failure = deliver();
            if (failure != null) {
                Background.LOG.log(
                        Level.WARNING,
                        "A listener of cache " + event.getSource().getName() + " failed",
                        failure);
            }
        }

        private @Nullable RuntimeException deliver() {
            try {
                call(event);
                return null;
            } catch (Throwable e) {
                // Errors too: the events behind this one have callers that wait for them.
                return e instanceof CacheEntryListenerException already ? already : new CacheEntryListenerException(e);
            } finally {
                finish();
            }
        }

        private void finish() {
            if (backlogBytes != 0) {
                backlog.add(-backlogBytes);
            }
            latest.remove(keyHash, done);
            done.complete(null);
        }
    }
}
