package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;

public class MemoryTest extends Fixture {
    private static final String KILOBYTE = "x".repeat(1_000);
    private static final ThreadLocal<long[]> CALLS = ThreadLocal.withInitial(() -> new long[1]);

    /** Nothing is evicted from a pool of 16 KiB for each, which leaves 48 KiB for the heap. */
    @Test
    void aThousandNearlyEmptyCachesCostUnder64KibEach() {
        manager("max-memory=16000KiB");
        long before = usedHeap();
        List<Cache<Integer, String>> caches = Stream.<Cache<Integer, String>>generate(this::cache)
                .limit(1_000)
                .toList();
        caches.forEach(cache -> IntStream.range(0, 10).forEach(key -> cache.put(key, "value" + key)));
        long each = (usedHeap() - before) / caches.size();
        caches.forEach(cache -> assertThat(cache).hasSize(10));
        assertThat(each).isLessThan(48 << 10);
    }

    private static long usedHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    @Test
    void aBusyCacheTakesMemoryFromAnIdleOneAndTheBoundHolds() {
        manager("max-memory=8MiB");
        Cache<Integer, String> idle = cache();
        Cache<Integer, String> busy = cache();
        IntStream.range(0, 20_000).forEach(key -> idle.put(key, KILOBYTE));
        assertThat(contentOf(idle).size()).isBetween(6_000, 8_388);

        for (int i = 0; i < 100_000; i++) {
            if (busy.get(i % 6_000) == null) {
                busy.put(i % 6_000, KILOBYTE);
            }
        }
        assertThat(contentOf(busy).size()).isGreaterThan(5_500);
        assertThat(contentOf(busy).size() + contentOf(idle).size()).isLessThan(8_388);
    }

    @Test
    void aCacheByReferenceIsBoundedToOneEntryPerKibUnlessItSaysOtherwise() {
        manager("max-memory=1MiB");
        Cache<Object, Object> cache = cache(configuration().setStoreByValue(false));
        IntStream.range(0, 5_000).forEach(key -> cache.put(key, KILOBYTE));
        assertThat(cache).hasSize(1_024);
    }

    @Test
    void clearingASmallCacheTakesNoMoreWorkBesideALargeOne() throws ReflectiveOperationException {
        CopyingLoader counting = new CopyingLoader(
                name -> name.startsWith("dev.flagstone.") && !name.equals(MemoryTest.class.getName()),
                MemoryTest::countCalls);
        try (CachingProvider counted = counting.newInstance(FlagstoneCachingProvider.class, CachingProvider.class)) {
            CacheManager manager = counted.getCacheManager(null, null, properties("max-memory=64MiB"));
            Cache<Integer, Integer> small = manager.createCache("small", new MutableConfiguration<>());
            Cache<Integer, Integer> large = manager.createCache("large", new MutableConfiguration<>());
            // A cache that is all alone is cleared in another, cheaper way.
            IntStream.range(0, 1_000).forEach(key -> large.put(key, key));
            long besideFew = callsToClear(small, 100);
            IntStream.range(0, 100_000).forEach(key -> large.put(key, key));

            assertThat(callsToClear(small, 100)).isLessThan(2 * besideFew);
            assertThat(callsToClear(small, 10_000)).isGreaterThan(50 * besideFew);
        }
    }

    private static long callsToClear(Cache<Integer, Integer> cache, int entries) {
        IntStream.range(0, entries).forEach(key -> cache.put(key, key));
        CALLS.get()[0] = 0;
        cache.clear();
        return CALLS.get()[0];
    }

    /** Each method of the rewritten classes begins with a call of this. */
    public static void count() {
        CALLS.get()[0]++;
    }

    private static byte[] countCalls(byte[] original) {
        ClassWriter writer = new ClassWriter(0);
        ClassVisitor rewriter = new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new MethodVisitor(api, super.visitMethod(access, name, type, generic, thrown)) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        visitMethodInsn(
                                Opcodes.INVOKESTATIC,
                                MemoryTest.class.getName().replace('.', '/'),
                                "count",
                                "()V",
                                false);
                    }
                };
            }
        };
        new ClassReader(original).accept(rewriter, 0);
        return writer.toByteArray();
    }
}
