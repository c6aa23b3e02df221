package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.core.codec.Codec;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.cache.Cache;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyCodecTest extends RemoteFixture {
    private static final String SETTING = "defaults.key-codec=" + EmailCodec.class.getName();

    record Email(String address) {
        String folded() {
            return address.toLowerCase(Locale.ROOT);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Email email && folded().equals(email.folded());
        }

        @Override
        public int hashCode() {
            return folded().hashCode();
        }
    }

    public static final class EmailCodec implements Codec<Email> {
        @Override
        public byte[] encode(Email key) {
            return key.folded().getBytes(UTF_8);
        }

        @Override
        public Email decode(byte[] bytes, int length) {
            if (length > 0 && bytes[0] == '!') {
                throw new IllegalArgumentException("no address");
            }
            return new Email(new String(bytes, 0, length, UTF_8));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 500})
    void keysThatALooseEqualsJoinsAreOneEntryForEveryManager(int repeats) {
        Cache<Email, String> named = remote(SETTING);
        Cache<Email, String> inCode = connect()
                .createCache("c", new FlagstoneConfiguration<Email, String>().setKeyCodecFactory(EmailCodec::new));
        Email lower = new Email("ann @x".repeat(repeats));
        Email upper = new Email("ANN @X".repeat(repeats));

        named.put(lower, "old");
        assertThat(inCode.getAndPut(upper, "new")).isEqualTo("old");
        assertThat(named.getAll(Set.of(lower))).isEqualTo(Map.of(lower, "new"));
        assertThat(contentOf(named)).isEqualTo(Map.of(lower, "new"));
        assertThat(inCode.remove(upper)).isTrue();
        assertThat(named.get(lower)).isNull();
    }

    @Test
    void theBytesAreTheKeyOnTheServerAndIterationSkipsOthers() {
        Cache<Email, String> cache = remote(SETTING);
        cache.put(new Email("Ann@X"), "v");
        plant("!", 0, new byte[] {'v'});
        plant("Bob@X", 0, new byte[] {'v'});

        assertThat(serverHolds("ann@x")).isTrue();
        assertThat(contentOf(cache)).isEqualTo(Map.of(new Email("ann@x"), "v"));
        assertThat(logged).anyMatch(line -> line.contains("no address")).anyMatch(line -> line.contains("other bytes"));
    }

    @Test
    void aKeyThatTheCodecFailsOnOrMakesTooLongIsRefusedWithTheCause() {
        Cache<Object, String> cache = remote(SETTING);

        assertThatThrownBy(() -> cache.put("no email", "v"))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("EmailCodec failed with java.lang.ClassCastException");
        assertThatThrownBy(() -> cache.get(new Email("x".repeat(1 << 20))))
                .isInstanceOf(CacheException.class)
                .hasMessageContaining("under 1 MiB");
    }
}
