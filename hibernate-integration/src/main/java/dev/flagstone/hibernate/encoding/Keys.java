package dev.flagstone.hibernate.encoding;

import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Makes the keys of one role. */
interface Keys {
    /** Returns the key, or throws if the id has no canonical form. */
    byte[] of(@Nullable Object id, @Nullable String tenant, @Nullable SharedSessionContractImplementor session);
}
