package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;

/** An application in a process of its own, which has Flagstone's settings as system properties. */
final class OtherJvm implements AutoCloseable {
    private static final String SAYS = "says ";
    private static final BufferedReader IN = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    private final Process process;

    /** What the application does with cache {@code c}. */
    interface Script {
        void run(Cache<Object, Object> cache) throws Exception;
    }

    OtherJvm(Class<? extends Script> script, Properties settings) throws IOException {
        List<String> command = Server.java();
        settings.forEach((key, value) -> command.add("-D" + key + "=" + value));
        command.addAll(List.of(OtherJvm.class.getName(), script.getName()));
        process = Server.start(command);
    }

    /** Waits for the next thing that the script says. */
    String hear() throws IOException {
        List<String> noise = new ArrayList<>();
        for (String line; (line = process.inputReader().readLine()) != null; noise.add(line)) {
            if (line.startsWith(SAYS)) {
                return line.substring(SAYS.length());
            }
        }
        throw new AssertionError("The other JVM has ended:\n" + String.join("\n", noise));
    }

    void proceed() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    void awaitEnd() throws IOException {
        assertThat(hear()).isEqualTo("done");
        assertThat(process.onExit().join().exitValue()).isZero();
    }

    /** Kills it. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    static void say(Object message) {
        System.out.println(SAYS + message);
    }

    /** Waits for {@link #proceed}. */
    static void pause() {
        try {
            say("waiting");
            assertThat(IN.readLine()).isNotNull();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
            Class<? extends Script> script = Class.forName(arguments[0]).asSubclass(Script.class);
            script.getDeclaredConstructor().newInstance().run(manager.getCache("c"));
        }
        say("done");
    }
}
