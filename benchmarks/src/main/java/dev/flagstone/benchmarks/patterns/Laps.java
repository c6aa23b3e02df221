package dev.flagstone.benchmarks.patterns;

import dev.flagstone.benchmarks.patterns.Race.Lap;
import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Values;
import dev.flagstone.benchmarks.workload.Zipf;
import dev.flagstone.jcache.FlagstoneCache;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** The timed loops. Each takes a stretch of one Zipf sequence of keys, from a random start. */
final class Laps {
    static final int ENTRIES = 10_000;

    private static final int SEQUENCE = 1 << 16;
    private static final Duration HOUR = Duration.ofHours(1);
    private static final String VALUE = (String) Values.STRINGS.create(0);

    private final String[] names =
            IntStream.range(0, ENTRIES).mapToObj(Keys::of).toArray(String[]::new);
    private final String[] keys;
    private final int length;

    Laps(int length) {
        this.length = length;
        Zipf zipf = new Zipf(ENTRIES);
        SplittableRandom random = new SplittableRandom(1);
        keys = Stream.generate(() -> names[zipf.next(random)])
                .limit(SEQUENCE + length)
                .toArray(String[]::new);
    }

    <C extends Cache<String, Object>> C filled(C cache) {
        for (int i = 0; i < ENTRIES; i++) {
            cache.put(names[i], Values.STRINGS.create(i));
        }
        return cache;
    }

    <C extends Cache<String, Object>> C zeroed(C cache) {
        for (String name : names) {
            cache.put(name, 0L);
        }
        return cache;
    }

    FlagstoneCache<String, Object> started(FlagstoneCache<String, Object> counters) {
        for (String name : names) {
            counters.increment(name, 0);
        }
        return counters;
    }

    Lap get(Cache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                use(cache.get(keys[i]));
            }
            return length;
        };
    }

    Lap getWithLoader(FlagstoneCache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                use(cache.get(keys[i], key -> null));
            }
            return length;
        };
    }

    Lap invokeToRead(Cache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                use(cache.invoke(keys[i], (entry, arguments) -> entry.getValue()));
            }
            return length;
        };
    }

    Lap invokeToCount(Cache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                long sum = cache.invoke(keys[i], (entry, arguments) -> {
                    long next = (Long) entry.getValue() + 1;
                    entry.setValue(next);
                    return next;
                });
                check(sum > 0);
            }
            return length;
        };
    }

    Lap increment(FlagstoneCache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                check(cache.increment(keys[i], 1) > 0);
            }
            return length;
        };
    }

    Lap put(Cache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                cache.put(keys[i], VALUE);
            }
            return length;
        };
    }

    Lap putWithTtl(FlagstoneCache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                cache.put(keys[i], VALUE, HOUR);
            }
            return length;
        };
    }

    /** For one thread, which gets every lock. */
    Lap lockAndUnlock(FlagstoneCache<String, Object> cache) {
        return () -> {
            for (int i = start(), end = i + length; i < end; i++) {
                check(cache.tryLock(keys[i], HOUR).orElseThrow().unlock());
            }
            return length;
        };
    }

    private static int start() {
        return ThreadLocalRandom.current().nextInt(SEQUENCE);
    }

    private static void use(@Nullable Object value) {
        check(value != null && Values.STRINGS.read(value) > 0);
    }

    private static void check(boolean right) {
        if (!right) {
            throw new IllegalStateException("A call missed, or returned a wrong value");
        }
    }
}
