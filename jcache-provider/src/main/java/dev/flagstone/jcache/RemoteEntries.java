package dev.flagstone.jcache;

import dev.flagstone.core.Scratch;
import dev.flagstone.core.codec.KeyCodec;
import dev.flagstone.core.codec.ValueCodec;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.Usage;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Entries on servers, where anyone may have written them. One that this JVM cannot read counts as absent. A read leaves
 * it for those who can; a write removes it even if it stores nothing, since it might have, had it known the value.
 */
final class RemoteEntries<K, V> extends Entries<K, V> {
    private static final int MAX_LOGGED_CAUSES = 100;

    private final Set<String> loggedCauses = ConcurrentHashMap.newKeySet();

    RemoteEntries(
            String name,
            Store store,
            Configuration<K, V> configuration,
            KeyCodec keys,
            ValueCodec values,
            Expiry expiry,
            Statistics statistics) {
        super(name, new TranslatingStore(store, name), configuration, keys, values, expiry, statistics);
    }

    @Override
    boolean mayBeUnreadable() {
        return true;
    }

    @Override
    @Nullable
    Object write(K key, @Nullable V value, Mode mode, boolean wantsOld, long lifetime) {
        if (mode == Mode.REPLACE) {
            removeIfUnreadable(key);
        }
        Object old;
        do {
            old = super.write(key, value, mode, wantsOld, lifetime);
        } while (mode == Mode.ADD && old != null && removeIfUnreadable(key));
        return old;
    }

    private boolean removeIfUnreadable(K key) {
        try (Scratch scratch = Scratch.borrow()) {
            boolean unreadable =
                    store.peek(encodeKey(key, scratch.key), scratch.item) && readValue(scratch.item) == null;
            if (unreadable) {
                store.delete(scratch.key, scratch.item.version(), null);
            }
            return unreadable;
        }
    }

    /** A server keeps no count by cache. */
    @Override
    Usage usage() {
        return scan(item -> true);
    }

    @Override
    @Nullable
    K readKey(Key stored) {
        try {
            K key = decodeKey(stored);
            checkKey(key);
            return key;
        } catch (CacheException | ClassCastException e) {
            logOnce(e);
            return null;
        }
    }

    @Override
    @Nullable
    V readValue(Item item) {
        if (Forms.isAbsence(item)) {
            return null;
        }
        try {
            V value = decodeValue(item);
            checkValue(value);
            return value;
        } catch (CacheException | ClassCastException e) {
            logOnce(e);
            return null;
        }
    }

    private void logOnce(RuntimeException failure) {
        String message = String.valueOf(failure.getMessage());
        // Lengths and offsets differ between entries that fail for one reason.
        if (loggedCauses.size() < MAX_LOGGED_CAUSES && loggedCauses.add(message.replaceAll("\\b[0-9]+", ""))) {
            Background.LOG.log(Level.WARNING, message + " (Such entries count as misses. This is logged once.)");
        }
    }

    @Override
    CacheException refusal(Outcome outcome, Item item) {
        if (outcome == Outcome.FULL) {
            return new CacheException(describe("the entry's server has no room, and may not evict. Remove entries, or "
                    + "start it with more memory or without -M."));
        }
        String subject = item.length() <= store.maxValueSize() ? " and its long key are" : " is";
        return new CacheException(
                describe("a value of " + item.length() + " bytes" + subject + " over the servers' limit of "
                        + store.maxValueSize() + ". Set compress-above, or raise the servers' -I."));
    }
}
