package dev.flagstone.hibernate.stress;

import static dev.flagstone.hibernate.stress.Trouble.BROKEN_NETWORK;
import static dev.flagstone.hibernate.stress.Trouble.EVICTION;
import static dev.flagstone.hibernate.stress.Trouble.KILLED_WRITER;
import static dev.flagstone.hibernate.stress.Trouble.LATE_COMMIT;
import static dev.flagstone.hibernate.stress.Trouble.SERVER_FLUSH;
import static dev.flagstone.hibernate.stress.Trouble.SERVER_RESTART;
import static dev.flagstone.hibernate.stress.Trouble.SLOW_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Jta;
import dev.flagstone.hibernate.stress.Tally.Fault;
import dev.flagstone.jcache.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The stress checker on Flagstone. The two versions of Hibernate take the scenarios in turns. By hand:
 *
 * <ul>
 *   <li>{@code -Dstress.only=REGEX} runs the scenarios whose names it finds, on both versions; {@code .} finds all.
 *   <li>{@code -Dstress.scale=N} makes each N times as long.
 *   <li>{@code -Dmemcached=FILE} names another memcached.
 *   <li>{@code -Dflagstone.defaults.near-cache=8MiB} and the like change a setting in every scenario.
 * </ul>
 */
class StressTest {
    private static List<Named<Scenario>> all() {
        return List.of(
                named("in process", new Scenario().rounds(2)),
                named("in process, at REPEATABLE READ", new Scenario().atRepeatableRead()),
                named("in process, under eviction", new Scenario().with("defaults.max-entries", "5")),
                named("in process, with JTA", new Scenario().hibernate(Jta.SETTINGS)),
                named("on our server, at READ COMMITTED", ours(1).onPostgres().nodes(3)),
                named("on our server, at REPEATABLE READ", ours(1).atRepeatableRead()),
                named("on our server, under eviction", ours(1).under(EVICTION)),
                named("on our server, with late commits", ours(1).under(LATE_COMMIT)),
                named("on our server, with a killed JVM", ours(1).under(KILLED_WRITER)),
                named("on three of our servers, with restarts", ours(3).under(SERVER_RESTART)),
                named("on memcached, at REPEATABLE READ", repeatable(1)),
                named("on memcached, under eviction", repeatable(1).under(EVICTION)),
                named("on memcached, with restarts", repeatable(1).under(SERVER_RESTART)),
                named("on memcached, with flushes", memcached(1).under(SERVER_FLUSH)),
                named("on memcached, with a broken network", memcached(1).under(BROKEN_NETWORK)),
                named("on memcached, with slow commits", memcached(1).under(SLOW_COMMIT)),
                named("on three memcacheds, at REPEATABLE READ", repeatable(3)),
                named("near, at REPEATABLE READ", near().atRepeatableRead()),
                named("near, with restarts", near().under(SERVER_RESTART)),
                // There a write may wait a second for a JVM that is cut off, which must not look like its death.
                named(
                        "near, with a broken network",
                        near().under(BROKEN_NETWORK).lease(Duration.ofSeconds(2))));
    }

    private static Scenario near() {
        return ours(1).with("defaults.near-cache", "8MiB");
    }

    private static Scenario repeatable(int memcacheds) {
        return memcached(memcacheds).atRepeatableRead();
    }

    private static Scenario ours(int servers) {
        return new Scenario().on(servers, Server::flagstone);
    }

    private static Scenario memcached(int servers) {
        return new Scenario().on(servers, Server::memcached);
    }

    static Stream<Named<Scenario>> scenarios() {
        List<Named<Scenario>> all = all();
        String only = System.getProperty("stress.only");
        return only == null
                ? App.shareOf(all)
                : all.stream()
                        .filter(each ->
                                Pattern.compile(only).matcher(each.getName()).find());
    }

    @ParameterizedTest(name = "{0}", quoteTextArguments = false)
    @MethodSource("scenarios")
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each round has a limit of its own.
    void nothingIsStaleOrDirtyOrWrongAtRest(Scenario scenario, TestInfo test) throws Exception {
        Tally tally = scenario.rounds(scenario.rounds * Integer.getInteger("stress.scale", 1))
                .run();

        System.out.println(test.getDisplayName() + ": " + tally);
        assertThat(tally.faults().stream().limit(1).map(Fault::story)).isEmpty();
    }
}
