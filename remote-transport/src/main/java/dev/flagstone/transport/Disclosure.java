package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The prefixes of the keys whose writes this JVM would bypass. Flagstone's server is told them before it is used, and
 * leaves their items out of a warm restart: the {@link Backlog} may come late, or never.
 */
final class Disclosure {
    private final List<String> prefixes = new CopyOnWriteArrayList<>();

    /** How many of them the server has been told. Only the keeper writes it. */
    private volatile int told;

    private @Nullable Connection toldOn;

    /** Takes a prefix with one byte in each character. The empty one does not cover the transport's own names. */
    synchronized void add(String prefix) {
        if (prefixes.stream().noneMatch(known -> known.isEmpty() ? prefix.isEmpty() : prefix.startsWith(known))) {
            prefixes.add(prefix);
        }
    }

    /** Returns the line for a hello that has a key. A server that does not know it answers as to any hello. */
    static String command(byte[] key) {
        return "flagstone bypass " + new String(key, ISO_8859_1) + "\r\n";
    }

    boolean isComplete() {
        return told == prefixes.size();
    }

    /** A new connection may lead to a new process, which is told all again. */
    void complete(Node node, Connection connection) {
        for (int next = connection == toldOn ? told : 0; next < prefixes.size(); told = ++next) {
            if (connection.dialect.millis()) {
                byte[] word = ("=" + prefixes.get(next)).getBytes(ISO_8859_1);
                node.callOn(connection, new Call(word, null).write(Call.Write.HELLO));
            }
        }
        toldOn = connection;
    }
}
