package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.CodecException;
import dev.flagstone.engine.Item;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Joins a role's keys and layout, and turns their failures into misses. */
final class RoleEncoding implements Encoding {
    private static final int VERSION = 1;

    private static final System.Logger LOG = System.getLogger(Encoding.class.getName());

    /** Corrupt bytes can give any number of different messages. */
    private static final int MAX_CAUSES = 20;

    private final String name;
    private final Keys keys;
    private final Layout layout;
    private final long fingerprint;
    private final Vocabulary vocabulary;
    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    RoleEncoding(String name, Keys keys, Layout layout, long fingerprint, Vocabulary vocabulary) {
        this.name = name;
        this.keys = keys;
        this.layout = layout;
        this.fingerprint = fingerprint;
        this.vocabulary = vocabulary;
    }

    @Override
    public byte @Nullable [] key(
            @Nullable Object id, @Nullable String tenant, @Nullable SharedSessionContractImplementor session) {
        try {
            return keys.of(id, tenant, session);
        } catch (RuntimeException e) {
            // Another's message may well quote the id, which is private, and different each time.
            logOnce(
                    "Cannot make a key for",
                    e instanceof CodecException ? e.getMessage() : e.getClass().getName());
            return null;
        }
    }

    @Override
    public byte[] recordName(byte[] key) {
        int length = KeyText.nameLength(key);
        return length == key.length ? key : Arrays.copyOf(key, length);
    }

    @Override
    public long fingerprint() {
        return fingerprint;
    }

    @Override
    public void write(byte[] key, Object state, Item into) {
        StateWriter out = new StateWriter(into, vocabulary);
        try {
            out.writeBytes(key, KeyText.nameLength(key));
            out.writeByte(VERSION);
            layout.write(state, out);
            out.finish();
        } catch (CodecException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new CodecException("Cannot store the state of " + name + ": " + e, e);
        }
    }

    @Override
    public @Nullable Object read(byte[] key, byte[] array, int from, int to) {
        StateReader in = new StateReader(array, from, to, vocabulary);
        try {
            if (!in.readsAs(key, KeyText.nameLength(key))) {
                return null;
            }
            if (in.readByte() != VERSION) {
                throw new CodecException("it is in another version of the format.");
            }
            Object state = layout.read(in);
            in.finish();
            return state;
        } catch (RuntimeException e) {
            logOnce("Cannot read the cached state of", e instanceof CodecException ? e.getMessage() : e.toString());
            return null;
        }
    }

    private void logOnce(String failure, @Nullable String cause) {
        String message =
                failure + " " + name + ", so the database is used: " + CodecException.quote(String.valueOf(cause));
        if (logged.size() < MAX_CAUSES && logged.add(message)) {
            LOG.log(Level.WARNING, message);
        }
    }
}
