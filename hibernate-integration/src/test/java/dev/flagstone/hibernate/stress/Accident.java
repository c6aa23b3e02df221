package dev.flagstone.hibernate.stress;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Hooks.Hook;
import dev.flagstone.hibernate.rig.Hooks.LateCommit;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import dev.flagstone.hibernate.rig.Hooks.Pause;
import dev.flagstone.hibernate.rig.OtherJvm;
import java.io.IOException;
import java.io.Serializable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.hibernate.Session;

/** One transaction that raises a counter of every subject, and to whose commit something happens. */
final class Accident {
    /** Enough for readers to have stored each counter, in every way that they may. */
    static final int MANY_READS = 600;

    private final Run run;
    private final App node;
    private final List<Counter> counters;

    private record Change(Subject subject, int id, long value) implements Serializable {}

    Accident(Run run) {
        this.run = run;
        node = run.nodes.get(0);
        counters = run.counters.stream().filter(counter -> counter.id == 1).toList();
    }

    void commitAndThen(Hook mishap) {
        List<Change> changes = begin();
        node.jdbc.onceOnThisThread(Moment.BEFORE_COMMIT, this::raiseCeilings);
        node.jdbc.onceOnThisThread(Moment.AFTER_COMMIT, mishap);
        commit(node, changes);
        publish();
    }

    void commitAfter(Hook mishap) {
        List<Change> changes = begin();
        node.jdbc.onceOnThisThread(Moment.BEFORE_COMMIT, () -> {
            mishap.run();
            raiseCeilings();
        });
        node.jdbc.onceOnThisThread(Moment.AFTER_COMMIT, this::publish);
        commit(node, changes);
    }

    void commitLate() throws SQLException {
        List<Change> changes = begin();
        LateCommit late = new LateCommit();
        node.jdbc.onceOnThisThread(Moment.BEFORE_COMMIT, () -> {
            throw late;
        });
        long start = System.nanoTime();
        assertThatThrownBy(() -> commit(node, changes)).hasRootCause(late);
        run.linger(run.tally.reads, MANY_READS);
        if (Duration.ofNanos(System.nanoTime() - start).compareTo(run.scenario.lease.dividedBy(2)) < 0) {
            raiseCeilings();
            late.finish();
            publish();
        } else {
            // The machine has stalled, and nothing is promised of a commit that is later than a lease.
            late.abandon();
            counters.forEach(counter -> counter.turn.release());
            commitLate();
        }
    }

    void commitAndDie() throws IOException {
        try (OtherJvm victim = new OtherJvm(run.database, run.settings(), Model.entities())) {
            victim.call(started -> null);
            List<Change> changes = begin();
            raiseCeilings();
            victim.call(app -> {
                Pause committed = app.jdbc.pause(Moment.AFTER_COMMIT);
                new Thread(() -> commit(app, changes)).start();
                committed.awaitReached();
                return null;
            });
        }
        publish();
    }

    private List<Change> begin() {
        counters.forEach(counter -> {
            counter.turn.acquireUninterruptibly();
            counter.note("begins a write that meets " + run.scenario.trouble);
        });
        return counters.stream()
                .map(counter -> new Change(counter.subject, counter.id, counter.published + 1))
                .toList();
    }

    private static void commit(App app, List<Change> changes) {
        try (Session session = app.factory.openSession()) {
            session.beginTransaction();
            changes.forEach(change -> Style.SESSION.write(session, change.subject, change.id, change.value));
            session.getTransaction().commit();
        }
    }

    private void raiseCeilings() {
        counters.forEach(counter -> counter.ceiling = counter.published + 1);
    }

    /** Keeps other writers off the counters for a while, since their writes would wipe out a stale value. */
    private void publish() {
        counters.forEach(counter -> counter.publish(counter.published + 1));
        run.linger(run.tally.reads, MANY_READS);
        counters.forEach(counter -> counter.turn.release());
        run.tally.commits.incrementAndGet();
    }
}
