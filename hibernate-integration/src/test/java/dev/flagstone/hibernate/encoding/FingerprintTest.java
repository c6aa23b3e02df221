package dev.flagstone.hibernate.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.MappingMetamodel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FingerprintTest {
    private static final Map<String, Long> OLD = fingerprints(1);
    private static final Map<String, Long> NEW = fingerprints(2);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Person",
                "Added",
                "Renamed",
                "Retyped",
                "Moved",
                "Computed",
                "Restricted",
                "Converted",
                "Reordered",
                "Embedding",
                "Serialized",
                "Parent",
                "Holder.elements",
                "Holder.keys",
                "Holder.kind",
                "Holder.sorted",
                "Holder#code",
                "queries"
            })
    void aChangeThatCouldBeMisreadChangesTheFingerprint(String role) {
        assertThat(NEW.get(role)).isNotNull().isNotEqualTo(OLD.get(role));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Same", "Same.tags", "Laid"})
    void aChangeElsewhereDoesNot(String role) {
        assertThat(NEW.get(role)).isNotNull().isEqualTo(OLD.get(role));
    }

    @Test
    void theTimeZoneCountsOnlyWhereStateDependsOnIt() {
        TimeZone usual = TimeZone.getDefault();
        Encodings here = new Encodings(Ids.FACTORY, List.of());
        long dates = here.entity(Ids.persister(Ids.Timed.class)).fingerprint();
        long plain = here.entity(Ids.persister(Ids.Owner.class)).fingerprint();
        TimeZone.setDefault(TimeZone.getTimeZone("GMT+01:23"));
        try {
            Encodings away = new Encodings(Ids.FACTORY, List.of());
            assertThat(away.entity(Ids.persister(Ids.Timed.class)).fingerprint())
                    .isNotEqualTo(dates);
            assertThat(away.entity(Ids.persister(Ids.Owner.class)).fingerprint())
                    .isEqualTo(plain);
            assertThat(away.queries().fingerprint()).isNotEqualTo(here.queries().fingerprint());
        } finally {
            TimeZone.setDefault(usual);
        }
    }

    private static Map<String, Long> fingerprints(int version) {
        try (Database database = Database.h2();
                App app = Versions.start(version, database, Ids.NO_CACHE)) {
            SessionFactoryImplementor factory = app.factory.unwrap(SessionFactoryImplementor.class);
            MappingMetamodel model = factory.getMappingMetamodel();
            Encodings encodings = new Encodings(factory, List.of());
            int prefix = Versions.entityName("").length();
            Map<String, Long> all = new HashMap<>();
            model.forEachEntityDescriptor(entity -> all.put(
                    entity.getEntityName().substring(prefix),
                    encodings.entity(entity).fingerprint()));
            model.forEachCollectionDescriptor(role -> all.put(
                    role.getRole().substring(prefix), encodings.collection(role).fingerprint()));
            all.put(
                    "Holder#code",
                    encodings
                            .naturalId(model.getEntityDescriptor(Versions.entityName("Holder")))
                            .fingerprint());
            all.put("queries", encodings.queries().fingerprint());
            return all;
        }
    }
}
