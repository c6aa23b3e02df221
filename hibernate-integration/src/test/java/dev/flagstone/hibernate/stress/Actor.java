package dev.flagstone.hibernate.stress;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import dev.flagstone.hibernate.stress.Tally.Fault;
import dev.flagstone.hibernate.stress.Tally.Kind;
import dev.flagstone.hibernate.stress.Tally.Probe;
import java.util.List;
import java.util.SplittableRandom;
import org.hibernate.Session;
import org.hibernate.SharedSessionContract;

/** One thread of the load. It is told of the JDBC calls that it makes, and judges each value that it reads. */
abstract class Actor {
    static final ThreadLocal<Actor> CURRENT = new ThreadLocal<>();

    final Run run;
    final SplittableRandom random;
    private long selects;

    Actor(Run run) {
        this.run = run;
        random = run.random.split();
    }

    /** Does one session's work. */
    abstract void step(App node);

    void at(Moment moment) {
        if (moment == Moment.AFTER_SELECT) {
            selects++;
        }
    }

    /** Reads a counter that is known to be from {@code least} up to its ceiling, or up to {@code least} if higher. */
    void check(SharedSessionContract session, Counter counter, Lookup lookup, long least) {
        long selectsBefore = selects;
        long start = System.nanoTime();
        Long seen = lookup.read(session, counter.subject, counter.id, least);
        long most = Math.max(least, counter.ceiling);
        boolean cached = selects == selectsBefore;
        if (session instanceof Session stateful) {
            stateful.clear(); // Or the next read could be a hit of the session's own.
        }
        run.tally.reads.incrementAndGet();
        if (cached && seen != null) {
            run.tally.hit(new Probe(counter.subject, lookup));
        }

        Kind fault;
        if (seen != null) {
            fault = seen > most ? Kind.DIRTY : seen < least ? Kind.STALE : null;
        } else {
            boolean mayBeAbsent = lookup == Lookup.WRONG_NATURAL_ID
                    || !counter.subject.exists(least)
                    || (most > least && (lookup == Lookup.NATURAL_ID || !counter.subject.exists(least + 1)));
            fault = mayBeAbsent ? null : Kind.STALE;
        }
        if (fault != null || !cached) {
            counter.note("read " + seen + " " + lookup + (cached ? " from the cache in " : " from the database in ")
                    + session.getClass().getSimpleName() + ", taking " + (System.nanoTime() - start) / 1000 + " us");
        }
        if (fault != null) {
            String story = "%s must be %d to %d:\n%s".formatted(counter, least, most, counter.history());
            run.tally.add(new Fault(run.atRest ? Kind.WRONG_AT_REST : fault, story));
        }
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }
}
