package dev.flagstone.benchmarks.server;

import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running server, and what can be learned about it from outside. */
public final class Server implements Closeable {
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();
    private static final Duration LONGEST_START = Duration.ofSeconds(30);
    private static final Pattern ALLOCATED = Pattern.compile(" allocated=(\\d+)([BKMG])");
    private static final Pattern PEAK_RESIDENT = Pattern.compile("VmHWM:\\s+(\\d+) kB");

    public final InetSocketAddress address = freeAddress();

    private final Process process;
    private final Thread stopOnExit;

    /** Starts the program with memcached's options, and waits until it listens. */
    public Server(List<String> program, int megabytes, int threads) throws IOException {
        this(address -> withOptions(program, address, megabytes, threads));
        // Flagstone's server takes no write in its first second, which is no part of any measurement.
        try (Socket socket = new Socket(HOST, address.getPort())) {
            socket.setSoTimeout((int) LONGEST_START.toMillis());
            socket.getOutputStream().write("set ready 0 -1 0\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            var unused = socket.getInputStream().read();
        }
    }

    /** Starts any program that can be told where to listen, and waits until it does. */
    public Server(Function<InetSocketAddress, List<String>> commandFor) throws IOException {
        List<String> command = commandFor.apply(address);
        process = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        stopOnExit = new Thread(process::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(stopOnExit);
        long deadline = System.nanoTime() + LONGEST_START.toNanos();
        while (!listens()) {
            if (!process.isAlive() || System.nanoTime() - deadline > 0) {
                close();
                throw new IOException("This did not come to listen: " + String.join(" ", command));
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    /** Returns the command with memcached's options. */
    public static List<String> withOptions(
            List<String> program, InetSocketAddress address, int megabytes, int threads) {
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of("-l", HOST.getHostAddress(), "-U", "0", "-p", "" + address.getPort()));
        command.addAll(List.of("-m", "" + megabytes, "-t", "" + threads, "-c", "2048"));
        return command;
    }

    /** Returns the command for the server in server/target. */
    public static List<String> flagstone() {
        return List.of(jdkTool("java"), "-jar", builtJar().toString());
    }

    public static List<String> memcached(Path binary) {
        // memcached will not start as root without a user, and ignores the option otherwise.
        return List.of(binary.toAbsolutePath().toString(), "-u", System.getProperty("user.name"));
    }

    /** Starts a Redis that saves nothing. */
    public static Server redis(Path binary) throws IOException {
        return new Server(address -> List.of(
                binary.toString(), "--bind", address.getHostString(), "--port", "" + address.getPort(), "--save", ""));
    }

    public static Path builtJar() {
        var code = Server.class.getProtectionDomain().getCodeSource().getLocation();
        return Path.of(URI.create(code.toString()))
                .resolveSibling("../../server/target/flagstone-server.jar")
                .normalize();
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Runs a short command, and returns what it printed. */
    public static String outputOf(String... command) throws IOException {
        Process tool = new ProcessBuilder(command).redirectErrorStream(true).start();
        tool.getOutputStream().close();
        String output = new String(tool.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (tool.onExit().join().exitValue() != 0) {
            throw new IOException(String.join(" ", command) + " failed: " + output);
        }
        return output;
    }

    /** Returns the processor time of all its threads so far, in the kernel too. */
    Duration processorTime() throws IOException {
        return process.info().totalCpuDuration().orElseThrow(() -> new IOException("The server has ended"));
    }

    /** Returns the bytes that the threads of a server in a JVM have allocated on its heap so far. */
    long allocatedBytes() throws IOException {
        String threads = outputOf(jdkTool("jcmd"), "" + process.pid(), "Thread.print", "-e");
        return ALLOCATED
                .matcher(threads)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)) << (10 * "BKMG".indexOf(found.group(2))))
                .reduce(Long::sum)
                .orElseThrow(() -> new IOException("jcmd does not say what the server's threads have allocated"));
    }

    /** Returns the most that was ever resident, in MiB. Only Linux tells. */
    double peakResident() throws IOException {
        Path status = Path.of("/proc", "" + process.pid(), "status");
        Matcher peak = PEAK_RESIDENT.matcher(Files.readString(status));
        if (!peak.find()) {
            throw new IOException(status + " does not say how much was resident");
        }
        return Long.parseLong(peak.group(1)) / 1024.0;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
        Runtime.getRuntime().removeShutdownHook(stopOnExit);
    }

    private boolean listens() throws IOException {
        try {
            SocketChannel.open(address).close();
            return true;
        } catch (ConnectException notYet) {
            return false;
        }
    }

    private static InetSocketAddress freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(HOST, 0));
            return new InetSocketAddress(HOST, socket.getLocalPort());
        }
    }
}
