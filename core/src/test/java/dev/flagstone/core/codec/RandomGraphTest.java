package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.chrono.MinguoDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Mixes the serializers, with objects shared between them, since they must agree on each object's number. */
public class RandomGraphTest {
    private final Random random = new Random(1);
    private final List<Object> made = new ArrayList<>();

    public record Bag(
            Object any,
            List<Object> list,
            List<List<String>> table,
            Map<String, Collection<Long>> index,
            Resolved resolved) {}

    public record Resolved(Object content) implements Serializable {
        private Object readResolve() {
            return new Resolved(content);
        }
    }

    @Test
    void anyMixComesBackEqual() {
        for (int i = 0; i < 3000; i++) {
            made.clear();
            Object value = Arrays.asList(value(4), value(4));
            assertThat(Copies.copyEveryWay(value)).as("graph %d", i).isEqualTo(value);
        }
    }

    private Object value(int depth) {
        if (!made.isEmpty() && random.nextInt(5) == 0) {
            return made.get(random.nextInt(made.size()));
        }
        Object value = depth == 0 || random.nextInt(4) == 0 ? leaf() : container(() -> value(depth - 1));
        made.add(value);
        return value;
    }

    private Object leaf() {
        return oneOf(
                () -> null,
                random::nextLong,
                this::text,
                () -> BigDecimal.valueOf(random.nextInt(), 2),
                () -> TimeUnit.DAYS,
                () -> Locale.UK,
                () -> Instant.ofEpochSecond(random.nextInt()).atZone(ZoneId.of("Europe/Paris")),
                () -> new UUID(1, random.nextLong()),
                () -> MinguoDate.of(100, 1, 1),
                () -> EnumSet.of(TimeUnit.DAYS),
                Collections::emptyList,
                () -> {
                    Set<String> set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
                    set.add(text());
                    return set;
                });
    }

    private Object container(Supplier<Object> part) {
        return oneOf(
                () -> list(part),
                () -> map(part),
                () -> map(part).entrySet(),
                () -> new HashSet<>(list(part)),
                () -> Optional.ofNullable(part.get()),
                () -> new Resolved(part.get()),
                () -> new Bag(
                        part.get(),
                        list(part),
                        list(() -> list(this::text)),
                        map(() -> list(random::nextLong)),
                        new Resolved(part.get())));
    }

    @SuppressWarnings("JdkObsolete")
    private <T> List<T> list(Supplier<T> part) {
        List<T> list = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            list.add(part.get());
        }
        return oneOf(
                () -> list,
                () -> list.stream().toList(),
                () -> list.subList(0, list.size() / 2),
                () -> new LinkedList<>(list),
                () -> new CopyOnWriteArrayList<>(list),
                () -> Collections.unmodifiableList(list),
                () -> Collections.synchronizedList(list),
                () -> Collections.nCopies(2, part.get()),
                () -> Collections.singletonList(part.get()));
    }

    private <T> Map<String, T> map(Supplier<T> part) {
        Map<String, T> map = new HashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            map.put(text(), part.get());
        }
        return oneOf(
                () -> map,
                () -> new LinkedHashMap<>(map),
                () -> new TreeMap<>(map),
                () -> Collections.unmodifiableMap(map),
                () -> map.containsValue(null) ? map : Map.copyOf(map),
                () -> map.containsValue(null) ? map : new ConcurrentHashMap<>(map));
    }

    private String text() {
        return Character.toString((char) random.nextInt(1 << random.nextInt(17)));
    }

    @SafeVarargs
    private <T> T oneOf(Supplier<? extends T>... choices) {
        return choices[random.nextInt(choices.length)].get();
    }
}
