package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_ONLY;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import dev.flagstone.hibernate.Pair.Answer;
import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.hibernate.rig.Warnings;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Convert;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.Immutable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What cannot be cached costs the application nothing but the hit, or stops it before it starts. */
class UncacheableTest {
    /** Hibernate caches an immutable value as it is. */
    @SuppressWarnings("serial")
    @Immutable
    record Handle(Thread thread) implements Serializable {}

    static class HandleConverter implements AttributeConverter<Handle, Boolean> {
        @Override
        public Boolean convertToDatabaseColumn(Handle handle) {
            return handle != null;
        }

        @Override
        public Handle convertToEntityAttribute(Boolean live) {
            return live ? new Handle(Thread.currentThread()) : null;
        }
    }

    @Entity(name = "Document")
    @Cache(usage = READ_WRITE)
    static class Document {
        @Id
        long id;

        @Lob
        String text = "short";

        @Convert(converter = HandleConverter.class)
        Handle handle;

        Document() {}

        Document(long id) {
            this.id = id;
        }
    }

    record Token(String text) implements Serializable {}

    @Entity(name = "Opaque")
    @Cache(usage = READ_WRITE)
    static class Opaque {
        @Id
        Token id;
    }

    @Entity(name = "Fixed")
    @Immutable
    @Cache(usage = READ_ONLY)
    static class Fixed {
        @Id
        long id;
    }

    private static Pair pair;

    @BeforeAll
    static void start() {
        pair = new Pair(Map.of(), Document.class);
    }

    @AfterAll
    static void stop() {
        pair.close();
    }

    @Test
    void aValueThatIsTooLargeIsNotCachedAndIsLoggedOnce() {
        assertNotCached(1, document -> document.text = "x".repeat(2_000_000 + (int) document.id), "max-value-size");
    }

    @Test
    void aValueThatCannotBeEncodedIsNotCachedAndIsLoggedOnce() {
        assertNotCached(11, document -> document.handle = new Handle(null), "java.lang.Thread");
    }

    @Test
    void anIdWithoutACanonicalFormStopsStartUp() {
        try (Database database = Database.h2()) {
            assertThatThrownBy(() -> new App(database, Map.of(), Opaque.class))
                    .hasMessageContainingAll(Opaque.class.getName(), Token.class.getName(), "no canonical form");
        }
    }

    @Test
    void referenceEntriesStopStartUp() {
        try (Database database = Database.h2()) {
            assertThatThrownBy(() ->
                            new App(database, Map.of("hibernate.cache.use_reference_entries", "true"), Fixed.class))
                    .hasMessageContainingAll(Fixed.class.getName(), "hibernate.cache.use_reference_entries");
        }
    }

    /** Spoils two rows, and leaves a third to show that the entity is still cached. */
    private static void assertNotCached(long first, Consumer<Document> spoil, String cause) {
        List<Document> spoiled = List.of(new Document(first), new Document(first + 1));
        spoiled.forEach(spoil);
        try (Warnings warnings = new Warnings()) {
            pair.persist(spoiled.get(0), spoiled.get(1), new Document(first + 2));
            for (int i = 0; i < 4; i++) {
                for (Document document : spoiled) {
                    assertThat(pair.readHere(
                                    null,
                                    session -> session.find(Document.class, document.id)
                                            .text
                                            .length()))
                            .isEqualTo(new Answer("" + document.text.length(), 1));
                }
            }
            pair.assertShared(null, session -> session.find(Document.class, first + 2).text, "short");
            assertThat(warnings.messages()).singleElement().asString().contains("Document", cause);
        }
    }
}
