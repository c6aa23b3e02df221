package dev.flagstone.hibernate.stress;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import java.util.List;
import org.hibernate.Session;
import org.hibernate.SharedSessionContract;

/** Notes the published values, then opens a session and reads. Now and then it lets commits overtake a SELECT. */
final class Reader extends Actor {
    Reader(Run run) {
        super(run);
    }

    @Override
    void step(App node) {
        long[] least = published();
        try (SharedSessionContract session =
                oneIn(8) ? node.factory.openStatelessSession() : node.factory.openSession()) {
            if (oneIn(4)) {
                read(session, least);
                return;
            }
            while (true) {
                session.beginTransaction();
                read(session, least);
                session.getTransaction().commit();
                if (!oneIn(4)) {
                    return;
                }
                least = published();
            }
        }
    }

    private long[] published() {
        return run.counters.stream().mapToLong(counter -> counter.published).toArray();
    }

    private void read(SharedSessionContract session, long[] least) {
        for (int left = random.nextInt(1, 6); left > 0; left--) {
            int index = random.nextInt(least.length);
            Counter counter = run.counters.get(index);
            List<Lookup> lookups = run.scenario.lookups(counter.subject, !(session instanceof Session));
            if (!lookups.isEmpty()) {
                check(session, counter, any(lookups), least[index]);
            }
        }
    }

    /** Reads everything in every way, twice, so that what the first reading stores is checked too. */
    void readAll(App node) {
        for (int pass = 0; pass < 2; pass++) {
            for (Counter counter : run.counters) {
                for (Lookup lookup : run.scenario.lookups(counter.subject, false)) {
                    node.factory.inTransaction(session -> check(session, counter, lookup, counter.published));
                }
            }
        }
    }

    @Override
    void at(Moment moment) {
        super.at(moment);
        // One reader always goes on, since writers wait for reads.
        if (moment == Moment.AFTER_SELECT && oneIn(16) && run.delays.tryAcquire()) {
            run.linger(run.tally.commits, random.nextInt(1, 5));
            run.delays.release();
        }
    }
}
