package dev.flagstone.benchmarks.local;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.flagstone.benchmarks.workload.Keys;
import dev.flagstone.benchmarks.workload.Values;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FixtureTest {
    private static final int ENTRIES = 1_000;

    private Fixture fixture;

    @AfterEach
    void closeTheCache() {
        if (fixture != null) {
            fixture.cache.getCacheManager().close();
        }
    }

    static Stream<Subject> subjects() {
        return Arrays.stream(DataSet.values())
                .flatMap(dataSet ->
                        dataSet.contenders().stream().map(contender -> new Subject(dataSet, contender, ENTRIES)));
    }

    @ParameterizedTest
    @MethodSource("subjects")
    void everyPeerHoldsItsEntries(Subject subject) {
        fixture = new Fixture(subject);

        fixture.verify();
        assertThat(fixture.cache.get(Keys.of(ENTRIES - 1)))
                .isEqualTo(subject.dataSet().values.create(ENTRIES - 1));
    }

    @Test
    void aLostEntryFailsTheCell() {
        fixture = new Fixture(new Subject(DataSet.STRINGS, Contender.CAFFEINE, ENTRIES));
        fixture.cache.remove(Keys.of(7));

        assertThatIllegalStateException().isThrownBy(fixture::verify).withMessageContaining("has lost 1 keys");
    }

    @Test
    void aWrongValueFailsTheCell() {
        fixture = new Fixture(new Subject(DataSet.STRINGS, Contender.CAFFEINE, ENTRIES));
        fixture.cache.put(Keys.of(7), Values.STRINGS.create(8));

        assertThatIllegalStateException().isThrownBy(fixture::verify).withMessageContaining("wrong value");
    }

    @Test
    void aCacheThatDoesNotCopyFailsTheCellByValue() {
        fixture = new Fixture(new Subject(DataSet.BY_VALUE, Contender.CACHE2K, ENTRIES));

        assertThatIllegalStateException().isThrownBy(fixture::verify).withMessageContaining("does not copy");
    }

    @Test
    void aCacheWithRoomFailsTheEvictingCell() {
        fixture = new Fixture(new Subject(DataSet.EVICTING, Contender.CAFFEINE, ENTRIES));
        fixture.cache.clear();

        assertThatIllegalStateException().isThrownBy(fixture::verify).withMessageContaining("not every put evicts");
    }

    @Test
    void requestsFollowZipfsLawAndAreTheSameForEveryContender() {
        int[] requests = Fixture.drawRequests(10_000);
        List<Long> counts =
                Arrays.stream(requests).boxed().collect(groupingBy(identity(), counting())).values().stream()
                        .sorted(Comparator.reverseOrder())
                        .toList();

        assertThat(requests).isEqualTo(Fixture.drawRequests(10_000)).hasSize(1 << 17);
        assertThat((double) counts.get(0) / counts.get(9)).isCloseTo(Math.pow(10, 0.99), withinPercentage(10));
    }
}
