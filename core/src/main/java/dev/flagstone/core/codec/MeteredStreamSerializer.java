package dev.flagstone.core.codec;

import static org.apache.fory.reflect.ReflectionUtils.getObjectFieldValue;

import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import org.apache.fory.context.ReadContext;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.serializer.ObjectStreamSerializer;

/**
 * Counts the arrays that a {@code readObject} allocates toward the memory that one read may take. The JDK's
 * collections size theirs by a number from the stream, having first asked the stream's filter.
 */
final class MeteredStreamSerializer extends ObjectStreamSerializer {
    MeteredStreamSerializer(TypeResolver types, Class<?> type) {
        super(types, type);
        for (Object layer : (Object[]) getObjectFieldValue(this, "slotsInfos")) {
            if (getObjectFieldValue(layer, "objectInputStream") instanceof ObjectInputStream stream) {
                stream.setObjectInputFilter(ObjectInputFilter.merge(meter(stream), stream.getObjectInputFilter()));
            }
        }
    }

    private static ObjectInputFilter meter(ObjectInputStream stream) {
        return request -> {
            if (request.arrayLength() > 0 && getObjectFieldValue(stream, "readContext") instanceof ReadContext in) {
                in.reserveGraphMemory(Integer.BYTES * request.arrayLength());
            }
            return ObjectInputFilter.Status.UNDECIDED;
        };
    }
}
