package dev.flagstone.benchmarks.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Values;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import javax.cache.Cache;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The timed code. Each thread has an instance of its own, and all share one {@link Fixture}.
 *
 * <p>JMH's own launcher runs it too, which profilers such as {@code perfasm} need: {@code java -cp benchmarks.jar
 * org.openjdk.jmh.Main CacheBenchmark.get -p dataSet=STRINGS -p contender=FLAGSTONE -p entries=10000}.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls setUp first.
public class CacheBenchmark {
    static final String HARNESS_ALONE = "harnessAlone";
    static final String RESULT_ALONE = "resultAlone";

    /** Numbers each thread of each trial, so that none repeats the requests or the new keys of another. */
    private static final AtomicLong RUNS = new AtomicLong();

    private static final int NEW_KEY_BITS = 40;

    @Param("STRINGS")
    String dataSet;

    @Param("FLAGSTONE")
    String contender;

    @Param("10000")
    String entries;

    private final byte[] stringBytes = new byte[Values.STRING_LENGTH];
    private Cache<String, Object> cache;
    private Values values;
    private String[] requestKeys;
    private Object[] requestValues;
    private int position;
    private long newKey;

    @Setup
    public void setUp() {
        Subject subject = Subject.parse(dataSet, contender, entries);
        Fixture fixture = Fixture.of(subject);
        cache = fixture.cache;
        values = subject.dataSet().values;
        requestKeys = fixture.requestKeys;
        requestValues = fixture.requestValues;

        long run = RUNS.incrementAndGet();
        position = new SplittableRandom(run).nextInt();
        newKey = run << NEW_KEY_BITS;
    }

    @Benchmark
    public void get(Blackhole blackhole) {
        String key = requestKeys[nextRequest()];
        Object value = cache.get(key);
        if (value == null) {
            throw new IllegalStateException("The key " + key + " missed, though it was put and the cache has room");
        }
        use(value, blackhole);
    }

    @Benchmark
    public void put() {
        int request = nextRequest();
        cache.put(requestKeys[request], requestValues[request]);
    }

    /** Three gets, then a put. */
    @Benchmark
    public void mixed(Blackhole blackhole) {
        if ((position & 3) == 0) {
            put();
        } else {
            get(blackhole);
        }
    }

    /** Makes each key anew, within the time: any ring of keys would meet some that an admission policy had kept. */
    @Benchmark
    public void evict() {
        cache.put(Keys.of(newKey++), requestValues[0]);
    }

    /** Takes a key and reads its value on the heap, without a cache: the least that a get by reference can cost. */
    @Benchmark
    public void harnessAlone(Blackhole blackhole) {
        int request = nextRequest();
        blackhole.consume(requestKeys[request]);
        use(requestValues[request], blackhole);
    }

    /** Allocates one string value and nothing else: the least that a get from bytes can allocate. */
    @Benchmark
    public String resultAlone() {
        return new String(stringBytes, ISO_8859_1);
    }

    private int nextRequest() {
        return position++ & (requestKeys.length - 1);
    }

    /** Reads the value, so that its memory is fetched, and lets it escape, so that its allocation is kept. */
    private void use(Object value, Blackhole blackhole) {
        blackhole.consume(values.read(value));
        blackhole.consume(value);
    }
}
