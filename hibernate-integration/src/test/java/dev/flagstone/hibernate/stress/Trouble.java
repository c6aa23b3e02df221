package dev.flagstone.hibernate.stress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.jcache.Relay;
import dev.flagstone.jcache.Server;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;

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
            for (int wave = 0; wave < 100; wave++) {
                Server server = any(run, run.servers);
                StringBuilder deletes = new StringBuilder();
                server.ask("lru_crawler metadump hash")
                        .lines()
                        .filter(line -> line.startsWith("key=") && run.random.nextInt(4) == 0)
                        .map(line -> URLDecoder.decode(line.substring(4, line.indexOf(' ')), ISO_8859_1))
                        .filter(key -> !key.startsWith("~~"))
                        .forEach(key -> deletes.append("delete ").append(key).append("\r\n"));
                run.tally.evictions.addAndGet(server.ask(deletes + "version")
                        .lines()
                        .filter("DELETED"::equals)
                        .count());
                run.linger(run.tally.commits, 2);
            }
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

    SERVER_FLUSH {
        @Override
        void cause(Run run) throws Exception {
            any(run, run.servers).ask("flush_all");
        }
    },

    /** Connections break and releases are lost, while the server keeps its items. */
    BROKEN_NETWORK {
        @Override
        void cause(Run run) throws Exception {
            Relay relay = any(run, run.relays);
            new Accident(run).afterCommit(relay::cut);
            run.linger(run.tally.refusals, 3);
            relay.mend();
        }
    },

    /** A commit takes longer than two leases. */
    SLOW_COMMIT {
        @Override
        void cause(Run run) throws Exception {
            new Accident(run).commitSlowly();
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
        return this == EVICTION || this == SERVER_RESTART || this == SERVER_FLUSH;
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
