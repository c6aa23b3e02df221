package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import dev.flagstone.engine.Item;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** The keys and state of one entity hierarchy, natural id or collection role, or of all queries. Thread-safe. */
public interface Encoding {
    /**
     * Returns bytes that are the same in every JVM for equal ids and never for others, without the role's name. Returns
     * null if the id has no such form, and logs why once.
     */
    byte @Nullable [] key(
            @Nullable Object id, @Nullable String tenant, @Nullable SharedSessionContractImplementor session);

    /**
     * Returns the name of the record for a key, which is most often the same array. Ids that a database may take as
     * equal, such as {@code "abc"} and {@code "ABC "}, share a record, so that a write under one invalidates all.
     */
    byte[] recordName(byte[] key);

    /** Returns a hash of the mapping. State that was written under another must not be read. */
    long fingerprint();

    /**
     * Appends the state, and which of the keys that share a record it belongs to.
     *
     * @throws CodecException if it cannot be encoded
     */
    void write(byte[] key, Object state, Item into);

    /**
     * Returns the state, or null if it is another key's. Also returns null if it is corrupt or names a class that is not
     * allowed, and logs each such cause once.
     */
    @Nullable
    Object read(byte[] key, byte[] array, int from, int to);
}
