package dev.flagstone.server;

import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions, and the events that they are sent. The server tells what became of an item, and leaves it to the
 * client what that means. Each event of a key is sent under the lock of its {@link Holds}, which keeps them in order.
 */
final class Audience implements ExpiryListener {
    /** About what the heap spends on an expiry besides its value, and may spend on all that are not yet sent. */
    private static final long EXPIRY_BYTES = 600;

    private static final long MAX_EXPIRY_BYTES = 8 << 20;
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

    /** What an event tells. Its first letter is sent. */
    enum Kind {
        WRITTEN,
        /** Written with no time to live. No expiry follows. */
        DEAD,
        REMOVED,
        EXPIRED
    }

    record Expiry(Key key, Item item) {}

    /** The subscriptions to one cache. */
    private record Topic(Key prefix, Key marker, List<Subscription> subscriptions) {}

    private final Watch watch;
    private final Store store;
    private final List<Topic> topics = new CopyOnWriteArrayList<>();
    private final AtomicLong expiryBytes = new AtomicLong();
    private volatile long pausedUntil;

    Audience(Watch watch, Cache cache) {
        this.watch = watch;
        this.store = cache.store;
        this.pausedUntil = cache.clock.leaseNanos();
    }

    /** With an empty marker, events tell of none. */
    synchronized void add(Subscription subscription, Key prefix, Key marker) {
        Topic topic = topics.stream()
                .filter(each -> each.prefix.hasFormOf(prefix) && each.marker.hasFormOf(marker))
                .findFirst()
                .orElseGet(() -> new Topic(prefix, marker, new CopyOnWriteArrayList<>()));
        if (topic.subscriptions.isEmpty()) {
            topics.add(topic);
        }
        topic.subscriptions.add(subscription);
        store.onExpiry(this);
    }

    void remove(Subscription subscription) {
        synchronized (this) {
            topics.forEach(topic -> topic.subscriptions.remove(subscription));
            topics.removeIf(topic -> topic.subscriptions.isEmpty());
            if (topics.isEmpty()) {
                store.onExpiry(null);
            }
        }
        subscription.end();
    }

    boolean covers(Name name) {
        if (!topics.isEmpty()) {
            for (Topic topic : topics) {
                if (name.startsWith(topic.prefix)) {
                    return name.isWord();
                }
            }
        }
        return false;
    }

    boolean hasMarker(Key key) {
        return topics.stream().anyMatch(topic -> topic.marker.hasFormOf(key));
    }

    /** Sends an event. Returns whether it went to a listener for which writers wait. */
    boolean tell(Kind kind, Name name, @Nullable Entry before, @Nullable Entry after) {
        String items = describe(before) + describe(after);
        byte[] data = join(before, after);
        boolean awaited = false;
        for (Topic topic : topics) {
            if (name.startsWith(topic.prefix)) {
                byte[] rest = Session.line(kind.name().charAt(0) + " " + name + " " + casOf(topic.marker) + items);
                for (Subscription subscription : topic.subscriptions) {
                    awaited |= subscription.send(rest, data);
                }
            }
        }
        return awaited;
    }

    private long casOf(Key marker) {
        Entry entry = new Entry();
        return marker.length() > 0 && store.peek(marker, entry.item) && opened(entry) != null ? entry.cas : 0;
    }

    /** Opens an entry whose item is as the store has it. Returns null if it is no value, but a delete's hold. */
    static @Nullable Entry opened(Entry entry) {
        entry.open(true);
        return entry.is(Entry.HELD) ? null : entry;
    }

    private static String describe(@Nullable Entry entry) {
        return entry == null
                ? " 0 0 0"
                : " " + Long.toUnsignedString(entry.cas) + " " + Integer.toUnsignedString(entry.item.flags()) + " "
                        + entry.item.length();
    }

    private static byte[] join(@Nullable Entry before, @Nullable Entry after) {
        int first = before == null ? 0 : before.item.length();
        int second = after == null ? 0 : after.item.length();
        byte[] data = before == null ? new byte[second + 2] : Arrays.copyOf(before.item.array(), first + second + 2);
        if (after != null) {
            System.arraycopy(after.item.array(), 0, data, first, second);
        }
        data[first + second] = '\r';
        data[first + second + 1] = '\n';
        return data;
    }

    /** Returns a future for each synchronous listener of the key that has yet to catch up, but in one session. */
    List<CompletableFuture<?>> heard(Name name, @Nullable Session except) {
        List<CompletableFuture<?>> all = new ArrayList<>();
        for (Topic topic : topics) {
            if (name.startsWith(topic.prefix)) {
                topic.subscriptions.stream()
                        .filter(each -> each.session != except)
                        .forEach(each -> all.add(each.heard()));
            }
        }
        all.removeIf(CompletableFuture::isDone);
        return all;
    }

    @Override
    public boolean ready() {
        return expiryBytes.get() < MAX_EXPIRY_BYTES && watch.now() - pausedUntil >= 0;
    }

    /** Leaves dead items where they are for a moment, so that a wave of them does not drown a client that reads. */
    void pauseExpiry() {
        pausedUntil = watch.now() + PAUSE;
    }

    @Override
    public void expired(Key key, Item item) {
        Name name = new Name().view(key);
        if (covers(name)) {
            Holds holds = watch.holdsOf(name);
            long bytes = EXPIRY_BYTES + item.length();
            expiryBytes.addAndGet(bytes);
            holds.expiries.add(new Expiry(key, item));
            GlobalEventExecutor.INSTANCE.execute(() -> {
                expiryBytes.addAndGet(-bytes);
                holds.lock.lock();
                try {
                    tellExpiries(holds, Store.ANY_VERSION);
                } finally {
                    holds.lock.unlock();
                }
            });
        }
    }

    /** With the lock held: sends the expiries that are due, up to that of the item with this version. */
    void tellExpiries(Holds holds, long version) {
        for (Expiry next; (next = holds.expiries.peek()) != null && next.item.version() != version; ) {
            holds.expiries.remove();
            Entry entry = opened(Entry.copyOf(next.item));
            if (entry != null) {
                tell(Kind.EXPIRED, new Name().view(next.key), entry, null);
            }
        }
    }
}
