package dev.flagstone.core.codec;

import dev.flagstone.engine.Bytes;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.fory.Fory;
import org.apache.fory.memory.MemoryBuffer;

/** Turns objects into bytes and back with Apache Fory. Thread-safe and re-entrant. */
public final class ObjectCodec {
    private final ClassLoader loader;
    private final Queue<Fory> idle = new ConcurrentLinkedQueue<>();

    public ObjectCodec(ClassLoader loader) {
        this.loader = loader;
    }

    /** Writes at most {@code limit} bytes after the first {@code offset}, which it keeps, and sets the length. */
    public void write(Object value, Bytes into, int offset, int limit) {
        Fory fory = take();
        byte[] bytes;
        try {
            bytes = fory.serialize(value);
        } catch (RuntimeException e) {
            throw CodecException.cannotStore(value, e.toString(), e);
        }
        idle.add(fory);
        ValueCodec.checkSize(value, bytes.length, limit);
        System.arraycopy(bytes, 0, into.resize(offset + bytes.length), offset, bytes.length);
    }

    /** Returns the object that starts at {@code offset}. It shares nothing with the array. */
    public Object read(Bytes from, int offset) {
        Fory fory = take();
        try {
            Object value = fory.deserialize(MemoryBuffer.fromByteArray(from.array(), offset, from.length() - offset));
            idle.add(fory);
            return value;
        } catch (RuntimeException e) {
            throw new CodecException("Cannot read an object: " + e, e);
        }
    }

    public void close() {
        idle.clear();
    }

    private Fory take() {
        Fory fory = idle.poll();
        return fory != null
                ? fory
                : Fory.builder()
                        .withXlang(false)
                        .withCompatible(true)
                        .withRefTracking(true)
                        .requireClassRegistration(false)
                        .serializeEnumByName(true)
                        .withDeserializeUnknownClass(false)
                        .withMaxDepth(1000)
                        .withClassLoader(loader)
                        .build();
    }
}
