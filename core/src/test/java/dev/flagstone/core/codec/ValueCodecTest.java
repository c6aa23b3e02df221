package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.flagstone.engine.Item;
import java.sql.Timestamp;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import net.spy.memcached.CachedData;
import net.spy.memcached.transcoders.SerializingTranscoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@SuppressWarnings("JavaUtilDate")
class ValueCodecTest {
    private final ValueCodec codec = ValueCodec.byValue(Copies.WRITER, 1000);
    private final SerializingTranscoder spymemcached = new SerializingTranscoder();
    private final Item item = new Item();

    @ParameterizedTest
    @MethodSource
    void flagsAndBytesDoNotChange(Object value, int flags, String hex) {
        codec.encode(value, item);

        assertThat(item.flags()).isEqualTo(flags);
        assertThat(HexFormat.of().formatHex(item.toByteArray())).isEqualTo(hex);
        assertThat(codec.decode(item(flags, HexFormat.of().parseHex(hex)))).isEqualTo(value);
    }

    static Stream<Arguments> flagsAndBytesDoNotChange() {
        return Stream.of(
                arguments("", 0, ""),
                arguments("abc", 0, "616263"),
                arguments("é€😀", 0, "c3a9e282acf09f9880"),
                arguments(true, 256, "31"),
                arguments(false, 256, "30"),
                arguments(0, 512, ""),
                arguments(258, 512, "0102"),
                arguments(-1, 512, "ffffffff"),
                arguments(255L, 768, "ff"),
                arguments(Long.MIN_VALUE, 768, "8000000000000000"),
                arguments(new Date(65_536), 1024, "010000"),
                arguments((byte) 0, 1280, "00"),
                arguments((byte) -2, 1280, "fe"),
                arguments(1f, 1536, "3f800000"),
                arguments(-0.0, 1792, "8000000000000000"),
                arguments(new byte[] {0, -1}, 2048, "00ff"),
                arguments((short) 258, 16656, "0000030201"),
                arguments("a\ud800", 16912, "0061d800"));
    }

    @Test
    void spymemcachedWritesTheSameBytesAndEachReadsTheOthers() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            long bits = random.nextBoolean()
                    ? random.nextLong() >> random.nextInt(64)
                    : random.nextLong() >>> random.nextInt(64);
            byte[] bytes = new byte[random.nextInt(20)];
            random.nextBytes(bytes);
            for (Object value : List.of(
                    bits,
                    (int) bits,
                    (byte) bits,
                    bits % 2 == 0,
                    new Date(bits),
                    (double) bits / 3,
                    (float) bits / 3,
                    bytes,
                    text(random))) {
                CachedData theirs = spymemcached.encode(value);
                codec.encode(value, item);

                assertThat(item.flags()).isEqualTo(theirs.getFlags());
                assertThat(item.toByteArray()).isEqualTo(theirs.getData());
                assertThat(spymemcached.decode(new CachedData(item.flags(), item.toByteArray(), 1000)))
                        .isEqualTo(value);
                assertThat(codec.decode(item(theirs.getFlags(), theirs.getData())))
                        .isEqualTo(value);
            }
        }
    }

    @Test
    void neitherMisreadsTheOthersObjects() {
        codec.encode(List.of(1), item);
        assertThat(spymemcached.decode(new CachedData(item.flags(), item.toByteArray(), 1000)))
                .isNull();

        CachedData serialized = spymemcached.encode(List.of(1));
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> codec.decode(item(serialized.getFlags(), serialized.getData())))
                .withMessageContaining("flags 1 ");
    }

    @Test
    void anyRunOfCharactersComesBack() {
        Random random = new Random(2);
        for (int i = 0; i < 5000; i++) {
            char[] text = "a".repeat(1 + random.nextInt(20)).toCharArray();
            for (int j = 0; j < 2; j++) {
                text[random.nextInt(text.length)] = "a\0\u0080ÿĀ\ud800\udc00\uffff".charAt(random.nextInt(8));
            }
            codec.encode(new String(text), item);
            assertThat(codec.decode(item)).isEqualTo(new String(text));
        }
    }

    @Test
    void aSubclassOfDateIsNotCutDown() {
        Object timestamp = Timestamp.valueOf("2025-01-02 03:04:05.123456789");
        codec.encode(timestamp, item);
        assertThat(codec.decode(item)).isEqualTo(timestamp);
    }

    @Test
    void theLimitCountsBytes() {
        for (Object fits : List.of("a".repeat(1000), "é".repeat(500), "\ud800".repeat(500), new byte[1000])) {
            codec.encode(fits, item);
            assertThat(item.length()).isEqualTo(1000);
        }
        for (Object large :
                List.of("a".repeat(1001), "é".repeat(501), "\ud800".repeat(501), new byte[1001], new char[501])) {
            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(() -> codec.encode(large, item))
                    .withMessageContainingAll("the limit is 1000", "max-value-size");
        }
    }

    @Test
    void bytesThatDoNotFitTheirFlagsFailToRead() {
        for (Item bad : List.of(
                item(512, new byte[5]), item(256, new byte[2]), item(16912, new byte[3]), item(-1, new byte[0]))) {
            assertThatExceptionOfType(CodecException.class).isThrownBy(() -> codec.decode(bad));
        }
    }

    @Test
    void noArrayIsSharedWithTheCallerEvenByACustomCodec() {
        for (ValueCodec copying : List.of(codec, custom(bytes -> bytes, bytes -> bytes))) {
            byte[] value = {1, 2};
            copying.encode(value, item);
            value[0] = 9;
            Object first = copying.decode(item);
            copying.encode(new byte[] {3, 4}, item);

            assertThat(first).isEqualTo(new byte[] {1, 2});
        }
    }

    @Test
    void aCustomCodecThatFailsIsNamed() {
        ValueCodec broken = custom(bytes -> null, bytes -> null);
        for (Runnable use : List.<Runnable>of(
                () -> broken.encode(new byte[1], item),
                () -> broken.encode("wrong type", item),
                () -> broken.decode(item))) {
            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(use::run)
                    .withMessageContaining("ValueCodecTest$1 failed");
        }
    }

    @Test
    void byReferenceKeepsTheObjectAndNoBytes() {
        Object value = Thread.currentThread();
        codec.encode(1, item);
        ValueCodec.byReference().encode(value, item);

        assertThat(item.length()).isZero();
        assertThat(ValueCodec.byReference().decode(item)).isSameAs(value);
        codec.encode(1, item);
        assertThat(item.reference()).isNull();
    }

    private static String text(Random random) {
        int bound = List.of(0x80, 0x100, 0xD800, 0x20000).get(random.nextInt(4));
        int[] points = random.ints(random.nextInt(30), 0, bound)
                .filter(point -> Character.getType(point) != Character.SURROGATE)
                .toArray();
        return new String(points, 0, points.length);
    }

    private static ValueCodec custom(UnaryOperator<byte[]> encode, UnaryOperator<byte[]> decode) {
        return ValueCodec.custom(new Codec<byte[]>() {
            @Override
            public byte[] encode(byte[] value) {
                return encode.apply(value);
            }

            @Override
            public byte[] decode(byte[] bytes, int length) {
                return decode.apply(bytes);
            }
        });
    }

    private static Item item(int flags, byte[] bytes) {
        Item item = new Item();
        item.flags(flags);
        item.set(bytes, 0, bytes.length);
        return item;
    }
}
