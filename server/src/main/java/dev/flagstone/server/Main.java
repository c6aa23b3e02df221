package dev.flagstone.server;

import io.netty.util.ResourceLeakDetector;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.util.Objects;

/** The server as a process. Its exit codes are memcached's. */
final class Main {
    private static final int EX_USAGE = 64;
    private static final int EX_OSERR = 71;

    private Main() {}

    public static void main(String[] arguments) {
        try {
            run(Options.parse(arguments));
        } catch (IllegalArgumentException e) {
            fail(EX_USAGE, e.getMessage() + ". See --help.");
        } catch (UncheckedIOException e) {
            fail(EX_OSERR, e.getMessage() + ".");
        }
    }

    private static void run(Options options) {
        if (options.help) {
            new Options().commandLine().usage(System.out);
        } else if (options.version) {
            String version = Objects.toString(Main.class.getPackage().getImplementationVersion(), "(unpackaged)");
            System.out.println("flagstone-server " + version + ", protocol of memcached " + Node.PROTOCOL_VERSION);
        } else {
            serve(options);
        }
    }

    private static void serve(Options options) {
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "%1$tF %1$tT %4$s %5$s%6$s%n");
        // The detector samples buffers, and each sample is garbage.
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        options.notices.forEach(System.err::println);
        // Not through the log, which the JDK closes as soon as the JVM begins to exit.
        FlagstoneServer server =
                FlagstoneServer.start(options, Clock.SYSTEM, (level, line) -> System.err.println(line));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            boolean saved = server.stop();
            // After a signal the JVM would exit with 128 and its number, which a service manager takes for a failure.
            Runtime.getRuntime().halt(saved ? 0 : EX_OSERR);
        }));
        ignoreHangups();
        // The JVM starts with a heap sized for the machine, and would come to touch all of it. This shrinks it to fit.
        System.gc();
        System.out.println(server);
        server.awaitStop();
    }

    /** memcached lives through a SIGHUP, so log rotators and service managers send one. It would end the JVM. */
    private static void ignoreHangups() {
        try {
            // The compiler's warning about these classes cannot be suppressed, and Java has no others for signals.
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object hangup = signal.getConstructor(String.class).newInstance("HUP");
            signal.getMethod("handle", signal, handler)
                    .invoke(null, hangup, handler.getField("SIG_IGN").get(null));
        } catch (ReflectiveOperationException e) {
            Node.logger().log(Level.DEBUG, "This system or JVM has no SIGHUP to ignore", e);
        }
    }

    private static void fail(int exitCode, String message) {
        System.err.println("flagstone-server: " + message);
        System.exit(exitCode);
    }
}
