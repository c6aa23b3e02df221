package dev.flagstone.core.codec;

import dev.flagstone.engine.Bytes;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Turns objects into bytes and back with Apache Fory. Thread-safe and re-entrant. Fory is not loaded until the first
 * object comes.
 */
public final class ObjectCodec {
    /** How deep objects may nest. Each object, collection or array inside another is a level. */
    static final int MAX_DEPTH = 1000;

    private final Pool<Marshaller> pool = new Pool<>(this::newMarshaller);

    private final @Nullable AllowedClasses allowed;
    private final Set<ObjectCodec> restricted = Collections.newSetFromMap(new WeakHashMap<>());

    /** Shared with the restricted codecs, since what one taught Fory's caches outlasts it. */
    private final AtomicBoolean usedFory;

    private @Nullable ClassLoader loader;
    private @Nullable ForyFactory factory;

    /** Creates a codec that finds classes through {@code loader}. */
    public ObjectCodec(ClassLoader loader) {
        this(Objects.requireNonNull(loader), null, new AtomicBoolean());
    }

    private ObjectCodec(@Nullable ClassLoader loader, @Nullable AllowedClasses allowed, AtomicBoolean usedFory) {
        this.usedFory = usedFory;
        this.loader = loader;
        this.allowed = allowed;
    }

    /**
     * Returns a codec for bytes that are not trusted, which closes with this one. It shares no instance of Fory with
     * another, since Fory asks only once about each class.
     */
    public synchronized ObjectCodec restrictedTo(AllowedClasses allowed) {
        ObjectCodec codec = new ObjectCodec(loader, Objects.requireNonNull(allowed), usedFory);
        restricted.add(codec);
        return codec;
    }

    /**
     * Writes at most {@code limit} bytes after the first {@code offset}, which it keeps, and sets the length.
     *
     * @throws CodecException if the object is too large, or would not read back
     * @throws IllegalStateException if this codec is closed
     */
    public void write(Object value, Bytes into, int offset, int limit) {
        int slot = pool.acquire();
        boolean clean = false;
        try {
            pool.get(slot).write(value, into, offset, limit);
            clean = true;
        } finally {
            pool.release(slot, clean);
        }
    }

    /**
     * Returns the object that starts at {@code offset}. It shares nothing with the array.
     *
     * @throws CodecException if the bytes are not an object, or its classes are missing or no longer fit
     * @throws IllegalStateException if this codec is closed
     */
    public Object read(Bytes from, int offset) {
        int slot = pool.acquire();
        boolean clean = false;
        try {
            Object value = pool.get(slot).read(from, offset);
            clean = true;
            return value;
        } finally {
            pool.release(slot, clean);
        }
    }

    /** Lets go of the class loader and all its classes. Calls that are under way finish. */
    public synchronized void close() {
        loader = null;
        pool.close();
        restricted.forEach(ObjectCodec::close);
        factory = null;
        if (usedFory.getAndSet(false)) {
            ForyGlobals.forgetClasses();
        }
    }

    private Marshaller newMarshaller() {
        return factory().newMarshaller();
    }

    private synchronized ForyFactory factory() {
        if (loader == null) {
            throw new IllegalStateException("The codec is closed.");
        }
        if (factory == null) {
            factory = new ForyFactory(loader, allowed);
            usedFory.set(true);
        }
        return factory;
    }
}
