package dev.flagstone.hibernate.encoding;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Basic;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.NaturalId;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.entity.EntityPersister;

/** A mapping with ids of every kind, and no cache. */
final class Ids {
    static final Map<String, String> NO_CACHE = Map.of(
            "hibernate.cache.region.factory_class", "org.hibernate.cache.internal.NoCachingRegionFactory",
            "hibernate.cache.use_query_cache", "false",
            "hibernate.hbm2ddl.auto", "none");

    static final SessionFactoryImplementor FACTORY = new App(
                    Database.h2(),
                    NO_CACHE,
                    Owner.class,
                    Named.class,
                    Priced.class,
                    Wide.class,
                    Timed.class,
                    Part.class,
                    Line.class,
                    Opaque.class)
            .factory.unwrap(SessionFactoryImplementor.class);

    private Ids() {}

    static EntityPersister persister(Class<?> type) {
        return FACTORY.getMappingMetamodel().getEntityDescriptor(type);
    }

    enum Size {
        SMALL,
        LARGE
    }

    record Code(String text) implements Serializable {}

    static class CodeConverter implements AttributeConverter<Code, String> {
        @Override
        public String convertToDatabaseColumn(Code code) {
            return code == null ? null : "c-" + code.text();
        }

        @Override
        public Code convertToEntityAttribute(String column) {
            return column == null ? null : new Code(column.substring(2));
        }
    }

    @Entity(name = "Owner")
    static class Owner {
        @Id
        Long id;

        @NaturalId
        @Column(unique = true)
        String email;

        @ElementCollection
        @CollectionTable(joinColumns = @JoinColumn(name = "email", referencedColumnName = "email"))
        Set<String> tags;

        Owner() {}

        Owner(Long id, String email) {
            this.id = id;
            this.email = email;
        }
    }

    @Entity(name = "Named")
    static class Named {
        @Id
        String id;

        @NaturalId
        @ManyToOne(fetch = FetchType.LAZY)
        Owner owner;

        @NaturalId
        Size size;
    }

    @Entity(name = "Priced")
    static class Priced {
        @Id
        BigDecimal id;
    }

    @Embeddable
    record WideId(
            String a,
            String b,
            @Convert(converter = CodeConverter.class) Code code,
            @SuppressWarnings("ArrayRecordComponent") byte[] data,
            Locale locale,
            @Enumerated(EnumType.STRING) Size name,
            Size ordinal,
            UUID uuid)
            implements Serializable {}

    @Entity(name = "Wide")
    static class Wide {
        @EmbeddedId
        WideId id;
    }

    @Embeddable
    record TimedId(java.sql.Date a, LocalDateTime b, OffsetDateTime c, java.sql.Timestamp d) implements Serializable {}

    @Entity(name = "Timed")
    static class Timed {
        @EmbeddedId
        TimedId id;
    }

    @Embeddable
    record PartId(
            int number, @ManyToOne(fetch = FetchType.LAZY) Owner owner) implements Serializable {}

    @Entity(name = "Part")
    static class Part {
        @EmbeddedId
        PartId id;

        @NaturalId
        String serial;
    }

    record LineId(int number, Long owner) implements Serializable {}

    @Entity(name = "Line")
    @IdClass(LineId.class)
    static class Line {
        @Id
        @Column(name = "place")
        int number;

        @Id
        @ManyToOne
        Owner owner;
    }

    @Entity(name = "Opaque")
    static class Opaque {
        @Id
        @Basic
        Code id;
    }
}
