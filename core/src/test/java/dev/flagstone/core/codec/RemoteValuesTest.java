package dev.flagstone.core.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Item;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.GZIPOutputStream;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.SerializingTranscoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("JavaUtilDate")
class RemoteValuesTest {
    private static final int LIMIT = 100_000;
    private static final int COMPRESS_ABOVE = 1000;
    private static final AtomicBoolean DESERIALIZED = new AtomicBoolean();
    private static final Codec<String> REVERSED = new Codec<>() {
        @Override
        public byte[] encode(String value) {
            return new StringBuilder(value).reverse().toString().getBytes(UTF_8);
        }

        @Override
        public String decode(byte[] bytes, int length) {
            return new StringBuilder(new String(bytes, 0, length, UTF_8))
                    .reverse()
                    .toString();
        }
    };

    private final ValueCodec codec =
            ValueCodec.remote(Copies.READER, LIMIT, COMPRESS_ABOVE, AllowedClasses.of(List.of("*")));
    private final ValueCodec custom = ValueCodec.remote(REVERSED, LIMIT, COMPRESS_ABOVE);
    private final Item item = new Item();

    @Test
    void xmemcachedAndSpymemcachedReadOursAndWeReadTheirs() {
        SerializingTranscoder xmemcached = new SerializingTranscoder();
        var spymemcached = new net.spy.memcached.transcoders.SerializingTranscoder();
        for (Object value : List.of(
                "",
                "é€😀\ufffd",
                0,
                -1,
                258,
                0L,
                Long.MIN_VALUE,
                (byte) -1,
                1.5f,
                -0.0,
                true,
                false,
                new Date(65_536),
                new byte[] {1, 2},
                "é€😀".repeat(5000),
                new byte[50_000])) {
            codec.encode(value, item);
            CachedData theirs = xmemcached.encode(value);
            var spys = spymemcached.encode(value);

            assertThat(item.flags()).isEqualTo(theirs.getFlag()).isEqualTo(spys.getFlags());
            assertThat(xmemcached.decode(new CachedData(item.flags(), item.toByteArray(), LIMIT, -1)))
                    .isEqualTo(value);
            assertThat(spymemcached.decode(new net.spy.memcached.CachedData(item.flags(), item.toByteArray(), LIMIT)))
                    .isEqualTo(value);
            assertThat(codec.decode(item(theirs.getFlag(), theirs.getData()))).isEqualTo(value);
            assertThat(codec.decode(item(spys.getFlags(), spys.getData()))).isEqualTo(value);
        }
        assertThat(item.flags()).isEqualTo(2048 + 2);
    }

    @Test
    void theCompressedFormDoesNotChange() {
        byte[] gzipped = HexFormat.of().parseHex("1f8b08000000000000ff4b4c4a0600c241243503000000");
        assertThat(codec.decode(item(2, gzipped))).isEqualTo("abc");
    }

    @Test
    void onlyAValueAboveTheThresholdThatShrinksIsCompressed() {
        byte[] noise = new byte[2 * COMPRESS_ABOVE];
        new Random(1).nextBytes(noise);
        assertStored(codec, "a".repeat(COMPRESS_ABOVE), 0);
        assertStored(codec, "a".repeat(COMPRESS_ABOVE + 1), 2);
        assertStored(codec, noise, 2048);
        assertStored(codec, "\ud800".repeat(COMPRESS_ABOVE), 16912 + 2);
        assertStored(codec, List.copyOf(Collections.nCopies(1000, "abc")), 16656 + 2);
        assertStored(custom, "ab", 0);
        assertStored(custom, "ab".repeat(COMPRESS_ABOVE), 2);
    }

    @Test
    void theLimitHoldsBeforeCompressionBothWays() throws IOException {
        for (ValueCodec each : List.of(codec, custom)) {
            assertStored(each, "a".repeat(LIMIT), 2);
            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(() -> each.encode("a".repeat(LIMIT + 1), item))
                    .withMessageContaining("max-value-size");
            assertUnreadable(each, item(0, new byte[LIMIT + 1]), "max-value-size");
            assertUnreadable(each, item(2, gzip(new byte[LIMIT + 1])), "max-value-size");
        }
    }

    @Test
    void aGzipBombIsNotUnpacked() throws IOException {
        byte[] megabyte = gzip(new byte[1 << 20]);
        ByteArrayOutputStream gigabyte = new ByteArrayOutputStream();
        for (int i = 0; i < 1024; i++) {
            gigabyte.write(megabyte);
        }
        Item bomb = item(2, gigabyte.toByteArray());
        assertUnreadable(codec, bomb, "max-value-size");

        assertThat(HostileBytesTest.allocatedBy(() -> assertUnreadable(codec, bomb, "max-value-size")))
                .isLessThan(10 * LIMIT);
    }

    @Test
    void damagedGzipIsRefused() throws IOException {
        byte[] gzipped = gzip("abc".repeat(100).getBytes(UTF_8));
        assertUnreadable(codec, item(2, Arrays.copyOf(gzipped, gzipped.length - 1)), "gzip");
        gzipped[gzipped.length - 5]++;
        assertUnreadable(codec, item(2, gzipped), "gzip");
        assertUnreadable(codec, item(2, new byte[0]), "gzip");
    }

    @Test
    void javaSerializationIsNeverRead() throws IOException {
        byte[] serialized = new SerializingTranscoder().encode(new Tripwire()).getData();
        assertUnreadable(codec, item(1, serialized), "Java serialization");
        assertUnreadable(codec, item(3, gzip(serialized)), "Java serialization");
        assertUnreadable(codec, item(Flags.OBJECT, serialized), "object format");
        assertThat(DESERIALIZED).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 8, 16, 96, 0x0900, 0x4120, 1 << 31})
    void foreignFlagsAreRefused(int flags) {
        assertUnreadable(codec, item(flags, new byte[1]), Integer.toUnsignedString(flags));
        assertUnreadable(custom, item(flags, new byte[1]), Integer.toUnsignedString(flags));
    }

    @Test
    void bytesThatAreNotOfTheirTypeAreRefused() {
        assertUnreadable(codec, item(0, new byte[] {'a', (byte) 0xC3}), "UTF-8");
        assertUnreadable(codec, item(256, new byte[] {'x'}), "256");
        assertUnreadable(codec, item(512, new byte[5]), "512");
    }

    @Test
    void aHintLeftInAReusedItemIsIgnored() {
        Item reused = item(0, "é".getBytes(UTF_8));
        reused.annotated(true);
        assertThat(codec.decode(reused)).isEqualTo("é");
    }

    private void assertStored(ValueCodec with, Object value, int flags) {
        with.encode(value, item);
        assertThat(item.flags()).isEqualTo(flags);
        assertThat(with.decode(item)).isEqualTo(value);
        assertThat(with.decode(item)).as("a second read of the same item").isEqualTo(value);
    }

    private static void assertUnreadable(ValueCodec with, Item item, String cause) {
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> with.decode(item))
                .withMessageContaining(cause);
    }

    private static Item item(int flags, byte[] bytes) {
        Item item = Item.of(bytes);
        item.flags(flags);
        return item;
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(packed)) {
            gzip.write(bytes);
        }
        return packed.toByteArray();
    }

    static final class Tripwire implements Serializable {
        private static final long serialVersionUID = 1L;

        private void readObject(ObjectInputStream in) {
            DESERIALIZED.set(true);
        }
    }
}
