package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.management.JMException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.cache.jcache.JCacheCache;

class ProcessorTest extends Fixture {
    private static final EntryProcessor<Integer, Long, Long> INCREMENT = (entry, arguments) -> {
        entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
        return entry.getValue();
    };

    @Test
    void aContendedProcessorRunsOncePerCallAndLosesNoUpdate() {
        Cache<Integer, Long> cache = cache();
        AtomicInteger runs = new AtomicInteger();
        inParallel(4, thread -> {
            for (int i = 0; i < 5_000; i++) {
                cache.invoke(i % 2, (entry, arguments) -> {
                    runs.incrementAndGet();
                    return INCREMENT.process(entry);
                });
            }
        });
        assertThat(runs).hasValue(20_000);
        assertThat(contentOf(cache)).isEqualTo(Map.of(0, 10_000L, 1, 10_000L));
    }

    @Test
    void processorsAndConditionalReplacesLoseNoneOfEachOthersUpdates() {
        Cache<Integer, Long> cache = cache();
        cache.put(0, 0L);
        inParallel(4, thread -> {
            for (int done = 0; done < 3_000; ) {
                long seen = cache.get(0);
                if (thread % 2 == 0 ? cache.invoke(0, INCREMENT) > 0 : cache.replace(0, seen, seen + 1)) {
                    done++;
                }
            }
        });
        assertThat(cache.get(0)).isEqualTo(12_000);
    }

