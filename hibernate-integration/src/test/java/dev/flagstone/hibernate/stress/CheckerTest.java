package dev.flagstone.hibernate.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.hibernate.stress.Tally.Fault;
import dev.flagstone.hibernate.stress.Tally.Kind;
import java.time.Duration;
import java.util.Map;
import org.hibernate.cache.internal.NoCachingRegionFactory;
import org.junit.jupiter.api.Test;

/** The stress checker can fail, and does not without cause. */
class CheckerTest {
    @Test
    void itCatchesHibernatesJCacheIntegrationOnCaffeine() throws Exception {
        Tally tally = new Scenario()
                .regionFactory(() -> "jcache")
                .hibernate(Map.of("hibernate.javax.cache.missing_cache_strategy", "create"))
                .only(Style.SESSION, Style.BULK)
                .hunt();

        assertThat(tally.faults()).extracting(Fault::kind).containsAnyOf(Kind.STALE, Kind.DIRTY);
    }

    @Test
    void withoutACacheItFindsNoFaultAndFailsForWantOfHits() {
        Scenario scenario = new Scenario()
                .regionFactory(NoCachingRegionFactory::new)
                .hibernate(Map.of("hibernate.cache.use_query_cache", "false"))
                .lease(Duration.ZERO);

        assertThatThrownBy(scenario::run).hasMessageContainingAll("too few hits", "0 stale, 0 dirty", " 0 hits");
    }
}
