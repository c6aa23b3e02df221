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

    static final long HEAP = Runtime.getRuntime().maxMemory();

    /** The objects that untrusted bytes make may take this much memory, and {@link #MEMORY_PER_BYTE} more. */
    private static final long BASE_MEMORY = 16 << 20;

    private static final long MEMORY_PER_BYTE = 64;

    /** Fory's first byte: its Java format, with no buffers out of band. */
    private static final byte HEADER = 0;

    private static final byte[] NO_BYTES = {};

    private final ReferenceWriter references;
    private final ClassGate gate;
    private final boolean trusted;
    private final WriteContext writer;
    private final ReadContext reader;
    private final Output output = new Output();
    private final MemoryBuffer input = MemoryBuffer.fromByteArray(NO_BYTES);

    Marshaller(Fory fory, ReferenceWriter references, ClassGate gate, boolean trusted) {
        TypeResolver types = fory.getTypeResolver();
        this.references = references;
        this.gate = gate;
        this.trusted = trusted;
        writer = fory.getWriteContext();
        reader = new ReadContext(
                fory.getConfig(),
                new Generics(),
                types,
                trusted ? new ReferenceReader() : new RepeatCounter(input),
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
        } catch (OutOfMemoryError | AssertionError | InternalError e) {
            // A readObject may answer a corrupt number with one of these.
            if (trusted) {
                throw e;
            }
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
        if (!trusted) {
            // Fory starts each read with all of the heap to spend.
            reader.reserveGraphMemory(Math.max(0, HEAP - BASE_MEMORY - MEMORY_PER_BYTE * input.size()));
        }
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
