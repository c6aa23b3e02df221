package dev.flagstone.core.codec;

import static dev.flagstone.core.codec.Copies.LIMIT;
import static dev.flagstone.core.codec.Copies.READER;
import static dev.flagstone.core.codec.Copies.WRITER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.fory.memory.MemoryAllocator;
import org.apache.fory.memory.MemoryBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@SuppressWarnings({"serial", "UnusedMethod"})
class ObjectCodecTest {
    enum Status {
        PAID
    }

    record Order(long id, String name, Status status, List<Object> parts) {}

    record Resolved(int id) implements Serializable {
        private Object readResolve() {
            return this;
        }
    }

    /** Stored entries hold these bytes. To change them, change the format number in {@link Flags#OBJECT}. */
    @ParameterizedTest
    @MethodSource
    void theFormatDoesNotChange(Object value, String hex) {
        Item item = new Item();
        byte[] golden = HexFormat.of().parseHex(hex);
        item.set(golden, 0, golden.length);

        assertThat(HexFormat.of().formatHex(Copies.write(value).toByteArray())).isEqualTo(hex);
        assertThat(Copies.REFLECTIVE.read(item, 0)).isEqualTo(value);
        assertThat(READER.read(item, 0)).isEqualTo(value);
    }

    static Stream<Arguments> theFormatDoesNotChange() {
        BigDecimal shared = new BigDecimal("1.50");
        return Stream.of(
                Arguments.of(
                        new Order(7, "é", Status.PAID, List.of(shared, shared, 1)),
                        "00001e003d2059a7065c8e6d3008418c95d156034a6e693427449a138641004175c149053e89c320"
                                + "bb324a7ceba2324414a060140826340c20141537bc119c8008175e364a609d24100e000000ff04e9"
                                + "00cf0301006f0203020096fe02000402ff1050414944"),
                Arguments.of(
                        new Resolved(1),
                        "000020002680a78d34d2ea167000418c95d156034a6e693427449a138641004975c149053e89c320"
                                + "bb324a7cec49272ea4180041048c95d156034a6e693427449a138641002404ad6a7bd06cb70f75c1"
                                + "49053e89c320bb324a7cec49272ea41802"),
                Arguments.of(
                        new LinkedHashMap<>(Map.of("a", new UUID(1, 2))),
                        "00006900010801159704610001000000000000000200000000000000"),
                Arguments.of(
                        new HashMap<>(Map.of(1, 2)).keySet(),
                        "0000200015f0cf2bf6b65327700019241506a9342c2e420243cc01ff482316089800590109aa0001" + "080402"),
                Arguments.of(
                        List.of(Locale.UK, Locale.forLanguageTag("sr-Latn")),
                        "0000ce0208bf0008656e08474200011c73722d4c61746e"),
                Arguments.of(
                        Instant.ofEpochSecond(1, 2).atZone(ZoneId.of("Asia/Tokyo")),
                        "00009d020228417369612f546f6b796f"));
    }

    @Test
    void theBytesBeforeTheOffsetAreKept() {
        for (int size : new int[] {1, 100_000}) {
            Order order = order("a".repeat(size));
            Item item = new Item();
            item.set(new byte[] {1, 2, 3}, 0, 3);

            WRITER.write(order, item, 3, LIMIT);

            assertThat(item.toByteArray())
                    .startsWith(1, 2, 3)
                    .hasSize(3 + Copies.write(order).length());
            assertThat(READER.read(item, 3)).isEqualTo(order);
        }
    }

    @Test
    void anApplicationThatUsesForyMaySetItsOwnAllocator() {
        Order order = order("a".repeat(1000));
        byte[] expected = Copies.write(order).toByteArray();
        MemoryAllocator ours = MemoryBuffer.getGlobalAllocator();
        MemoryBuffer.setGlobalAllocator(new MemoryAllocator() {
            @Override
            public MemoryBuffer allocate(int capacity) {
                return ours.allocate(capacity);
            }

            @Override
            public void grow(MemoryBuffer buffer, int capacity) {
                buffer.pointTo(Arrays.copyOf(buffer.getBytes(0, buffer.size()), capacity), 0, capacity);
            }
        });
        try {
            assertThat(Copies.write(order).toByteArray()).isEqualTo(expected);
        } finally {
            MemoryBuffer.setGlobalAllocator(ours);
        }
    }

    static final class UsesTheCache implements Serializable {
        final int depth;
        transient Object inner;

        UsesTheCache(int depth) {
            this.depth = depth;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeObject(Copies.write(depth == 0 ? order("core") : new UsesTheCache(depth - 1))
                    .toByteArray());
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            byte[] bytes = (byte[]) in.readObject();
            Item item = new Item();
            item.set(bytes, 0, bytes.length);
            inner = READER.read(item, 0);
        }
    }

    @Test
    void anObjectMayUseTheCodecWhileItIsWrittenAndRead() {
        Object copy = Copies.copy(new UsesTheCache(5));
        for (int i = 0; i <= 5; i++) {
            copy = ((UsesTheCache) copy).inner;
        }
        assertThat(copy).isEqualTo(order("core"));
    }

    @Test
    void manyThreadsEachGetTheirOwnValueBack() throws Exception {
        ObjectCodec codec = new ObjectCodec(getClass().getClassLoader());
        List<Callable<Boolean>> tasks = IntStream.range(0, 2000)
                .<Callable<Boolean>>mapToObj(task ->
                        () -> IntStream.range(0, 50).allMatch(i -> {
                            Order order = new Order(
                                    task, "a".repeat(i), Status.PAID, List.of(task, Locale.UK, order("b" + task)));
                            Item item = new Item();
                            codec.write(order, item, 0, LIMIT);
                            return codec.read(item, 0).equals(order);
                        }))
                .toList();
        ExecutorService threads = Runtime.version().feature() < 21
                ? Executors.newFixedThreadPool(32)
                : (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
        try {
            for (Future<Boolean> result : threads.invokeAll(tasks)) {
                assertThat(result.get()).isTrue();
            }
        } finally {
            threads.shutdown();
            codec.close();
        }
    }

    @Test
    void neitherTheValueNorALargeArrayIsRetained() {
        List<Reference<Object>> used = useOnce();
        System.gc();
        assertThat(used).allMatch(reference -> reference.refersTo(null));
    }

    private static List<Reference<Object>> useOnce() {
        Order order = order("€".repeat(1 << 20));
        Item item = Copies.write(order);
        return Stream.of(order, order.name(), item, item.array(), READER.read(item, 0))
                .<Reference<Object>>map(WeakReference::new)
                .toList();
    }

    /** Stores a class that Fory warns about. */
    static final class Quiet {
        private Object readResolve() {
            return this;
        }

        public static void main(String[] arguments) {
            Copies.copy(List.of(new Quiet(), new UsesTheCache(0)));
        }
    }

    @Test
    void aNewJvmPrintsNothingWithTheDocumentedOption(@TempDir Path folder) throws Exception {
        File output = folder.resolve("output").toFile();
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Quiet.class.getName());
        java.environment()
                .keySet()
                .removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "FORY_LOG_LEVEL"));
        Process process = java.redirectErrorStream(true).redirectOutput(output).start();
        try {
            int status = process.waitFor();
            assertThat(output).hasContent("");
            assertThat(status).isZero();
        } finally {
            process.destroyForcibly();
        }
    }

    private static Order order(String name) {
        return new Order(1, name, Status.PAID, List.of());
    }
}
