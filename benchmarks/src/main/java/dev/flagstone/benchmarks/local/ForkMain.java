package dev.flagstone.benchmarks.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Objects;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/**
 * The far end of a {@link Fork}. It fills its cache, then runs JMH once for each line of JMH arguments on standard
 * input. When the input ends it verifies the cache again and exits, so it cannot outlive its parent.
 */
final class ForkMain {
    /** Marks a reply, since profilers and JVM logging write to standard output too. */
    static final String REPLY = "@reply ";

    static final String ARGUMENT_SEPARATOR = "\t";

    private static final long QUIET_MILLIS = 30;
    private static final int MOST_WAITS_FOR_QUIET = 100;

    private ForkMain() {}

    public static void main(String[] args)
            throws IOException, InterruptedException, CommandLineOptionException, RunnerException {
        // A provider's own threads must not keep a failed JVM alive while the parent waits for its reply.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        Fixture fixture = Fixture.of(Subject.parse(args));
        fixture.verify();
        // Promotes what was just built, so that no timed turn pays for it.
        System.gc();
        reply("ready");

        var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            RunResult result = new Runner(new CommandLineOptions(request.split(ARGUMENT_SEPARATOR))).runSingle();
            var allocation = Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"));
            reply(new Sample(result.getPrimaryResult().getScore(), allocation.getScore()).text());
        }
        fixture.verify();
        fixture.cache.getCacheManager().close();
    }

    /** Replies once this JVM is idle, or its collector and compiler would take a core from the next contender. */
    private static void reply(String text) throws InterruptedException {
        for (int waits = 0; waits < MOST_WAITS_FOR_QUIET; waits++) {
            Duration before = processorTime();
            Thread.sleep(QUIET_MILLIS);
            if (processorTime().equals(before)) {
                break;
            }
        }
        System.out.println(REPLY + text);
    }

    private static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
