package dev.flagstone.core.codec;

import dev.flagstone.engine.Bytes;
import org.apache.fory.Fory;
import org.apache.fory.context.MetaStringReader;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.memory.MemoryBuffer;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.type.Generics;

/**
 * One Fory instance, for one caller at a time. After it has thrown, it must not be used again.
 *
 * <p>Fory writes some graphs that it cannot read: it checks depth only when reading, and cannot close a cycle through
 * a record. {@link ReferenceWriter} notices when a graph might be one of those, and it is then read back before the
 * write returns.
 */
final class Marshaller {
    /** A larger array is not held on to between calls. */
    static final int MAX_RETAINED_BYTES = 64 * 1024;

    /** Fory's first byte: its Java format, with no buffers out of band. */
    private static final byte HEADER = 0;

    private static final byte[] NO_BYTES = {};

    private final ReferenceWriter references;
    private final ClassGate gate;
    private final WriteContext writer;
    private final ReadContext reader;
    private final Output output = new Output();
    private final MemoryBuffer input = MemoryBuffer.fromByteArray(NO_BYTES);

    Marshaller(Fory fory, ReferenceWriter references, ClassGate gate) {
        TypeResolver types = fory.getTypeResolver();
        this.references = references;
        this.gate = gate;
        writer = fory.getWriteContext();
        reader = new ReadContext(
                fory.getConfig(),
                new Generics(),
                types,
                new ReferenceReader(),
                new MetaStringReader(types.getSharedRegistry()));
    }

    void write(Object value, Bytes into, int offset, int limit) {
        gate.reading(false);
        MemoryBuffer buffer = output.open(into, offset, limit);
        try {
            buffer.writeByte(HEADER);
            writer.prepare(buffer, null);
            writer.writeRootRef(value);
        } catch (Exception | LinkageError | StackOverflowError e) {
            throw output.refusedSize() > 0
                    ? CodecException.tooLarge(value, output.refusedSize(), limit)
                    : CodecException.cannotStore(value, Failures.explain(e), e);
        }
        boolean doubtful = references.isDoubtful();
        writer.reset();
        ValueCodec.checkSize(value, Math.max(buffer.writerIndex(), output.refusedSize()), limit);
        output.close();
        if (doubtful) {
            readBack(value, into, offset);
        }
    }

    Object read(Bytes from, int offset) {
        gate.reading(true);
        try {
            return unmarshal(from, offset);
        } catch (Exception | LinkageError | StackOverflowError e) {
            throw new CodecException("Cannot read an object: " + Failures.explain(e), e);
        }
    }

    private void readBack(Object value, Bytes from, int offset) {
        try {
            unmarshal(from, offset);
        } catch (Exception | LinkageError | StackOverflowError e) {
            throw CodecException.cannotStore(value, "it would not read back: " + Failures.explain(e), e);
        }
    }

    private Object unmarshal(Bytes from, int offset) {
        input.pointTo(from.array(), offset, from.length() - offset);
        input.readerIndex(0);
        if (input.readByte() != HEADER) {
            throw new CodecException("its first byte is not that of Flagstone's object format.");
        }
        reader.prepare(input, null, false);
        Object value = reader.readRootRef();
        reader.reset();
        if (from.array().length > MAX_RETAINED_BYTES) {
            input.pointTo(NO_BYTES, 0, 0);
        }
        if (value == null) {
            throw new CodecException("it reads as null.");
        }
        return value;
    }
}
