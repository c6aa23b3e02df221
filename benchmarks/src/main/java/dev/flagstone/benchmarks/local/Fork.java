package dev.flagstone.benchmarks.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.CompilerHints;

/**
 * A JVM that holds one subject's cache and times it on request. JMH's own forks last for one trial, which would mean
 * filling a million entries for every sample. This one stays, idle while the other contenders take their turns, and
 * runs JMH in-process with the compiler hints that JMH gives its own.
 */
final class Fork implements AutoCloseable {
    private static final long HEAP_BYTES_PER_ENTRY = 2048;
    private static final long LEAST_HEAP_MEBIBYTES = 512;

    /** Before each sample: JMH has new threads, and another JVM has had the processor's caches. */
    private static final Duration REWARMING = Duration.ofMillis(100);

    /** Processor time comes in ticks of about 10 ms, so a shorter time gives no meaningful share. */
    private static final Duration LEAST_IDLE_TIME = Duration.ofSeconds(1);

    final Subject subject;
    private final Process process;
    private final Writer requests;
    private final BufferedReader replies;
    private long readyAt;
    private Duration processorTimeWhenReady = Duration.ZERO;
    private long nanosInTurns;
    private Duration processorTimeInTurns = Duration.ZERO;

    /** Starts the JVM, which fills its cache until {@link #awaitReady} returns. */
    Fork(Subject subject, List<String> jvmArguments) throws IOException {
        this.subject = subject;
        long heap = Math.max(LEAST_HEAP_MEBIBYTES, (subject.entries() * HEAP_BYTES_PER_ENTRY) >> 20);
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-Xms" + heap + "m", "-Xmx" + heap + "m", "-XX:+AlwaysPreTouch"));
        command.addAll(jvmArguments);
        CompilerHints.addCompilerHints(command);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), ForkMain.class.getName()));
        command.addAll(subject.arguments());

        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        requests = process.outputWriter(UTF_8);
        replies = process.inputReader(UTF_8);
    }

    void awaitReady() throws IOException {
        awaitReply();
        readyAt = System.nanoTime();
        processorTimeWhenReady = processorTime();
    }

    /** Times a method of {@link CacheBenchmark}. With profilers, JMH's own report goes to standard error. */
    Sample time(String method, int threads, Duration time, List<String> profilers) throws IOException {
        List<String> jmh = new ArrayList<>();
        jmh.add(CacheBenchmark.class.getName() + "." + method + "$");
        jmh.addAll(List.of("-f", "0", "-foe", "true", "-v", profilers.isEmpty() ? "SILENT" : "NORMAL"));
        jmh.addAll(List.of("-t", Integer.toString(threads)));
        jmh.addAll(List.of("-wi", "1", "-w", REWARMING.toMillis() + "ms", "-i", "1", "-r", time.toMillis() + "ms"));
        jmh.addAll(List.of("-p", "dataSet=" + subject.dataSet().name()));
        jmh.addAll(List.of("-p", "contender=" + subject.contender().name()));
        jmh.addAll(List.of("-p", "entries=" + subject.entries()));
        Stream.concat(Stream.of("gc"), profilers.stream())
                .distinct()
                .forEach(profiler -> jmh.addAll(List.of("-prof", profiler)));

        long start = System.nanoTime();
        Duration processorTimeAtStart = processorTime();
        requests.write(String.join(ForkMain.ARGUMENT_SEPARATOR, jmh) + "\n");
        requests.flush();
        Sample sample = Sample.parse(awaitReply());
        nanosInTurns += System.nanoTime() - start;
        processorTimeInTurns = processorTimeInTurns.plus(processorTime().minus(processorTimeAtStart));
        return sample;
    }

    /** Returns the share of a processor used between turns, which a cache's own threads take from its rivals. */
    double idleLoad() throws IOException {
        Duration used = processorTime().minus(processorTimeWhenReady).minus(processorTimeInTurns);
        long idle = System.nanoTime() - readyAt - nanosInTurns;
        return (double) used.toNanos() / Math.max(idle, LEAST_IDLE_TIME.toNanos());
    }

    /** Lets the JVM verify its cache and exit. */
    void finish() throws IOException, InterruptedException {
        requests.close();
        replies.lines().forEach(System.err::println);
        if (process.waitFor() != 0) {
            throw failure();
        }
    }

    @Override
    public void close() {
        process.destroy();
    }

    private String awaitReply() throws IOException {
        for (String line = replies.readLine(); line != null; line = replies.readLine()) {
            int mark = line.indexOf(ForkMain.REPLY);
            if (mark >= 0) {
                return line.substring(mark + ForkMain.REPLY.length());
            }
            System.err.println(line);
        }
        throw failure();
    }

    private Duration processorTime() throws IOException {
        return process.info().totalCpuDuration().orElseThrow(this::failure);
    }

    private IOException failure() {
        return new IOException("The JVM of " + subject + " failed; its output is above");
    }
}
