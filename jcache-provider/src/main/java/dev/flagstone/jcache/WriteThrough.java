package dev.flagstone.jcache;

import dev.flagstone.jcache.Change.Intent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.Cache;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/** Hands changes to the cache writer, before the cache takes them. */
final class WriteThrough<K, V> implements Writing<K, V> {
    private final CacheWriter<K, V> writer;

    WriteThrough(CacheWriter<K, V> writer) {
        this.writer = writer;
    }

    @Override
    public void write(Change<K, V> change) {
        try {
            if (change.intent() == Intent.REMOVE) {
                writer.delete(change.getKey());
            } else {
                writer.write(entryOf(change));
            }
        } catch (Exception e) {
            throw failure(e);
        }
    }

    @Override
    public @Nullable CacheWriterException writeAll(List<Change<K, V>> changes) {
        if (changes.isEmpty()) {
            return null;
        }
        return changes.get(0).intent() == Intent.REMOVE
                ? call(changes, Change::getKey, writer::deleteAll)
                : this.<Cache.Entry<? extends K, ? extends V>>call(changes, WriteThrough::entryOf, writer::writeAll);
    }

    private <T> @Nullable CacheWriterException call(
            List<Change<K, V>> changes, Function<Change<K, V>, T> toArgument, Consumer<Collection<T>> bulkMethod) {
        Map<T, Change<K, V>> byArgument = new LinkedHashMap<>();
        changes.forEach(change -> byArgument.put(toArgument.apply(change), change));
        Collection<T> unwritten = new LinkedHashSet<>(byArgument.keySet());
        try {
            bulkMethod.accept(unwritten);
            return null;
        } catch (Exception e) {
            byArgument.keySet().retainAll(unwritten);
            byArgument.values().forEach(Change::abandon);
            return failure(e);
        }
    }

    private static <K, V> FlagstoneEntry<K, V> entryOf(Change<K, V> change) {
        return new FlagstoneEntry<>(change.getKey(), change.newValue());
    }

    private static CacheWriterException failure(Exception e) {
        return e instanceof CacheWriterException already ? already : new CacheWriterException(e);
    }
}
