package dev.flagstone.hibernate.stress;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import dev.flagstone.hibernate.stress.Tally.Probe;
import dev.flagstone.jcache.Relay;
import dev.flagstone.jcache.Server;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * One run of the stress checker. Writers raise counters and publish each value once it is committed; readers note the
 * published value, and then read through Hibernate. A lower value is stale, and one that nobody has begun to commit is
 * dirty. Threads wait for each other's work, not for the clock, so that a slow machine sees the same races.
 */
final class Run {
    static final String NAMESPACE = "stress";

    private static final int ROWS = 2;
    private static final int READERS = 4;
    private static final int WRITERS = 2;
    private static final int COMMITS_TO_BEGIN = 30;
    private static final int COMMITS_A_ROUND = 130;
    private static final int HITS_A_ROUND = 5;
    private static final Duration LONGEST_LINGERING = Duration.ofMillis(200);
    private static final Duration LONGEST_ROUND = Duration.ofSeconds(90);

    final Scenario scenario;
    final Tally tally = new Tally();
    final SplittableRandom random = new SplittableRandom(Long.getLong("stress.seed", 1));
    final List<Counter> counters = new ArrayList<>();
    final List<Server> servers = new ArrayList<>();
    final List<Relay> relays = new ArrayList<>();
    final List<App> nodes = new ArrayList<>();
    final Semaphore delays = new Semaphore(READERS - 1);
    Database database;
    volatile boolean atRest;

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private volatile boolean stopping;

    private Run(Scenario scenario) {
        this.scenario = scenario;
    }

    /** Does the scenario's rounds. Before each and after the last, there must be hits. */
    void check() throws Exception {
        work(COMMITS_TO_BEGIN);
        for (int round = 0; round < scenario.rounds && !over(); round++) {
            scenario.trouble.cause(this);
            work(COMMITS_A_ROUND);
        }
    }

    /** Causes one trouble after another. */
    void hunt() throws Exception {
        long start = System.nanoTime();
        while (!over() && System.nanoTime() - start < LONGEST_ROUND.toNanos()) {
            linger(tally.commits, 10);
            scenario.trouble.cause(this);
        }
    }

    interface Plan {
        void follow(Run run) throws Exception;
    }

    /** Keeps the load running while the plan is followed, and then reads everything at rest. */
    static Tally perform(Scenario scenario, Plan plan) throws Exception {
        Run run = new Run(scenario);
        try {
            run.setUp();
            for (int i = 0; i < READERS + WRITERS; i++) {
                run.start(i < READERS ? new Reader(run) : new Writer(run), i);
            }
            plan.follow(run);
            return run.finish();
        } finally {
            run.close();
        }
    }

    private Tally finish() throws InterruptedException {
        stop();
        if (failure.get() != null && tally.faults().isEmpty()) {
            throw new AssertionError("An operation failed after " + tally, failure.get());
        }
        atRest = true;
        Reader last = new Reader(this);
        Actor.CURRENT.set(last);
        nodes.forEach(last::readAll);
        return tally;
    }

    private void setUp() throws Exception {
        database = own(scenario.database.get());
        for (Callable<Server> server : scenario.servers) {
            Server started = own(server.call());
            servers.add(started);
            if (scenario.trouble == Trouble.BROKEN_NETWORK) {
                relays.add(own(new Relay(started)));
            }
        }
        while (nodes.size() < scenario.nodes) {
            Map<String, Object> settings = settings();
            settings.put("hibernate.cache.region.factory_class", scenario.regionFactory.get());
            App node = own(new App(database, settings, Model.entities()));
            nodes.add(node);
            for (Moment moment : Moment.values()) {
                node.jdbc.always(moment, () -> {
                    if (Actor.CURRENT.get() != null) {
                        Actor.CURRENT.get().at(moment);
                    }
                });
            }
        }
        for (Subject subject : scenario.subjects) {
            for (int id = 1; id <= ROWS; id++) {
                Counter counter = new Counter(subject, id);
                counters.add(counter);
                nodes.get(0).factory.inTransaction(session -> session.persist(subject.row(counter.id, Counter.FIRST)));
            }
        }
    }

    Map<String, Object> settings() {
        Map<String, Object> settings = new HashMap<>(scenario.settings);
        settings.put("hibernate.cache.flagstone.lease", scenario.lease.toMillis() + "ms");
        if (!servers.isEmpty()) {
            Stream<String> addresses = relays.isEmpty()
                    ? servers.stream().map(Server::address)
                    : relays.stream().map(Relay::address);
            settings.put("hibernate.cache.flagstone.servers", addresses.collect(joining(",")));
            settings.put("hibernate.cache.flagstone.namespace", NAMESPACE);
            // A release that cannot get through is tried for a whole timeout.
            settings.put("hibernate.cache.flagstone.timeout", relays.isEmpty() ? "20s" : "2s");
        }
        return settings;
    }

    <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    private void start(Actor actor, int number) {
        int node = number % nodes.size();
        Runnable steps = () -> {
            Actor.CURRENT.set(actor);
            try {
                while (!over()) {
                    actor.step(nodes.get(node));
                }
            } catch (Throwable e) {
                failure.compareAndSet(null, e);
            }
        };
        Thread thread = new Thread(steps, actor.getClass().getSimpleName() + " " + number + " on node " + node);
        threads.add(thread);
        thread.start();
    }

    /** Waits for so many commits, and for fresh hits of every subject in every way. */
    private void work(int quota) {
        long start = System.nanoTime();
        long commits = tally.commits.get();
        Map<Probe, Long> wanted = scenario.subjects.stream()
                .flatMap(subject -> scenario.lookups(subject, false).stream()
                        .filter(Lookup::canHit)
                        .map(lookup -> new Probe(subject, lookup)))
                .collect(toMap(probe -> probe, probe -> tally.hits(probe) + HITS_A_ROUND));
        boolean inTime = await(LONGEST_ROUND, () -> {
            wanted.entrySet().removeIf(each -> tally.hits(each.getKey()) >= each.getValue());
            long done = tally.commits.get() - commits;
            boolean hopeless = done >= 3L * quota && System.nanoTime() - start > 30 * scenario.lease.toNanos();
            return hopeless || (wanted.isEmpty() && done >= quota);
        });
        if (!over() && !(inTime && wanted.isEmpty())) {
            throw new AssertionError("Too few commits, or too few hits of " + wanted.keySet() + ": " + tally);
        }
    }

    /** Lets others do some work, unless they are themselves held up. */
    void linger(AtomicLong work, int amount) {
        long goal = work.get() + amount;
        await(LONGEST_LINGERING, () -> work.get() >= goal);
    }

    boolean await(Duration limit, BooleanSupplier done) {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (over() || System.nanoTime() - start > limit.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(300_000);
        }
        return true;
    }

    boolean over() {
        return stopping || failure.get() != null || !tally.faults().isEmpty();
    }

    private void stop() throws InterruptedException {
        stopping = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private void close() throws Exception {
        Actor.CURRENT.remove();
        try {
            stop();
        } finally {
            for (AutoCloseable resource : resources) {
                resource.close();
            }
        }
    }
}
