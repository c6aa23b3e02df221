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
import org.hibernate.type.YesNoConverter;

/** The first version of an application. Most entities are named for what will change in them. See {@link Versions}. */
final class Release1 {
    private Release1() {}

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
        String first;

        @Column(name = "family")
        String last;

        @Override
        public void accept(String name) {
            last = name;
        }

        @Override
        public String toString() {
            return first + " " + last;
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
    }

    @Entity(name = "Added")
    static class Added extends Row {
        String a;
    }

    @Entity(name = "Renamed")
    static class Renamed extends Row {
        @Column(name = "a")
        String a;
    }

    @Entity(name = "Retyped")
    static class Retyped extends Row {
        Integer a;
    }

    @Entity(name = "Moved")
    static class Moved extends Row {
        @Column(name = "a")
        String a;
    }

    @Entity(name = "Computed")
    static class Computed extends Row {
        @Formula("id + 1")
        long a;
    }

    @Entity(name = "Restricted")
    @SQLRestriction("id > 1")
    static class Restricted extends Row {}

    @Entity(name = "Converted")
    static class Converted extends Row {
        @Convert(converter = YesNoConverter.class)
        Boolean a;
    }

    enum Color {
        RED,
        GREEN
    }

    @Entity(name = "Reordered")
    static class Reordered extends Row {
        Color a;
    }

    @Embeddable
    static class Inner {
        String a;
    }

    @Entity(name = "Embedding")
    static class Embedding extends Row {
        Inner inner;
    }

    static class Blob implements Serializable {
        private static final long serialVersionUID = 1L;
        String a;
    }

    @Entity(name = "Serialized")
    static class Serialized extends Row {
        Blob a;
    }

    @Entity(name = "Parent")
    static class Parent extends Row {}

    @Entity(name = "Child")
    static class Child extends Parent {
        String a;
    }

    @Entity(name = "Laid")
    @QueryCacheLayout(layout = CacheLayout.FULL)
    static class Laid extends Row {}

    @Entity(name = "Holder")
    static class Holder extends Row {
        @NaturalId
        @Column(name = "a")
        String code;

        @ElementCollection
        Set<Inner> elements;

        @ElementCollection
        Map<Integer, String> keys;

        @ElementCollection
        Set<String> kind;

        @ElementCollection
        @OrderBy("asc")
        List<String> sorted;
    }
}
