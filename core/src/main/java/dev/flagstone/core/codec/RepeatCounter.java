package dev.flagstone.core.codec;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.fory.Fory;
import org.apache.fory.context.RefReader;
import org.apache.fory.memory.MemoryBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Stops a graph that is small in bytes and endless to hash: a hundred sets, each holding the next one twice.
 *
 * <p>A reference from one collection to another repeats the bytes of its target, for whoever walks the graph. Many
 * references to one large target are ordinary. Growth is exponential only where the target has repeats of its own, so
 * those are what is limited. Records count as collections. Other classes of the application are taken to end the walk.
 */
final class RepeatCounter implements RefReader {
    static final long MAX_NESTED_BYTES = 64L << 20;

    private final ReferenceReader references = new ReferenceReader();
    private final MemoryBuffer input;
    private List<Span> spans = new ArrayList<>();
    private @Nullable Span innermost;
    private long repeated;
    private long nested;

    RepeatCounter(MemoryBuffer input) {
        this.input = input;
    }

    @Override
    public byte readRefOrNull(MemoryBuffer buffer) {
        byte flag = references.readRefOrNull(buffer);
        int id = references.lastReferenced();
        if (id >= 0 && innermost != null && isWalked(innermost.id) && isWalked(id)) {
            Span target = spans.get(id);
            long within = target.repeats();
            repeated += target.bytes() + within;
            nested += within;
            if (nested > MAX_NESTED_BYTES) {
                throw new CodecException("it shares collections within shared collections, which would take more than "
                        + (MAX_NESTED_BYTES >> 20) + " MiB if written out.");
            }
        }
        return flag;
    }

    @Override
    public int tryPreserveRefId(MemoryBuffer buffer) {
        byte flag = readRefOrNull(buffer);
        return flag == Fory.REF_VALUE_FLAG ? preserveRefId() : flag;
    }

    @Override
    public int preserveRefId() {
        int id = references.preserveRefId();
        innermost = new Span(id, innermost);
        spans.add(innermost);
        return id;
    }

    @Override
    public void setReadRef(int id, @Nullable Object object) {
        references.setReadRef(id, object);
        if (id >= 0) {
            Span span = spans.get(id);
            span.finish();
            innermost = span.outer;
            if (!isWalked(id)) {
                repeated = span.repeatedBefore;
            }
        }
    }

    @Override
    public void reset() {
        references.reset();
        spans = new ArrayList<>();
        innermost = null;
        repeated = 0;
        nested = 0;
    }

    @Override
    public int preserveRefId(int id) {
        return references.preserveRefId(id);
    }

    @Override
    public int lastPreservedRefId() {
        return references.lastPreservedRefId();
    }

    @Override
    public boolean hasPreservedRefId() {
        return references.hasPreservedRefId();
    }

    @Override
    public void reference(@Nullable Object object) {
        references.reference(object);
    }

    @Override
    public @Nullable Object getReadRef() {
        return references.getReadRef();
    }

    @Override
    public @Nullable Object getReadRef(int id) {
        return references.getReadRef(id);
    }

    /** An object that is not yet made may be a record or an immutable collection. */
    private boolean isWalked(int id) {
        Object object = references.peek(id);
        return object == null
                || Storable.isOfJdk(object.getClass())
                || object instanceof Object[]
                || object instanceof Record
                || object instanceof Collection
                || object instanceof Map;
    }

    /** The bytes of one object. Until it is finished, they reach to the last one read. */
    private final class Span {
        final int id;
        final @Nullable Span outer;
        final long repeatedBefore = repeated;
        private final int start = input.readerIndex();
        private int end = -1;
        private long repeatedAfter;

        Span(int id, @Nullable Span outer) {
            this.id = id;
            this.outer = outer;
        }

        void finish() {
            end = input.readerIndex();
            repeatedAfter = repeated;
        }

        int bytes() {
            return (end < 0 ? input.readerIndex() : end) - start;
        }

        long repeats() {
            return (end < 0 ? repeated : repeatedAfter) - repeatedBefore;
        }
    }
}
