package dev.flagstone.transport;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The keys whose writes a server missed. They are deleted there before this JVM uses it again. */
final class Backlog {
    /** Past so many keys, a cache is cleared on that server instead. */
    static final int MAX_KEYS = 100_000;

    /** Each value is a new object, so that a key that is added again during a replay stays. */
    private final Map<ByteBuffer, Object> keys = new ConcurrentHashMap<>();

    boolean isEmpty() {
        return keys.isEmpty();
    }

    boolean isFull() {
        return keys.size() >= MAX_KEYS;
    }

    void add(byte[] key) {
        keys.put(ByteBuffer.wrap(key), new Object());
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
    void replay(Node node, Connection connection) {
        while (!keys.isEmpty()) {
            List<Map.Entry<ByteBuffer, Object>> some =
                    keys.entrySet().stream().limit(Batch.MAX_CALLS).toList();
            Batch batch = new Batch(node);
            some.forEach(lost -> batch.add(new Call(lost.getKey().array(), null).write(Call.Write.DELETE)));
            batch.sendOn(connection, System.nanoTime() + node.timing.timeout());
            batch.await().forEach(node::check);
            some.forEach(lost -> keys.remove(lost.getKey(), lost.getValue()));
        }
    }
}
