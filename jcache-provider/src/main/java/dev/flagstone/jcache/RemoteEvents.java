package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import dev.flagstone.transport.Feed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * Gives a cache's listeners the changes that its servers report, in their order.
 *
 * <p>A change that this cache makes is reported like any other, yet its event belongs to the writing thread, and must
 * come also from a server that reports nothing. So the writer {@linkplain #claim claims} its key. The reports of that key
 * then wait until the writer has found its own among them, and it queues them all, with its event in that one's place.
 */
final class RemoteEvents<K, V> implements Feed.Listener {
    private final Listeners<K, V> listeners;
    private final Feed feed;
    private final Map<ByteBuffer, Claim> claims = new ConcurrentHashMap<>();
    private @Nullable Boolean synchronous;

    private record Report(Feed.Change change, CompletableFuture<Boolean> heard) {}

    RemoteEvents(Listeners<K, V> listeners, Store store) {
        this.listeners = listeners;
        this.feed = Feed.of(store, this);
    }

    /** Subscribes, if need be, and says whether writers wait. */
    void listen(boolean wanted) {
        if (synchronous == null || synchronous != wanted) {
            synchronous = wanted;
            feed.listen(wanted);
        }
    }

    boolean isComplete() {
        return feed.isComplete();
    }

    void close() {
        feed.close();
    }

    @Override
    public CompletableFuture<?> changed(Feed.Change change) {
        Report report = new Report(change, new CompletableFuture<>());
        Claim claim = claims.get(nameOf(change.key()));
        if (claim == null || !claim.takes(report)) {
            hear(report, () -> queue(change));
        }
        return report.heard;
    }

    @Override
    public void missed(String reason) {
        listeners.missed(reason);
    }

    private static void hear(Report report, Supplier<CompletableFuture<?>> queue) {
        var unused = queue.get().thenRun(() -> report.heard.complete(true));
    }

    private CompletableFuture<?> queue(Feed.Change change) {
        Item before = valueOf(change.before());
        Item after = valueOf(change.after());
        if (after != null) {
            return listeners.report(
                    before == null ? EventType.CREATED : EventType.UPDATED, change.key(), after, before);
        }
        return before == null
                ? CompletableFuture.completedFuture(true)
                : listeners.report(
                        change.expired() ? EventType.EXPIRED : EventType.REMOVED, change.key(), before, before);
    }

    private static @Nullable Item valueOf(@Nullable Item item) {
        return item == null || Forms.isAbsence(item) ? null : item;
    }

    private static ByteBuffer nameOf(Key key) {
        return ByteBuffer.wrap(key.array(), 0, key.length());
    }

    /** For the holder of the key's lock, from before it writes until it has queued its event or has none. */
    Listeners.Turn claim(Key key) {
        Claim claim = new Claim(key);
        claims.put(nameOf(key), claim);
        return claim;
    }

    /** Queues the event of a claimed write in its place. A write that was not claimed began before anyone listened. */
    void own(Key key, boolean removed, long version, Supplier<CompletableFuture<?>> queue) {
        Claim claim = claims.get(nameOf(key));
        if (claim != null) {
            claim.own(removed, version, queue);
        }
    }

    private final class Claim implements Listeners.Turn {
        private final Key key;
        private final Feed.Witness witness;

        // Guarded by this.
        private final List<Report> reports = new ArrayList<>();
        private boolean closed;

        Claim(Key key) {
            this.key = key;
            this.witness = feed.witness(key);
        }

        synchronized boolean takes(Report report) {
            return !closed && reports.add(report);
        }

        void own(boolean removed, long version, Supplier<CompletableFuture<?>> queue) {
            boolean allReported = find(removed, version) != null || witness.catchUp();
            synchronized (this) {
                Report own = find(removed, version);
                for (Report report : reports) {
                    hear(report, report.equals(own) ? queue : () -> queue(report.change));
                }
                reports.clear();
                // If a server that reports all has not reported it, the write was overtaken and dropped.
                if (own == null && !allReported) {
                    var unused = queue.get();
                }
            }
        }

        private synchronized @Nullable Report find(boolean removed, long version) {
            for (Report report : reports) {
                Item after = valueOf(report.change.after());
                Item item = !removed ? after : after == null ? report.change.before() : null;
                if (item != null && item.version() == version) {
                    return report;
                }
            }
            return null;
        }

        @Override
        public synchronized void close() {
            closed = true;
            reports.forEach(report -> hear(report, () -> queue(report.change)));
            claims.remove(nameOf(key), this);
        }
    }
}