    @Test
    void underEvictionEachUpdateBuildsOnTheLastOrOnNothing() throws JMException {
        Cache<Integer, Long> cache =
                cache(Fixture.<Integer, Long>configuration().setMaxEntries(16).setStatisticsEnabled(true));
        long[] lastWritten = new long[32];
        inParallel(4, thread -> {
            Random random = new Random(thread);
            for (int i = 0; i < 20_000; i++) {
                cache.invoke(random.nextInt(lastWritten.length), (entry, arguments) -> {
                    if (entry.exists()) {
                        assertThat(entry.getValue()).isEqualTo(lastWritten[entry.getKey()]);
                    }
                    entry.setValue(++lastWritten[entry.getKey()]);
                    return null;
                });
            }
        });
        assertThat(Arrays.stream(lastWritten).sum()).isEqualTo(80_000);
        assertThat(statistic(cache, "Evictions")).isGreaterThan(1_000);
        assertThat(statistic(cache, "Hits")).isGreaterThan(1_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void underEvictionNoValueIsTornOrAnotherKeys(boolean locked) throws JMException {
        Cache<Integer, String> cache = lockedIf(
                locked,
                cache(Fixture.<Integer, String>configuration()
                        .setMaxMemory(1 << 20)
                        .setStatisticsEnabled(true)));
        inParallel(4, thread -> {
            Random random = new Random(thread);
            for (int i = 0; i < 20_000; i++) {
                int key = random.nextInt(2_000);
                int count = 1 + random.nextInt(random.nextInt(50) == 0 ? 2_000 : 200);
                String seen = i % 3 == 0 ? cache.getAndPut(key, selfChecking(key, count)) : cache.get(key);
                if (seen != null) {
                    int claimed = Integer.parseInt(seen.substring(0, seen.indexOf(':')));
                    assertThat(seen).isEqualTo(selfChecking(key, claimed));
                } else {
                    cache.put(key, selfChecking(key, count));
                }
            }
        });
        assertThat(statistic(cache, "Evictions")).isGreaterThan(1_000);
        assertThat(statistic(cache, "Hits")).isGreaterThan(1_000);
    }

    private static String selfChecking(int key, int count) {
        return (count + ":" + key + ";").repeat(count);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProcessorMayUseOtherKeysOfItsCache(boolean locked) {
        Cache<Integer, Long> cache = lockedIf(locked, cache());
        AtomicInteger computed = new AtomicInteger();
        assertThat(fibonacci(cache, 90, computed)).isEqualTo(2_880_067_194_370_816_120L);
        assertThat(computed).hasValue(91);
    }

    private static long fibonacci(Cache<Integer, Long> cache, int n, AtomicInteger computed) {
        return cache.invoke(n, (entry, arguments) -> {
            if (!entry.exists()) {
                computed.incrementAndGet();
                entry.setValue(n < 2 ? n : fibonacci(cache, n - 1, computed) + fibonacci(cache, n - 2, computed));
            }
            return entry.getValue();
        });
    }

    @Test
    void aSlowProcessorBlocksNeitherOtherKeysNorReadsOfItsOwn() {
        Cache<Integer, Long> cache = cache();
        cache.put(-1, 1L);
        Gate gate = gate();
        var slow = run(() -> set(cache, -1, () -> gate.pass(2L)));
        gate.awaitArrival();

        run(() -> IntStream.range(0, 20_000).forEach(key -> cache.invoke(key, INCREMENT)))
                .join();
        assertThat(call(() -> cache.get(-1)).join()).isEqualTo(1);

        gate.open();
        slow.join();
        assertThat(cache.get(-1)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProcessorThatReentersItsKeyFailsClearlyAndLeavesItUsable(boolean locked) {
        Cache<Integer, Long> cache = lockedIf(locked, cache());
        cache.put(1, 1L);
        List<Runnable> reentries = List.of(
                () -> cache.invoke(1, INCREMENT),
                () -> cache.put(1, 9L),
                () -> cache.remove(1),
                () -> cache.putIfAbsent(1, 9L));
        for (Runnable reentry : reentries) {
            assertThatThrownBy(run(() -> set(cache, 1, () -> {
                        reentry.run();
                        return 5L;
                    }))::join)
                    .isInstanceOf(EntryProcessorException.class)
                    .hasMessageContaining("the key that it was called for");
        }
        assertThat(cache.invoke(1, INCREMENT)).isEqualTo(2);
    }

    @Test
    void ofTwoProcessorsThatNeedEachOthersKeyOneFailsAndOneFinishes() {
        Cache<Integer, Long> cache = cache();
        AtomicInteger holders = new AtomicInteger();
        List<String> failures = new CopyOnWriteArrayList<>();
        inParallel(2, key -> {
            try {
                set(cache, key, () -> {
                    holders.incrementAndGet();
                    await("both keys are locked", () -> holders.get() == 2);
                    return cache.invoke(1 - key, INCREMENT);
                });
            } catch (EntryProcessorException e) {
                failures.add(e.getMessage());
            }
        });
        assertThat(failures).singleElement().asString().contains("Deadlock");
        assertThat(contentOf(cache)).isEqualTo(Map.of(0, 1L, 1, 1L));
    }

    @Test
    void aProcessorThatThrowsChangesNothingAndSparesTheOtherKeysOfInvokeAll() {
        Cache<Integer, Long> cache = cache();
        var results = cache.invokeAll(Set.of(0, 1), (entry, arguments) -> INCREMENT.process(entry) / entry.getKey());
        assertThatThrownBy(results.get(0)::get)
                .isInstanceOf(EntryProcessorException.class)
                .hasCauseInstanceOf(ArithmeticException.class);
        assertThat(results.get(1).get()).isEqualTo(1);
        assertThat(contentOf(cache)).isEqualTo(Map.of(1, 1L));
    }

    @Test
    void springsSynchronizedHitDoesNotQueueOnTheLock() {
        Cache<Object, Object> cache = cache();
        JCacheCache spring = new JCacheCache(cache);
        spring.put("key", "cached");
        Gate gate = gate();
        run(() -> set(cache, "key", () -> gate.pass("later")));
        gate.awaitArrival();

        assertThat(call(() -> spring.get("key", () -> "computed")).join()).isEqualTo("cached");
    }

    @Test
    void springsSynchronizedMissComputesOnceAlsoForNull() {
        JCacheCache spring = new JCacheCache(cache());
        AtomicInteger computed = new AtomicInteger();
        inParallel(4, thread -> {
            for (int i = 0; i < 500; i++) {
                String value = i % 2 == 0 ? null : "value" + i;
                assertThat(spring.get(new SimpleKey(i, "page"), () -> {
                            computed.incrementAndGet();
                            return value;
                        }))
                        .isEqualTo(value);
            }
        });
        assertThat(computed).hasValue(500);
    }
}
