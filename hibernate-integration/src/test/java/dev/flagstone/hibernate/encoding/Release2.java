package dev.flagstone.hibernate.encoding;

import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OrderBy;
import jakarta.persistence.Transient;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.CacheLayout;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.QueryCacheLayout;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.type.TrueFalseConverter;

/** The second version of an application. Most entities are named for what has changed in them. See {@link Versions}. */
final class Release2 {
    private Release2() {}

    @MappedSuperclass
    static class Row {
        @Id
        long id;
    }

    /** The same columns in another order, which would be misread without an error. */
    @Entity(name = "Person")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    static class Person extends Row implements Consumer<String> {
        @Column(name = "given")
        String personal;

        @Column(name = "family")
        String family;

        @Override
        public void accept(String name) {
            family = name;
        }

        @Override
        public String toString() {
            return personal + " " + family;
        }
    }

    @Entity(name = "Same")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    static class Same extends Row {
        String a;

        @ManyToOne
        Added added;

        @ElementCollection
        Set<String> tags;

        @Transient
        int notMapped;
    }

    @Entity(name = "Added")
    static class Added extends Row {
        String a;
        String b;
    }

    @Entity(name = "Renamed")
    static class Renamed extends Row {
        @Column(name = "a")
        String b;
    }

    @Entity(name = "Retyped")
    static class Retyped extends Row {
        Long a;
    }

    @Entity(name = "Moved")
    static class Moved extends Row {
        @Column(name = "b")
        String a;
    }

    @Entity(name = "Computed")
    static class Computed extends Row {
        @Formula("id + 2")
        long a;
    }

    @Entity(name = "Restricted")
    @SQLRestriction("id > 2")
    static class Restricted extends Row {}

    @Entity(name = "Converted")
    static class Converted extends Row {
        @Convert(converter = TrueFalseConverter.class)
        Boolean a;
    }

    enum Color {
        GREEN,
        RED
    }

    @Entity(name = "Reordered")
    static class Reordered extends Row {
        Color a;
    }

    @Embeddable
    static class Inner {
        String b;
    }

    @Entity(name = "Embedding")
    static class Embedding extends Row {
        Inner inner;
    }

    static class Blob implements Serializable {
        private static final long serialVersionUID = 1L;
        String a;
        String b;
    }

    @Entity(name = "Serialized")
    static class Serialized extends Row {
        Blob a;
    }

    @Entity(name = "Parent")
    static class Parent extends Row {}

    @Entity(name = "Child")
    static class Child extends Parent {
        String b;
    }

    @Entity(name = "Laid")
    @QueryCacheLayout(layout = CacheLayout.SHALLOW)
    static class Laid extends Row {}

    @Entity(name = "Holder")
    static class Holder extends Row {
        @NaturalId
        @Column(name = "b")
        String code;

        @ElementCollection
        Set<Inner> elements;

        @ElementCollection
        Map<Long, String> keys;

        @ElementCollection
        List<String> kind;

        @ElementCollection
        @OrderBy("desc")
        List<String> sorted;
    }
}
