package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.hibernate.rig.OtherJvm;
import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.hibernate.Session;

/** One application in this JVM and in another, on one database and one server. All pairs share those two processes. */
final class Pair implements AutoCloseable {
    /** A miss on a record that is new may not fill it, and what it loads may have records of its own. */
    private static final int READS_TO_FILL = 6;

    /** In the other JVM, by namespace. */
    private static final Map<String, App> THERE = new HashMap<>();

    private static int count;

    final Database database = Database.h2();
    final App here;
    private final String name = "pair" + ++count;

    interface Start extends Serializable {
        App on(Database database, Map<String, ?> settings);
    }

    interface Read extends Serializable {
        Object from(Session session);
    }

    interface Change extends Serializable {
        void in(Session session);
    }

    /** What a read returned, as text, and how many queries it took. */
    record Answer(String text, long selects) implements Serializable {}

    /** Started at the first use, and ended with this JVM. */
    private static final class Processes {
        static final OtherJvm JVM;
        static final Server SERVER;

        static {
            try {
                JVM = new OtherJvm(Database.h2(), Map.of());
                Runtime.getRuntime().addShutdownHook(new Thread(JVM::close));
                SERVER = Server.flagstone();
                Runtime.getRuntime().addShutdownHook(new Thread(SERVER::close));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    Pair(Map<String, ?> settings, Class<?>... entities) {
        this(
                settings,
                (database, all) -> new App(database, all, entities),
                (database, all) -> new App(database, all, entities));
    }

    Pair(Map<String, ?> settings, Start startHere, Start startThere) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("hibernate.cache.flagstone.servers", Processes.SERVER.address());
        all.put("hibernate.cache.flagstone.namespace", name);
        String namespace = name;
        String url = database.sharedUrl();
        CompletableFuture<?> there = CompletableFuture.runAsync(() ->
                Processes.JVM.call(unused -> THERE.put(namespace, startThere.on(Database.at(url), all)) == null));
        here = startHere.on(database, all);
        there.join();
    }

    /** Checks that the other JVM hits on what this one has cached, before a change there and after it. */
    void assertShared(Read read, String before, Change change, String after) {
        assertShared(null, read, before);
        changeThere(null, change);
        assertShared(null, read, after);
    }

    void assertShared(String tenant, Read read, String expected) {
        fillHere(tenant, read, expected);
        assertThat(readThere(tenant, read)).as("in the other JVM").isEqualTo(new Answer(expected, 0));
    }

    /** Reads until it hits, and checks each answer. */
    void fillHere(String tenant, Read read, String expected) {
        for (int i = 0; i < READS_TO_FILL; i++) {
            Answer answer = readHere(tenant, read);
            assertThat(answer.text()).isEqualTo(expected);
            if (answer.selects() == 0) {
                return;
            }
        }
        throw new AssertionError("Never a hit on " + expected);
    }

    Answer readHere(String tenant, Read read) {
        return read(here, tenant, read);
    }

    Answer readThere(String tenant, Read read) {
        String namespace = name;
        return Processes.JVM.call(unused -> read(THERE.get(namespace), tenant, read));
    }

    void changeHere(String tenant, Change change) {
        change(here, tenant, change);
    }

    void changeThere(String tenant, Change change) {
        String namespace = name;
        Processes.JVM.call(unused -> {
            change(THERE.get(namespace), tenant, change);
            return null;
        });
    }

    void persist(Object... entities) {
        changeHere(null, session -> {
            for (Object entity : entities) {
                session.persist(entity);
            }
        });
    }

    @Override
    public void close() {
        String namespace = name;
        try (database;
                here) {
            Processes.JVM.call(unused -> {
                THERE.remove(namespace).close();
                return null;
            });
        }
    }

    private static Answer read(App app, String tenant, Read read) {
        String[] text = new String[1];
        long selects =
                app.jdbc.selectsOf(() -> change(app, tenant, session -> text[0] = String.valueOf(read.from(session))));
        return new Answer(text[0], selects);
    }

    private static void change(App app, String tenant, Change change) {
        try (Session session =
                app.factory.withOptions().tenantIdentifier((Object) tenant).openSession()) {
            session.beginTransaction();
            change.in(session);
            session.getTransaction().commit();
        }
    }
}
