package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Store;
import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.stress.Lookup;
import dev.flagstone.hibernate.stress.Scenario;
import dev.flagstone.hibernate.stress.Style;
import dev.flagstone.hibernate.stress.Subject;
import dev.flagstone.hibernate.stress.Tally.Fault;
import dev.flagstone.hibernate.stress.Tally.Kind;
import dev.flagstone.hibernate.stress.Trouble;
import dev.flagstone.jcache.Server;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each rule is needed, and the stress checker can tell. Each load is the part of the full one that shows it soonest. */
class RulesTest {
    record Waiver(Scenario load, Kind fault, Rules rules) {
        @Override
        public String toString() {
            return String.join(" and ", namesOfRules(rules.getClass()).toList());
        }
    }

    static Stream<Waiver> waiversOfThisVersion() {
        return App.shareOf(waivers());
    }

    private static List<Waiver> waivers() {
        return List.of(
                new Waiver(rows(Style.SESSION, Lookup.BY_ID), Kind.STALE, new Rules() {
                    @Override
                    boolean mayHit(boolean wroteIt) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.SESSION, Lookup.BY_ID), Kind.DIRTY, new Rules() {
                    @Override
                    boolean mayFill(boolean wroteAnything) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.SESSION, Lookup.BY_ID), Kind.STALE, new Rules() {
                    @Override
                    boolean isIntact(Item record) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.BULK, Lookup.BY_ID), Kind.STALE, new Rules() {
                    @Override
                    boolean outlivesRole(long stamp, long roleVersion) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.SESSION, Lookup.BY_ID), Kind.STALE, new Rules() {
                    @Override
                    boolean entryIsFree(Item entry, boolean markedHere) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.BULK, Lookup.BY_ID, Lookup.UNCACHED_QUERY), Kind.STALE, new Rules() {
                    @Override
                    boolean roleIsQuiet(Item role, long snapshot) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.SESSION, Lookup.BY_ID, Lookup.UNCACHED_QUERY), Kind.STALE, new Rules() {
                    @Override
                    boolean entryIsQuiet(Item entry, Item writes, long snapshot) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.SESSION, Lookup.BY_ID), Kind.STALE, new Rules() {
                    @Override
                    long versionToReplace(Item entry) {
                        return Store.ANY_VERSION;
                    }
                }),
                new Waiver(rows(Style.SESSION, Lookup.CACHED_QUERY), Kind.STALE, new Rules() {
                    @Override
                    boolean tableIsQuiet(Item table, long snapshot) {
                        return true;
                    }
                }),
                new Waiver(rows(Style.SESSION, Lookup.BY_ID), Kind.STALE, new Rules() {
                    @Override
                    boolean marks() {
                        return false;
                    }
                }),
                new Waiver(sharedRows().under(Trouble.EVICTION), Kind.STALE, new Rules() {
                    @Override
                    boolean releases() {
                        return false;
                    }
                }),
                new Waiver(
                        sharedRows().under(Trouble.SLOW_COMMIT).lease(Duration.ofMillis(300)), Kind.STALE, new Rules() {
                            @Override
                            boolean renews() {
                                return false;
                            }
                        }),
                new Waiver(rows(Style.SESSION, Lookup.BY_ID).under(Trouble.LATE_COMMIT), Kind.STALE, new Rules() {
                    @Override
                    long holdAfterDoubt(long lease) {
                        return 0;
                    }
                }),
                new Waiver(sharedRows().under(Trouble.SERVER_FLUSH), Kind.STALE, new Rules() {
                    @Override
                    long pauseAfterRestart(long lease) {
                        return 0;
                    }
                }));
    }

    private static Scenario rows(Style style, Lookup... lookups) {
        return new Scenario().only(Subject.ENTITY).only(style).only(lookups);
    }

    /** A node knows its own marks, so it takes another to be misled when they are gone. */
    private static Scenario sharedRows() {
        return rows(Style.SESSION, Lookup.BY_ID).on(1, Server::memcached);
    }

    private static Stream<String> namesOfRules(Class<?> type) {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> !Modifier.isPrivate(method.getModifiers()) && !method.isSynthetic())
                .map(Method::getName);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("waiversOfThisVersion")
    void theCheckerCatchesFlagstoneWithout(Waiver waiver) throws Exception {
        List<Fault> faults = waiver.load
                .regionFactory(() -> new FlagstoneRegionFactory(waiver.rules))
                .hunt()
                .faults();

        assertThat(faults).extracting(Fault::kind).contains(waiver.fault);
    }

    @Test
    void everyRuleIsWaivedOnItsOwn() {
        assertThat(waivers().stream().map(Waiver::toString))
                .containsExactlyInAnyOrderElementsOf(namesOfRules(Rules.class).toList());
    }
}
