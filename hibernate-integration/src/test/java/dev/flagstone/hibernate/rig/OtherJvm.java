package dev.flagstone.hibernate.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.jcache.Server;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An {@link App} in a process of its own. Starting one takes seconds, which pass in the background. */
public final class OtherJvm implements AutoCloseable {
    private static final String ANSWER = "answer ";

    private final Process process = Server.start(Server.java(OtherJvm.class.getName()));
    private final PrintStream commands = new PrintStream(process.getOutputStream(), true, UTF_8);

    /** A lambda that runs in the other JVM. What it captures and returns must be serializable. */
    public interface Command<T> extends Serializable {
        T run(App app) throws Exception;
    }

    private record Start(String url, Map<String, ?> settings, List<Class<?>> entities) implements Serializable {}

    /** The database must have its tables already. */
    public OtherJvm(Database database, Map<String, ?> settings, Class<?>... entities) throws IOException {
        restartApp(database, settings, entities);
    }

    /** Replaces the application with another, in the same JVM. */
    public void restartApp(Database database, Map<String, ?> settings, Class<?>... entities) {
        commands.println(encode(new Start(database.sharedUrl(), new HashMap<>(settings), List.of(entities))));
    }

    /** Returns what the command returns. If it throws or the JVM ends, fails with all that the JVM has printed. */
    @SuppressWarnings("unchecked")
    public synchronized <T> T call(Command<T> command) {
        commands.println(encode(command));
        List<String> noise = new ArrayList<>();
        try {
            for (String line; (line = process.inputReader().readLine()) != null; noise.add(line)) {
                if (line.startsWith(ANSWER)) {
                    return (T) decode(line.substring(ANSWER.length()));
                }
            }
        } catch (IOException | ClassNotFoundException e) {
            noise.add(e.toString());
        }
        throw new AssertionError("The other JVM has ended:\n" + String.join("\n", noise));
    }

    /** Kills it. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] arguments) {
        App app = null;
        try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String line; (line = in.readLine()) != null; ) {
                Object message = decode(line);
                if (message instanceof Start start) {
                    if (app != null) {
                        app.close();
                    }
                    app = new App(Database.at(start.url), start.settings, start.entities.toArray(Class<?>[]::new));
                } else {
                    System.out.println(ANSWER + encode(((Command<?>) message).run(app)));
                }
            }
        } catch (Throwable e) {
            e.printStackTrace(System.out);
        }
        Runtime.getRuntime().halt(0);
    }

    private static String encode(Object message) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private static Object decode(String line) throws IOException, ClassNotFoundException {
        return new ObjectInputStream(
                        new ByteArrayInputStream(Base64.getDecoder().decode(line)))
                .readObject();
    }
}
