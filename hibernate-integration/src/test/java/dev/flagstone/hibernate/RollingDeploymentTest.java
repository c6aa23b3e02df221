package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.hibernate.Pair.Answer;
import dev.flagstone.hibernate.Pair.Read;
import dev.flagstone.hibernate.encoding.Versions;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** This JVM runs the old version of an application, and the other the new. */
class RollingDeploymentTest {
    private static final Read PERSON = session -> find(session, "Person");
    private static final Read QUERY = session ->
            session.createQuery("from Person", Object.class).setCacheable(true).list();

    private static Pair pair;

    @BeforeAll
    static void start() {
        pair = new Pair(
                Map.of(),
                (database, all) -> Versions.start(1, database, all),
                (database, all) -> Versions.start(2, database, all));
        pair.database.execute("insert into Person (id, given, family) values (1, 'Ann', 'Lee')");
        pair.database.execute("insert into Same (id) values (1)");
    }

    @AfterAll
    static void stop() {
        pair.close();
    }

    @Test
    void versionsMissOnEachOthersValuesAndStillInvalidateThem() {
        pair.fillHere(null, PERSON, "Ann Lee");
        assertThat(pair.readThere(null, PERSON)).isEqualTo(new Answer("Ann Lee", 1));
        pair.fillHere(null, QUERY, "[Ann Lee]");
        assertThat(pair.readThere(null, QUERY)).isEqualTo(new Answer("[Ann Lee]", 1));

        pair.fillHere(null, QUERY, "[Ann Lee]");
        pair.fillHere(null, PERSON, "Ann Lee");
        pair.changeThere(null, session -> rename(session, "Kim"));
        pair.fillHere(null, PERSON, "Ann Kim");
        pair.fillHere(null, QUERY, "[Ann Kim]");

        assertThat(Stream.generate(() -> pair.readThere(null, PERSON)).limit(4)).endsWith(new Answer("Ann Kim", 0));
        pair.changeHere(null, session -> rename(session, "Roe"));
        assertThat(pair.readThere(null, PERSON).text()).isEqualTo("Ann Roe");
    }

    @Test
    void anEntityThatHasNotChangedStaysShared() {
        pair.assertShared(null, session -> find(session, "Same") != null, "true");
    }

    @SuppressWarnings("unchecked")
    private static void rename(Session session, String name) {
        ((Consumer<String>) find(session, "Person")).accept(name);
    }

    private static Object find(Session session, String entity) {
        return session.get(Versions.entityName(entity), 1L);
    }
}
