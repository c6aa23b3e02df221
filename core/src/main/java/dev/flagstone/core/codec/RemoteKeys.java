package dev.flagstone.core.codec;

import dev.flagstone.engine.Key;

/** An encoding of keys for a server, which compares nothing but bytes. Both methods throw {@link CodecException}. */
interface RemoteKeys {
    void encode(Object key, Key into);

    /** The result must encode to the same bytes, or its entry could not be found again by the key that iteration gave. */
    Object decode(Key from);
}
