package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import dev.flagstone.hibernate.Pair.Read;
import jakarta.persistence.CascadeType;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CollectionId;
import org.hibernate.annotations.CollectionIdJdbcTypeCode;
import org.hibernate.annotations.SortNatural;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of collection is a hit in another JVM, and is not stale after a change there. */
class CollectionMappingsTest {
    enum Day {
        MONDAY,
        FRIDAY
    }

    @Embeddable
    record Slot(Day weekday, int length) {}

    @Entity(name = "Pupil")
    @Cache(usage = READ_WRITE)
    static class Pupil {
        @Id
        long id;

        String name;

        Pupil() {}

        Pupil(long id, String name) {
            this.id = id;
            this.name = name;
        }

        @Override
        public String toString() {
            return name;
        }
    }

    @Entity(name = "Room")
    @Cache(usage = READ_WRITE)
    static class Room {
        @Id
        long id;

        @ManyToOne(fetch = FetchType.LAZY)
        Course course;

        @Override
        public String toString() {
            return "room " + id;
        }
    }

    @Entity(name = "Course")
    @Cache(usage = READ_WRITE)
    static class Course {
        @Id
        long id = 1;

        @Column(unique = true)
        String code = "Latin";

        @ElementCollection(fetch = FetchType.EAGER)
        @Cache(usage = READ_WRITE)
        Set<Slot> slots = new HashSet<>(Set.of(new Slot(Day.MONDAY, 1)));

        @ElementCollection
        @Cache(usage = READ_WRITE)
        List<String> bag = new ArrayList<>(List.of("a", "a"));

        @ElementCollection
        @OrderColumn
        @Cache(usage = READ_WRITE)
        List<String> list = new ArrayList<>(List.of("b", "a"));

        @ElementCollection
        @OrderColumn
        @Cache(usage = READ_WRITE)
        int[] marks = {2, 1};

        @ElementCollection
        @SortNatural
        @Cache(usage = READ_WRITE)
        SortedSet<Day> days = new TreeSet<>();

        @ElementCollection
        @SortNatural
        @Cache(usage = READ_WRITE)
        SortedMap<String, Slot> map = new TreeMap<>(Map.of("a", new Slot(Day.FRIDAY, 2)));

        @ElementCollection
        @CollectionTable(joinColumns = @JoinColumn(name = "code", referencedColumnName = "code"))
        @Cache(usage = READ_WRITE)
        Set<String> byCode = new HashSet<>(Set.of("a"));

        @ElementCollection
        @CollectionId(column = @Column(name = "rowNumber"), generator = "increment")
        @CollectionIdJdbcTypeCode(Types.BIGINT)
        @Cache(usage = READ_WRITE)
        List<String> idBag = new ArrayList<>(List.of("a"));

        /** Gives each pupil back references that are not in its class. */
        @OneToMany(cascade = CascadeType.ALL)
        @JoinColumn(nullable = false)
        @OrderColumn
        @Cache(usage = READ_WRITE)
        List<Pupil> pupils = new ArrayList<>(List.of(new Pupil(1, "Ann")));

        @ManyToMany
        @Cache(usage = READ_WRITE)
        Map<String, Pupil> roles = new HashMap<>();

        @OneToMany(mappedBy = "course")
        @Cache(usage = READ_WRITE)
        Set<Room> rooms = new HashSet<>();

        @Override
        public String toString() {
            return List.of(
                            slots,
                            bag,
                            list,
                            Arrays.toString(marks),
                            days,
                            map,
                            List.copyOf(idBag),
                            pupils,
                            roles,
                            rooms)
                    .toString();
        }
    }

    @ParameterizedTest(name = "structured: {0}")
    @ValueSource(booleans = {false, true})
    void everyKindIsSharedAndInvalidated(boolean structured) {
        try (Pair pair = new Pair(
                Map.of("hibernate.cache.use_structured_entries", structured), Course.class, Pupil.class, Room.class)) {
            pair.persist(new Course());
            pair.assertShared(
                    session -> session.find(Course.class, 1L),
                    "[[Slot[weekday=MONDAY, length=1]], [a, a], [b, a], [2, 1], [], {a=Slot[weekday=FRIDAY, length=2]},"
                            + " [a], [Ann], {}, []]",
                    CollectionMappingsTest::changeAll,
                    "[[], [a], [c, b, a], [2, 3], [MONDAY, FRIDAY], {b=Slot[weekday=MONDAY, length=3]},"
                            + " [b], [Ann, Bob], {head=Ann}, [room 0]]");
            assertByCodeIsShared(pair);
        }
    }

    /** Hibernate selects the owner's id even on a hit, so a change behind its back has to show the hit. */
    private static void assertByCodeIsShared(Pair pair) {
        Read read = session -> session.find(Course.class, 1L).byCode;
        for (int i = 0; i < 3; i++) {
            assertThat(pair.readHere(null, read).text()).isEqualTo("[a]");
        }
        pair.database.execute("update Course_byCode set byCode = 'unseen'");
        assertThat(pair.readThere(null, read).text()).isEqualTo("[a]");
        pair.changeThere(null, session -> session.find(Course.class, 1L).byCode = new HashSet<>(Set.of("b")));
        assertThat(pair.readHere(null, read).text()).isEqualTo("[b]");
    }

    private static void changeAll(Session session) {
        Course course = session.find(Course.class, 1L);
        course.slots.clear();
        course.bag.remove("a");
        course.list.add(0, "c");
        course.marks[1] = 3;
        course.days.addAll(List.of(Day.FRIDAY, Day.MONDAY));
        course.map = new TreeMap<>(Map.of("b", new Slot(Day.MONDAY, 3)));
        course.idBag.set(0, "b");
        course.pupils.add(new Pupil(2, "Bob"));
        course.roles.put("head", course.pupils.get(0));
        Room room = new Room();
        room.course = course;
        course.rooms.add(room);
        session.persist(room);
    }
}
