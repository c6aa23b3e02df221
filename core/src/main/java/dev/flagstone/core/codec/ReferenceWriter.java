package dev.flagstone.core.codec;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.fory.Fory;
import org.apache.fory.collection.IdentityObjectIntMap;
import org.apache.fory.context.RefWriter;
import org.apache.fory.memory.MemoryBuffer;
import org.apache.fory.resolver.ClassResolver;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the objects of a graph as they are written, so that one met again is written as its number. Being the one
 * place that sees each object, it also refuses those that cannot be stored.
 *
 * <p>Not for applications: it is public because the serializers that Fory generates call it.
 */
public final class ReferenceWriter implements RefWriter {
    /** So few objects are searched one by one, which spares a new object the cost of its first identity hash. */
    private static final int FEW = 16;

    /** No object accounts for more than four levels, so a graph with no more objects than this is not too deep. */
    private static final int SURELY_SHALLOW = ObjectCodec.MAX_DEPTH / 4;

    private static final int ABSENT = -1;
    private static final int FINISHED_FIRST = 0;
    private static final int FINISHED_LAST = 1;
    private static final float LOAD_FACTOR = 0.5f;

    private final ClassLoader loader;
    private final IdentityObjectIntMap<Class<?>> classes = new IdentityObjectIntMap<>(FEW, LOAD_FACTOR);
    private final @Nullable Object[] few = new Object[FEW];
    private @Nullable IdentityObjectIntMap<Object> many;
    private int count;
    private boolean doubtful;

    ReferenceWriter(ClassLoader loader) {
        this.loader = loader;
    }

    /** Says whether the graph has a class that was never read back, might be too deep, or might have a bad cycle. */
    boolean isDoubtful() {
        return doubtful || count > SURELY_SHALLOW;
    }

    @Override
    public boolean writeRefOrNull(MemoryBuffer buffer, @Nullable Object object) {
        if (object == null) {
            buffer.writeByte(Fory.NULL_FLAG);
            return true;
        }
        return !writeRefValueFlag(buffer, object);
    }

    @Override
    public boolean writeRefValueFlag(MemoryBuffer buffer, Object object) {
        int kind = classes.get(object.getClass(), ABSENT);
        if (kind == ABSENT) {
            kind = admit(object);
        }
        int id = findOrAdd(object);
        if (id < 0) {
            count++;
            buffer.writeByte(Fory.REF_VALUE_FLAG);
            return true;
        }
        doubtful |= kind == FINISHED_LAST;
        buffer.writeByte(Fory.REF_FLAG);
        buffer.writeVarUInt32(id);
        return false;
    }

    @Override
    public boolean writeNullFlag(MemoryBuffer buffer, @Nullable Object object) {
        if (object == null) {
            buffer.writeByte(Fory.NULL_FLAG);
        }
        return object == null;
    }

    /** Does nothing, since the reader gives the original's number to its replacement too. */
    @Override
    public void replaceRef(Object original, Object replacement) {}

    @Override
    public void reset() {
        for (int i = Math.min(count, FEW) - 1; i >= 0; i--) {
            few[i] = null;
        }
        many = null;
        count = 0;
        doubtful = false;
    }

    private int findOrAdd(Object object) {
        for (int i = Math.min(count, FEW) - 1; i >= 0; i--) {
            if (few[i] == object) {
                return i;
            }
        }
        if (count < FEW) {
            few[count] = object;
            return ABSENT;
        }
        if (many == null) {
            many = new IdentityObjectIntMap<>(2 * FEW, LOAD_FACTOR);
        }
        return many.putOrGet(object, count);
    }

    private int admit(Object object) {
        Class<?> type = object.getClass();
        Storable.check(type, loader);
        doubtful = true;
        // The reader may make these only after their parts, in which case no part can refer back to them.
        boolean finishedLast = object instanceof Record
                || object instanceof Collection
                || object instanceof Map
                || object instanceof Map.Entry
                || object instanceof Optional
                || object instanceof AtomicReference
                || object instanceof Throwable
                || type.isHidden()
                || ClassResolver.useReplaceResolveSerializer(type);
        int kind = finishedLast ? FINISHED_LAST : FINISHED_FIRST;
        classes.put(type, kind);
        return kind;
    }
}
