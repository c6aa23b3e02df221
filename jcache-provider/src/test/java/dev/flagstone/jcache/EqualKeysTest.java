package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass(name = "by value: {0}, locked: {1}")
@CsvSource({"true,false", "true,true", "false,false", "false,true"})
class EqualKeysTest extends Fixture {
    private final boolean byValue;
    private final Cache<Object, Object> cache;

    EqualKeysTest(boolean byValue, boolean locked) {
        this.byValue = byValue;
        this.cache = lockedIf(locked, cache(configuration().setStoreByValue(byValue)));
    }

    record Caseless(String text) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Caseless caseless && text.equalsIgnoreCase(caseless.text);
        }

        @Override
        public int hashCode() {
            return text.toLowerCase(Locale.ROOT).hashCode();
        }
    }

    record Colliding(int id) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Colliding colliding && id == colliding.id;
        }

        @Override
        public int hashCode() {
            return 7;
        }
    }

    record Pair(Object first, Object second) {}

    enum Colour {
        RED,
        GREEN {}
    }

    @Test
    void aCaseInsensitiveEqualsDecides() {
        assertOneKey(new Caseless("Straße"), new Caseless("STRAßE"));
    }

    @Test
    void listsOfDifferentClassesAreOneKey() {
        assertOneKey(List.of(1, "a"), new ArrayList<>(List.of(1, "a")));
    }

    @Test
    void mapsOfDifferentCapacityAreOneKey() {
        Map<Integer, String> small = new HashMap<>(2);
        Map<Integer, String> large = new HashMap<>(1_024);
        List.of(1, 16, 100).forEach(n -> List.of(small, large).forEach(map -> map.put(n, "v" + n)));
        assertThat(small.toString()).isNotEqualTo(large.toString());
        assertOneKey(small, large);
    }

    @Test
    void itDoesNotMatterWhetherPartsAreShared() {
        String shared = "text";
        assertOneKey(new Pair(shared, shared), new Pair(shared, String.valueOf(shared.toCharArray())));
        List<Integer> list = new ArrayList<>(List.of(1));
        assertOneKey(new Pair(list, list), new Pair(list, new ArrayList<>(list)));
    }

    @Test
    void enumsAreKeysAloneAndInsideOthers() {
        assertOneKey(Colour.GREEN, Colour.GREEN);
        assertOneKey(
                new Pair(Colour.RED, Set.of(Colour.GREEN)), new Pair(Colour.RED, new HashSet<>(Set.of(Colour.GREEN))));
    }

    @Test
    void arraysAreComparedByContent() {
        assertOneKey(new byte[] {1, 2}, new byte[] {1, 2});
        assertOneKey(new String[][] {{"a"}}, new String[][] {{"a"}});
    }

    @Test
    void keysThatOnlyLookAlikeStayApart() {
        assertDistinct(List.of(1, 1L, (short) 1, 1.0, "1", '1', List.of(1), Set.of(1), new UUID(0, 1), "", "\0"));
    }

    @Test
    void stringsThatDifferInALoneSurrogateStayApart() {
        assertDistinct(List.of(
                "a\uD800",
                "a\uD801",
                "a\uDC00",
                "a?",
                "a\uFFFD",
                List.of("a\uD800"),
                List.of("a\uD801"),
                List.of("a?")));
    }

    @Test
    void keysWithOneHashCodeStayApart() {
        assertDistinct(IntStream.range(0, 100).mapToObj(Colliding::new).toList());
    }

    @Test
    void threadsThatRaceWithEqualKeysShareOneLockAndOneEntry() {
        List<String> spellings = List.of("key", "KEY", "Key", "kEy");
        inParallel(4, thread -> {
            for (int i = 0; i < 2_000; i++) {
                cache.invoke(new Caseless(spellings.get(thread) + i), (entry, arguments) -> {
                    entry.setValue(entry.exists() ? (Integer) entry.getValue() + 1 : 1);
                    return null;
                });
            }
        });
        assertThat(contentOf(cache).values()).hasSize(2_000).containsOnly(4);
    }

    @Test
    void aRecordIsCopiedByValueAndSharedByReference() {
        List<String> tags = new ArrayList<>(List.of("old"));
        cache.put(1, new Pair(LocalDate.of(2024, 2, 29), tags));
        tags.add("new");
        assertThat(cache.get(1))
                .isEqualTo(new Pair(LocalDate.of(2024, 2, 29), byValue ? List.of("old") : List.of("old", "new")));
    }

    private void assertOneKey(Object key, Object equal) {
        cache.put(key, "first");
        assertThat(cache.get(equal)).isEqualTo("first");
        assertThat(cache.putIfAbsent(equal, "second")).isFalse();
        cache.put(equal, "third");
        assertThat(cache).singleElement().extracting(Cache.Entry::getValue).isEqualTo("third");
        assertThat(cache.replace(key, "third", "fourth")).isTrue();
        assertThat(cache.remove(equal)).isTrue();
        assertThat(cache.containsKey(key)).isFalse();
        assertThat(cache).isEmpty();
    }

    private void assertDistinct(List<?> keys) {
        Map<Object, Object> expected = new HashMap<>();
        keys.forEach(key -> expected.put(key, expected.size()));
        cache.putAll(expected);
        assertThat(contentOf(cache)).hasSameSizeAs(keys).isEqualTo(expected);
        keys.forEach(key -> assertThat(cache.getAndRemove(key)).isEqualTo(expected.get(key)));
    }
}
