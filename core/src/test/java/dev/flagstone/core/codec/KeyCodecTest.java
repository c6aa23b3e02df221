package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.engine.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyCodecTest {
    private static final List<Object> PLAIN = List.of(
            "",
            "1",
            "\0",
            "é",
            "\u0100",
            "\1\0",
            "a\uD800",
            "a\uD801",
            "a?",
            "😀",
            0,
            1,
            Integer.MIN_VALUE,
            0L,
            1L,
            Long.MIN_VALUE,
            new UUID(0, 1),
            new UUID(1, 0));

    private static KeyCodec codec(boolean byValue) {
        return byValue
                ? KeyCodec.byValue(new ObjectCodec(KeyCodecTest.class.getClassLoader()))
                : KeyCodec.byReference();
    }

    private static Key encode(KeyCodec codec, Object key) {
        Key encoded = new Key();
        codec.encode(key, encoded);
        return encoded;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void plainKeysComeBackAndNoTwoShareTheirBytes(boolean byValue) {
        KeyCodec codec = codec(byValue);
        List<Key> encoded = PLAIN.stream().map(key -> encode(codec, key)).toList();
        assertThat(encoded).noneMatch(Key::isObject);
        assertThat(encoded.stream().map(codec::decode).toList()).isEqualTo(PLAIN);
        assertThat(encoded.stream().map(key -> Arrays.toString(key.toByteArray())))
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void equalObjectsShareTheirHashBytesAndMatchEachOther(boolean byValue) {
        KeyCodec codec = codec(byValue);
        for (List<Object> equal : List.<List<Object>>of(
                List.of(List.of(1, 2), new ArrayList<>(List.of(1, 2))), List.of(new int[] {1}, new int[] {1}))) {
            Key first = encode(codec, equal.get(0));
            Key second = encode(codec, equal.get(1));
            assertThat(first.toByteArray()).startsWith(Arrays.copyOf(second.array(), Key.HASH_BYTES));
            assertThat(first.matcher()).accepts(second).rejects(encode(codec, List.of(2, 1)));
        }
    }

    @Test
    void anObjectIsCopiedByValueAndKeptByReference() {
        List<Integer> key = new ArrayList<>(List.of(1));
        KeyCodec byValue = codec(true);
        assertThat(byValue.decode(encode(byValue, key))).isEqualTo(key).isNotSameAs(key);
        assertThat(codec(false).decode(encode(codec(false), key))).isSameAs(key);
    }

    @Test
    void aKeyMustBeUnderAMebibyte() {
        KeyCodec codec = codec(true);
        assertThat(encode(codec, "k".repeat(Key.MAX_LENGTH - 1)).length()).isEqualTo(Key.MAX_LENGTH - 1);
        for (Object key :
                List.of("k".repeat(Key.MAX_LENGTH), "€".repeat(Key.MAX_LENGTH / 2), new byte[Key.MAX_LENGTH])) {
            assertThatThrownBy(() -> encode(codec, key))
                    .isInstanceOf(CodecException.class)
                    .hasMessageContaining("bytes");
        }
    }
}
