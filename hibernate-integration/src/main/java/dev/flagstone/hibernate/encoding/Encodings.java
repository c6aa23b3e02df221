package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.cache.CacheException;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;

/** Makes the encodings of one session factory, once its mapping model is complete. Thread-safe. */
public final class Encodings {
    private final SessionFactoryImplementor factory;
    private final Survey model;
    private final UserObjects objects;
    private final IdKeys ids;

    /**
     * @param allowedClasses patterns of the classes that state may name, besides JDK values and those of the mapping
     * @throws IllegalArgumentException if a pattern is malformed
     */
    public Encodings(SessionFactoryImplementor factory, List<String> allowedClasses) {
        Internals.check();
        this.factory = factory;
        this.model = new Survey(factory).everything();
        this.objects = new UserObjects(factory, allowedClasses, model.classes());
        this.ids = new IdKeys(factory);
    }

    /**
     * Returns the encoding of an entity and its subclasses.
     *
     * @throws CacheException if its id has no canonical form, or it is cached by reference
     */
    public Encoding entity(EntityPersister root) {
        String name = "the entity " + root.getEntityName();
        List<EntityPersister> hierarchy = Survey.hierarchy(root);
        if (hierarchy.stream().anyMatch(EntityPersister::canUseReferenceCacheEntries)) {
            throw new CacheException("Cannot cache " + name + " by reference, since Flagstone stores copies."
                    + " Remove hibernate.cache.use_reference_entries.");
        }
        Survey survey = new Survey(factory);
        hierarchy.forEach(survey::entity);
        return encoding(
                name,
                () -> ids.of(root.getIdentifierType(), root.getIdentifierMapping()),
                new Layout.Entity(hierarchy),
                survey);
    }

    /**
     * Returns the encoding of an entity's natural id, whose state is the entity's id.
     *
     * @throws CacheException if the natural id has no canonical form
     */
    public Encoding naturalId(EntityPersister root) {
        return encoding(
                "the natural id of " + root.getEntityName(),
                () -> ids.ofNaturalId(root),
                new Layout.Resolution(root),
                new Survey(factory).naturalId(root));
    }

    /**
     * Returns the encoding of a collection.
     *
     * @throws CacheException if its key has no canonical form
     */
    @SuppressWarnings("removal") // Hibernate makes its own keys by this type too.
    public Encoding collection(CollectionPersister role) {
        return encoding(
                "the collection " + role.getRole(),
                () -> ids.of(
                        role.getKeyType(),
                        role.getAttributeMapping().getKeyDescriptor().getKeyPart()),
                new Layout.Collection(role),
                new Survey(factory).collection(role));
    }

    /** Returns an encoding whose ids are {@code QueryKey}s, and whose state is what a {@code QueryResultsCache} gets. */
    public Encoding queries() {
        Columns columns = new Columns(factory.getTypeConfiguration(), objects);
        return encoding("a query", () -> new QueryKeys(factory, objects.keyCodec()), new Layout.Rows(columns), model);
    }

    /** Lets go of the application's classes. */
    public void close() {
        objects.close();
    }

    private Encoding encoding(String name, Supplier<Keys> keys, Layout layout, Survey survey) {
        try {
            return new RoleEncoding(name, keys.get(), layout, survey.fingerprint(), survey.vocabulary(objects));
        } catch (CodecException e) {
            throw new CacheException("Cannot cache " + name + ": " + e.getMessage(), e);
        }
    }
}
