package dev.flagstone.hibernate.stress;

import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.jcache.Server;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What to check. Unless it is told otherwise: Flagstone in process, on H2, with every kind of read and write. */
public final class Scenario {
    final Map<String, Object> settings = new HashMap<>();
    Supplier<Database> database = Database::h2;
    Supplier<?> regionFactory = () -> "flagstone";
    List<Callable<Server>> servers = List.of();
    int nodes = 1;
    Duration lease = Duration.ofSeconds(10);
    Trouble trouble = Trouble.NONE;
    int rounds = 1;
    List<Subject> subjects = List.of(Subject.values());

    /** Most writes are ordinary ones, since each of the others clears a region or all of them. */
    List<Style> styles = Stream.of(
                    Collections.nCopies(7, Style.SESSION),
                    Collections.nCopies(2, Style.STATELESS),
                    List.of(Style.values()))
            .flatMap(List::stream)
            .toList();

    private List<Lookup> lookups = List.of(Lookup.values());

    /** Has two nodes share so many servers. */
    public Scenario on(int count, Callable<Server> server) {
        servers = Collections.nCopies(count, server);
        return nodes(2);
    }

    public Scenario nodes(int count) {
        nodes = count;
        return this;
    }

    public Scenario onPostgres() {
        database = Database::postgres;
        return this;
    }

    public Scenario atRepeatableRead() {
        return onPostgres().hibernate(Map.of("hibernate.connection.isolation", "TRANSACTION_REPEATABLE_READ"));
    }

    /** Sets one of Flagstone's settings, such as {@code defaults.max-entries}. */
    public Scenario with(String setting, String value) {
        return hibernate(Map.of("hibernate.cache.flagstone." + setting, value));
    }

    public Scenario hibernate(Map<String, ?> more) {
        settings.putAll(more);
        return this;
    }

    /** Gives each node the region factory, or the name of one, that {@code factory} returns. */
    public Scenario regionFactory(Supplier<?> factory) {
        regionFactory = factory;
        return this;
    }

    /** Causes trouble once in each round. The lease becomes short, since hits may not come back until it ends. */
    public Scenario under(Trouble kind) {
        trouble = kind;
        return lease(kind.lease());
    }

    public Scenario lease(Duration length) {
        lease = length;
        return this;
    }

    public Scenario rounds(int count) {
        rounds = count;
        return this;
    }

    public Scenario only(Subject... chosen) {
        subjects = List.of(chosen);
        return this;
    }

    public Scenario only(Style... chosen) {
        styles = List.of(chosen);
        return this;
    }

    public Scenario only(Lookup... chosen) {
        lookups = List.of(chosen);
        return this;
    }

    List<Lookup> lookups(Subject subject, boolean stateless) {
        return lookups.stream()
                .filter(lookup -> lookup.suits(subject, stateless))
                .toList();
    }

    /**
     * Runs the load for all rounds, or until the first fault, and then reads everything at rest.
     *
     * @throws AssertionError if some kind of read does not come to hit, or an operation fails
     */
    public Tally run() throws Exception {
        return Run.perform(this, Run::check);
    }

    /** Runs the load until the first fault, or for a minute and a half. It asks for no hits. */
    public Tally hunt() throws Exception {
        return Run.perform(this, Run::hunt);
    }
}
