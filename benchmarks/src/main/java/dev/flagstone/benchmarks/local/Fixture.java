package dev.flagstone.benchmarks.local;

import dev.flagstone.benchmarks.provider.Providers;
import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Zipf;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import javax.cache.Cache;

/**
 * A filled cache and the requests to make of it.
 *
 * <p>Requests are drawn in advance, so that taking one is a sequential read. They use the very key and value objects
 * that filled the cache. That is the best case for a cache on the heap: hash codes are cached, {@code equals} ends at
 * the identity check, and a put leaves the collector no new value to promote.
 */
final class Fixture {
    private static final long SEED = 107;

    /** At a million entries this many requests for each ask for about two thirds of the keys. */
    private static final int REQUESTS_PER_ENTRY = 8;

    private static final int VALUES_COMPARED = 1000;
    private static final double SIZE_TOLERANCE = 0.1;
    private static final Map<Subject, Fixture> FILLED = new HashMap<>();

    final Cache<String, Object> cache;

    /** The requests' keys. The length is a power of two. */
    final String[] requestKeys;

    /** The value that belongs to each of {@link #requestKeys}. */
    final Object[] requestValues;

    private final Subject subject;
    private final String[] keys;
    private final Object[] values;

    /** Returns the subject's fixture, which outlives a JMH trial so that a million entries are put only once. */
    static synchronized Fixture of(Subject subject) {
        return FILLED.computeIfAbsent(subject, Fixture::new);
    }

    Fixture(Subject subject) {
        this.subject = subject;
        int entries = subject.entries();
        cache = subject.contender().open(subject.dataSet(), subject.dataSet().maxEntries(entries));
        keys = new String[entries];
        values = new Object[entries];
        for (int i = 0; i < entries; i++) {
            keys[i] = Keys.of(i);
            values[i] = subject.dataSet().values.create(i);
            cache.put(keys[i], values[i]);
        }

        // Puts that evict make their own keys, and need only a value.
        int[] requests = isEvicting() ? new int[1] : drawRequests(entries);
        requestKeys = Arrays.stream(requests).mapToObj(i -> keys[i]).toArray(String[]::new);
        requestValues = Arrays.stream(requests).mapToObj(i -> values[i]).toArray();
    }

    /** Returns numbers of entries by Zipf's law. Ranks are shuffled, or the hot entries would lie side by side. */
    static int[] drawRequests(int entries) {
        List<Integer> shuffled =
                Arrays.asList(IntStream.range(0, entries).boxed().toArray(Integer[]::new));
        Collections.shuffle(shuffled, new Random(SEED));
        int[] entryOfRank = shuffled.stream().mapToInt(Integer::intValue).toArray();

        var zipf = new Zipf(entries);
        var random = new SplittableRandom(SEED);
        int[] requests = new int[Integer.highestOneBit(2 * entries * REQUESTS_PER_ENTRY - 1)];
        Arrays.setAll(requests, i -> entryOfRank[zipf.next(random)]);
        return requests;
    }

    /** Fails unless the cache is doing the work that its figures claim. */
    void verify() {
        if (isEvicting()) {
            verifyFullAndBounded();
        } else {
            verifyAllResident();
        }
    }

    private boolean isEvicting() {
        return subject.dataSet() == DataSet.EVICTING;
    }

    /** Tolerant, because peers evict in the background or by segment. */
    private void verifyFullAndBounded() {
        long size = Providers.size(cache);
        if (Math.abs(size - subject.entries()) > subject.entries() * SIZE_TOLERANCE) {
            throw new IllegalStateException(subject + " holds " + size + " entries, so not every put evicts one");
        }
    }

    private void verifyAllResident() {
        long missing =
                Arrays.stream(keys).filter(key -> !cache.containsKey(key)).count();
        if (missing > 0) {
            throw new IllegalStateException(subject + " has lost " + missing + " keys, so not every get hits");
        }
        for (int i = 0; i < keys.length; i += Math.max(1, keys.length / VALUES_COMPARED)) {
            Object value = cache.get(keys[i]);
            if (!values[i].equals(value)) {
                throw new IllegalStateException(subject + " returns a wrong value for the key " + keys[i]);
            }
            if (subject.dataSet() == DataSet.BY_VALUE && value == values[i]) {
                throw new IllegalStateException(subject + " does not copy its values");
            }
        }
    }
}
