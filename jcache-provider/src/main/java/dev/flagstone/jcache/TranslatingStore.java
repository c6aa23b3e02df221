package dev.flagstone.jcache;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.ExpiryListener;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Usage;
import dev.flagstone.transport.Feed;
import dev.flagstone.transport.ServerException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** A store on servers, whose failures come as JSR-107 has them: as a {@link CacheException}. */
final class TranslatingStore implements Store {
    private final Store store;
    private final String cache;
    private boolean warnedOfExpiry;

    TranslatingStore(Store store, String cache) {
        this.store = store;
        this.cache = cache;
        Feed.awaitOthers(store, Outbox::waitForOthers);
    }

    /** Returns the store as its fleet has opened it. */
    Store remote() {
        return store;
    }

    static CacheException translate(String cache, RuntimeException failure) {
        return new CacheException("Cache " + cache + ": " + failure.getMessage(), failure);
    }

    private <T extends @Nullable Object> T call(Supplier<T> call) {
        try {
            return call.get();
        } catch (ServerException | UnsupportedOperationException e) {
            throw translate(cache, e);
        }
    }

    /** Waits for the synchronous listeners of other JVMs, or leaves that to the operation of which it is a part. */
    @SuppressWarnings("try")
    private <T> T write(Supplier<T> call) {
        try (Outbox outbox = Outbox.open()) {
            return call(call);
        }
    }

    @Override
    public boolean get(Key key, Item into) {
        return call(() -> store.get(key, into));
    }

    @Override
    public boolean peek(Key key, @Nullable Item into) {
        return call(() -> store.peek(key, into));
    }

    @Override
    public Outcome put(Key key, Item item, Mode mode, long version, @Nullable Item replaced) {
        return write(() -> store.put(key, item, mode, version, replaced));
    }

    @Override
    public Outcome delete(Key key, long version, @Nullable Item removed) {
        return write(() -> store.delete(key, version, removed));
    }

    @Override
    public Outcome touch(Key key, long version, long ttlMillis) {
        return call(() -> store.touch(key, version, ttlMillis));
    }

    @Override
    public Outcome increment(Key key, long delta, Item counter, Mode mode) {
        return write(() -> store.increment(key, delta, counter, mode));
    }

    @Override
    public Lease lock(Key key, @Nullable Item into) {
        return new TranslatingLease(call(() -> store.lock(key, into)));
    }

    @Override
    public @Nullable Lease tryLock(Key key, @Nullable Item into) {
        Lease lease = this.<@Nullable Lease>call(() -> store.tryLock(key, into));
        return lease == null ? null : new TranslatingLease(lease);
    }

    @Override
    public boolean[] getAll(List<Key> keys, List<Item> into) {
        return call(() -> store.getAll(keys, into));
    }

    @Override
    public Outcome[] putAll(List<Key> keys, List<Item> items) {
        return write(() -> store.putAll(keys, items));
    }

    @Override
    public Outcome[] deleteAll(List<Key> keys) {
        return write(() -> store.deleteAll(keys));
    }

    @Override
    public Cursor scan() {
        Cursor cursor = call(store::scan);
        return (key, item) -> call(() -> cursor.next(key, item));
    }

    @Override
    public void clear() {
        call(() -> {
            store.clear();
            return true;
        });
    }

    /** A listener for several kinds of event is still of use, so this is no failure. */
    @Override
    public synchronized void onExpiry(@Nullable ExpiryListener listener) {
        if (listener != null && !warnedOfExpiry) {
            warnedOfExpiry = true;
            Background.LOG.log(
                    Level.WARNING,
                    "Cache " + cache + ": listeners get no EXPIRED events, since memcached reports none");
        }
    }

    @Override
    public Usage usage() {
        return store.usage();
    }

    @Override
    public int maxValueSize() {
        return store.maxValueSize();
    }

    @Override
    public void close() {
        store.close();
    }

    private final class TranslatingLease implements Lease {
        private final Lease lease;

        TranslatingLease(Lease lease) {
            this.lease = lease;
        }

        @Override
        public boolean found() {
            return lease.found();
        }

        @Override
        public Outcome put(Item item) {
            return call(() -> lease.put(item));
        }

        @Override
        public Outcome delete() {
            return call(lease::delete);
        }

        @Override
        public void close() {
            lease.close();
        }
    }
}
