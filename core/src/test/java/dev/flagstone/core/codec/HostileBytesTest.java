package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.management.ThreadMXBean;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;

/** Whatever a server returns is read or refused, at a cost that its size bounds. The timeout only ends a hang. */
@Timeout(value = 300, threadMode = ThreadMode.SEPARATE_THREAD)
@SuppressWarnings({"JdkObsolete", "IdentityHashMapUsage"})
class HostileBytesTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int ROUNDS = Integer.getInteger("rounds", 1500);

    /** What a read may take, and as much again for Fory to start afresh after a failure. */
    private static final long MAX_ALLOCATION = 48 << 20;

    private static final byte[][] LARGE_NUMBERS = {
        {0x7f, -1, -1, -1}, {-1, -1, -1, 0x7f}, {-1, -1, -1, -1, 7}, {-2, -1, -1, 0x7f}, {0, 0, 0, 4}, {4, 0, 0, 0}
    };

    private final AllowedClasses allowed = AllowedClasses.of(List.of("dev.flagstone.*", "org.springframework.cache.*"));
    private final ValueCodec values = ValueCodec.remote(Copies.READER, Copies.LIMIT, Integer.MAX_VALUE, allowed);

    record Line(String name, int count, List<Long> ids, Map<String, Line> more) {}

    static final class Node {
        final List<Node> all;
        Node next;

        Node(List<Node> all) {
            this.all = all;
            all.add(this);
        }
    }

    @Test
    void aMutatedValueIsReadOrRefusedInBoundedMemory() throws Exception {
        List<Object> samples = new ArrayList<>(JdkTypesTest.samples());
        Line line = new Line("a", 1, List.of(2L), Map.of("b", new Line("c", 3, null, Map.of())));
        samples.addAll(Collections.nCopies(20, List.of(line, line, new AllowedClassesTest.Order())));
        List<byte[]> forms =
                samples.stream().map(value -> Copies.write(value).toByteArray()).toList();
        Random random = new Random(SEED);
        int refused = 0;
        for (int i = 0; i < ROUNDS; i++) {
            Item item = object(mutate(forms.get(random.nextInt(forms.size())), random));
            boolean[] read = {false};
            Runnable attempt = () -> read[0] = reads(() -> values.decode(item));
            // The first sight of a class has its serializer compiled.
            if (allocatedBy(attempt) > MAX_ALLOCATION) {
                assertThat(allocatedBy(attempt))
                        .as("round %d: %s", i, HexFormat.of().formatHex(item.toByteArray()))
                        .isLessThan(MAX_ALLOCATION);
            }
            refused += read[0] ? 0 : 1;
        }
        assertThat(refused).isBetween(ROUNDS / 4, ROUNDS - ROUNDS / 20);
        assertThat(values.decode(object(Copies.write(line).toByteArray()))).isEqualTo(line);
    }

    @Test
    void aMutatedKeyIsRefusedOrIsExactlyAnotherKey() {
        KeyCodec keys = KeyCodec.canonical(getClass().getClassLoader(), allowed);
        List<Object> samples = CanonicalKeysTest.differentKeys();
        Random random = new Random(SEED);
        Key sound = new Key();
        int read = 0;
        for (int i = 0; i < 10 * ROUNDS; i++) {
            keys.encode(samples.get(random.nextInt(samples.size())), sound);
            Key mutated = Key.of(mutate(sound.toByteArray(), random));
            if (reads(() -> keys.decode(mutated))) {
                keys.encode(keys.decode(mutated), sound);
                assertThat(sound.toByteArray()).isEqualTo(mutated.toByteArray());
                read++;
            }
        }
        assertThat(read).isBetween(1, 5 * ROUNDS);
    }

    @Test
    void aLargeNumberInAnyPlaceAllocatesLittle() {
        for (Object value : List.of(
                new Hashtable<>(Map.of(1, 2)),
                new IdentityHashMap<>(Map.of("a", "b")),
                new ArrayBlockingQueue<>(3),
                new long[][] {{1}})) {
            byte[] sound = Copies.write(value).toByteArray();
            values.decode(object(sound));
            for (int at = Math.max(0, sound.length - 24); at < sound.length; at++) {
                for (byte[] number : LARGE_NUMBERS) {
                    Item item = object(splice(sound, at, 1, number));
                    assertThat(allocatedBy(() -> reads(() -> values.decode(item))))
                            .as("%s at %d", value.getClass(), at)
                            .isLessThan(MAX_ALLOCATION);
                }
            }
        }
    }

    @Test
    void setsThatDoubleAtEachLevelAreNotHashed() {
        // Filled from the outside in, so that making them hashes nothing large.
        Set<Object> root = new HashSet<>();
        Collection<Object> outer = root;
        for (int i = 0; i < 100; i++) {
            List<Object> inner = new ArrayList<>(List.of(i));
            outer.addAll(List.of(inner, inner));
            outer = inner;
        }
        assertNotHashed(root);
    }

    @Test
    void norAreListsThatReferToThoseAroundThem() {
        List<Object> root = new ArrayList<>();
        List<Object> outer = root;
        for (int i = 0; i < 100; i++) {
            List<Object> inner = new ArrayList<>(List.of(outer, outer));
            outer.add(inner);
            outer = inner;
        }
        List<Object> element = new ArrayList<>();
        outer.add(new HashSet<>(Set.of(element)));
        element.add(outer);
        assertNotHashed(root);
    }

    @Test
    void muchSharingOfTheUsualKindsIsRead() {
        List<Long> ids = IntStream.range(0, 20_000).mapToObj(Long::valueOf).toList();
        Item item = new Item();
        values.encode(
                IntStream.range(0, 20_000)
                        .mapToObj(i -> new Line("a", i, ids, Map.of()))
                        .toList(),
                item);
        assertThat((List<?>) values.decode(item)).hasSize(20_000);

        List<Node> all = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            new Node(all).next = i % 100 == 0 ? null : new Node(all);
        }
        values.encode(all, item);
        assertThat((List<?>) values.decode(item)).hasSameSizeAs(all);
    }

    /** The failed write leaves its bytes in the item. */
    private void assertNotHashed(Object value) {
        ObjectCodec remote = Copies.READER.restrictedTo(allowed);
        Item item = new Item();
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> remote.write(value, item, 0, Copies.LIMIT))
                .withMessageContainingAll("would not read back", "shared collections");
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> values.decode(object(item.toByteArray())))
                .withMessageContaining("shared collections");
    }

    static long allocatedBy(Runnable action) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        action.run();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    private static boolean reads(Runnable decode) {
        try {
            decode.run();
            return true;
        } catch (CodecException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                assertThat(cause).isNotInstanceOf(OutOfMemoryError.class);
            }
            return false;
        }
    }

    private static Item object(byte[] bytes) {
        Item item = Item.of(bytes);
        item.flags(Flags.OBJECT);
        return item;
    }

    private static byte[] mutate(byte[] sound, Random random) {
        // Nearer the end, since a change to the description of a class only fails its checksum.
        int at = Math.max(random.nextInt(sound.length), random.nextInt(sound.length));
        return switch (random.nextInt(6)) {
            case 0 -> Arrays.copyOf(sound, at);
            case 1 -> splice(sound, at, 1, (byte) (sound[at] ^ (1 << random.nextInt(8))));
            case 2 -> splice(sound, at, 1, (byte) random.nextInt());
            case 3 -> splice(sound, at, 0, Arrays.copyOfRange(sound, random.nextInt(at + 1), at + 1));
            default -> splice(sound, at, random.nextInt(5), LARGE_NUMBERS[random.nextInt(LARGE_NUMBERS.length)]);
        };
    }

    private static byte[] splice(byte[] bytes, int at, int removed, byte... inserted) {
        int rest = Math.max(0, bytes.length - at - removed);
        byte[] result = Arrays.copyOf(bytes, at + inserted.length + rest);
        System.arraycopy(inserted, 0, result, at, inserted.length);
        System.arraycopy(bytes, bytes.length - rest, result, at + inserted.length, rest);
        return result;
    }
}
