package dev.flagstone.hibernate.stress;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.Session;
import org.hibernate.SharedSessionContract;
import org.hibernate.cache.CacheException;

/** Raises a counter or two in each transaction, and lets reads in on both sides of its commit. */
final class Writer extends Actor {
    private static final int READS_BETWEEN_WRITES = 30;

    private final Map<Counter, Long> values = new LinkedHashMap<>();
    private Style style;
    private boolean committed;
    private boolean published;

    Writer(Run run) {
        super(run);
    }

    @Override
    void step(App node) {
        run.linger(run.tally.reads, random.nextInt(2 * READS_BETWEEN_WRITES));
        Style chosen = any(run.scenario.styles);
        List<Counter> counters = new ArrayList<>();
        for (int left = chosen != Style.AUTOCOMMIT && oneIn(4) ? 2 : 1; left > 0; left--) {
            Counter counter = any(run.counters);
            if (counter.subject.allows(chosen) && !counter.turn.hasQueuedThreads() && counter.turn.tryAcquire()) {
                counters.add(counter);
            }
        }
        if (!counters.isEmpty()) {
            write(node, chosen, counters, chosen != Style.AUTOCOMMIT && oneIn(5));
        }
    }

    /** Takes over the turn of each counter. */
    private void write(App node, Style chosen, List<Counter> counters, boolean doomed) {
        style = chosen;
        committed = false;
        published = false;
        values.clear();
        counters.forEach(counter -> values.put(counter, counter.published + 1 + (doomed ? Counter.DOOMED : 0)));
        values.forEach((counter, value) -> counter.note("begins to write " + value + " by " + style));
        try (SharedSessionContract session = style.open(node.factory)) {
            transact(session, doomed);
        } catch (RuntimeException e) {
            failed(e);
        }
        counters.forEach(counter -> counter.note(committed ? "commit() has returned" : "has not committed"));
        end();
    }

    private void transact(SharedSessionContract session, boolean doomed) {
        if (style == Style.AUTOCOMMIT) {
            change(session);
            return;
        }
        session.beginTransaction();
        try {
            change(session);
            if (doomed || oneIn(4)) {
                readOwnChange(session);
            }
        } catch (RuntimeException e) {
            session.getTransaction().rollback();
            throw e;
        }
        if (doomed) {
            run.linger(run.tally.reads, random.nextInt(READS_BETWEEN_WRITES));
            session.getTransaction().rollback();
            run.tally.rollbacks.incrementAndGet();
        } else {
            session.getTransaction().commit();
        }
    }

    private void change(SharedSessionContract session) {
        values.forEach((counter, value) -> style.write(session, counter.subject, counter.id, value));
    }

    private void readOwnChange(SharedSessionContract session) {
        if (session instanceof Session stateful) {
            stateful.flush();
            stateful.clear();
        }
        values.forEach((counter, value) -> {
            for (Lookup lookup : run.scenario.lookups(counter.subject, !(session instanceof Session))) {
                check(session, counter, lookup, value);
            }
        });
    }

    /** Only an outage may fail a transaction, and only before the database has committed it. */
    private void failed(RuntimeException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CacheException && run.scenario.trouble.failsWrites() && !committed) {
                run.tally.refusals.incrementAndGet();
                return;
            }
        }
        throw failure;
    }

    private void end() {
        if (committed) {
            publish();
            run.tally.commits.incrementAndGet();
        } else {
            values.keySet().forEach(counter -> counter.turn.release());
        }
    }

    @Override
    void at(Moment moment) {
        super.at(moment);
        if (moment == (style == Style.AUTOCOMMIT ? Moment.BEFORE_UPDATE : Moment.BEFORE_COMMIT)) {
            dawdle();
            values.forEach((counter, value) -> counter.ceiling = value);
        } else if (moment == (style == Style.AUTOCOMMIT ? Moment.AFTER_UPDATE : Moment.AFTER_COMMIT)) {
            afterCommit();
        }
    }

    private void afterCommit() {
        committed = true;
        if (!run.scenario.trouble.losesMarks()) {
            publish();
        }
        dawdle();
    }

    private void dawdle() {
        if (oneIn(2)) {
            run.linger(run.tally.reads, random.nextInt(READS_BETWEEN_WRITES));
        }
    }

    private void publish() {
        if (!published) {
            published = true;
            values.forEach(Counter::publish);
            values.keySet().forEach(counter -> counter.turn.release());
        }
    }
}
