package dev.flagstone.hibernate.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.hibernate.rig.Hooks.LateCommit;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.HashMap;
import java.util.Map;
import org.hibernate.Session;
import org.hibernate.Version;
import org.junit.jupiter.api.Test;

/** What the other tests take for granted. */
class RigTest {
    private static final Map<String, String> NO_CACHE = Map.of(
            "hibernate.cache.region.factory_class", "org.hibernate.cache.internal.NoCachingRegionFactory",
            "hibernate.cache.use_query_cache", "false");

    @Entity(name = "Note")
    static class Note {
        @Id
        int id = 1;
    }

    @Test
    void hibernateHasTheVersionThatTheBuildMeansToTest() {
        assertThat(Version.getVersionString()).isEqualTo(System.getProperty("expected.hibernate"));
    }

    @Test
    void aLateCommitFailsForTheApplicationAndThenSucceeds() throws Exception {
        try (Database database = Database.postgres();
                App app = new App(database, NO_CACHE, Note.class)) {
            LateCommit late = new LateCommit();
            app.jdbc.once(Moment.BEFORE_COMMIT, () -> {
                throw late;
            });
            assertThatThrownBy(() -> app.factory.inTransaction(session -> session.persist(new Note())))
                    .hasRootCause(late);
            assertThat(database.select("select id from Note")).isNull();
            late.finish();
            assertThat(database.select("select id from Note")).isEqualTo(1);
        }
    }

    @Test
    void aJtaTransactionDecidesWhatIsCommitted() throws Exception {
        Map<String, String> settings = new HashMap<>(NO_CACHE);
        settings.putAll(Jta.SETTINGS);
        try (Database database = Database.h2();
                App app = new App(database, settings, Note.class)) {
            Jta.MANAGER.begin();
            try (Session session = app.factory.openSession()) {
                session.persist(new Note());
                session.flush();
                assertThat(database.select("select id from Note")).isNull();
                Jta.MANAGER.commit();
            }
            assertThat(database.select("select id from Note")).isEqualTo(1);
        }
    }
}
