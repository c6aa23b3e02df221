package dev.flagstone.core.codec;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Key;

/** Keys whose bytes are those of a user's {@link Codec}. */
record CustomKeys(Codec<Object> codec) implements RemoteKeys {
    @Override
    public void encode(Object key, Key into) {
        byte[] bytes;
        try {
            bytes = requireNonNull(codec.encode(key), "encode returned null");
        } catch (RuntimeException e) {
            throw new CodecException(codec.getClass().getName() + " failed with " + e, e);
        }
        KeyCodec.checkLength(bytes.length);
        into.asPlain();
        into.set(bytes, 0, bytes.length);
    }

    @Override
    public Object decode(Key from) {
        String problem = "Cannot read a key: " + codec.getClass().getName();
        Object key;
        try {
            key = requireNonNull(codec.decode(from.toByteArray(), from.length()), "decode returned null");
        } catch (Exception | LinkageError | StackOverflowError e) {
            throw new CodecException(problem + " failed with " + e, e);
        }
        Key again = new Key();
        encode(key, again);
        if (!again.hasFormOf(from)) {
            throw new CodecException(problem + " decodes it to a key that has other bytes.");
        }
        return key;
    }
}
