package dev.flagstone.hibernate.stress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.jcache.Relay;
import dev.flagstone.jcache.Server;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What goes wrong while the load runs. */
public enum Trouble {
    NONE {
        @Override
        void cause(Run run) {}
    },

    /** Servers lose items at random, in use or not, which a full server does only to its coldest. */
    EVICTION {
        @Override
        void cause(Run run) throws Exception {
            for (int wave = 0; wave < 40; wave++) {
                Server server = any(run, run.servers);
                String deletes = server.keys().stream()
                        .filter(key -> key.startsWith("~~ledger:" + Run.NAMESPACE + "/") && run.random.nextInt(4) == 0)
                        .map(key -> "delete " + key + "\r\n")
                        .collect(Collectors.joining());
                Stream<String> replies = server.ask(deletes + "version").lines();
                run.tally.evictions.addAndGet(replies.filter("DELETED"::equals).count());
                run.linger(run.tally.commits, 2);
            }
            assertThat(run.tally.evictions).hasPositiveValue();
        }
    },

    SERVER_RESTART {
        @Override
        void cause(Run run) throws Exception {
            Server server = any(run, run.servers);
            server.close();
            run.linger(run.tally.refusals, 3);
            server.restart();
        }
    },

    /** A server is flushed between a mark and its commit. Readers must notice, and wait for marks to come back. */
    SERVER_FLUSH {
        @Override
        void cause(Run run) throws Exception {
            Server server = any(run, run.servers);
            new Accident(run).commitAfter(() -> {
                server.ask("flush_all");
                run.linger(run.tally.reads, Accident.MANY_READS);
            });
        }
    },

    /** Connections break and releases are lost, while the server keeps its items. */
    BROKEN_NETWORK {
        @Override
        void cause(Run run) throws Exception {
            Relay relay = any(run, run.relays);
            new Accident(run).commitAndThen(relay::cut);
            run.linger(run.tally.refusals, 3);
            relay.mend();
        }
    },

    /** A commit takes longer than two leases. */
    SLOW_COMMIT {
        @Override
        void cause(Run run) throws Exception {
            new Accident(run)
                    .commitAfter(
                            () -> run.await(run.scenario.lease.multipliedBy(5).dividedBy(2), () -> false));
        }
    },

    /** A commit times out, and then succeeds. */
    LATE_COMMIT {
        @Override
        void cause(Run run) throws Exception {
            new Accident(run).commitLate();
        }
    },

    /** Another JVM is killed after its commit and before its release. */
    KILLED_WRITER {
        @Override
        void cause(Run run) throws Exception {
            new Accident(run).commitAndDie();
        }
    };

    abstract void cause(Run run) throws Exception;

    /** Then a value can be published only once {@code commit()} has returned. */
    boolean losesMarks() {
        return this == EVICTION || this == SERVER_RESTART;
    }

    boolean failsWrites() {
        return this == SERVER_RESTART || this == BROKEN_NETWORK;
    }

    /** Where marks are relied on, a lease must outlast any stall of a busy machine. */
    Duration lease() {
        return Duration.ofMillis(losesMarks() ? 300 : 1000);
    }

    private static <T> T any(Run run, List<T> choices) {
        return choices.get(run.random.nextInt(choices.size()));
    }
}
