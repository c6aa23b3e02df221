package dev.flagstone.server;

import static dev.flagstone.server.Options.require;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a full and busy server will need of the JVM and the system. It is checked at once, not found missing later. */
final class Headroom {
    /** The engine keeps an object on the heap for each page: about half this share of the memory. */
    private static final int MEMORY_PER_HEAP_BYTE = 128;

    private static final Path LIMITS = Path.of("/proc/self/limits");
    private static final Pattern OPEN_FILES = Pattern.compile("Max open files +([0-9]{1,18}) ");

    /** The JVM's own, the listeners, and connections that are being turned away. */
    private static final int OTHER_FILES = 48;

    private static final int FILES_PER_THREAD = 4;

    private Headroom() {}

    /** Throws an {@link IllegalArgumentException} unless the server could fill this much memory. */
    static void checkMemory(Options options, long bytes) {
        long heap = Runtime.getRuntime().maxMemory();
        // The largest item must fit the quarter that is for input, and the arrays of each worker.
        long needed = options.maxItemSize * (4 + 4L * options.threads) + bytes / MEMORY_PER_HEAP_BYTE;
        require(
                needed <= heap,
                "-m " + (bytes >> 20) + " with -I " + options.maxItemSize + " and -t " + options.threads
                        + " needs a larger heap: lower one of them, or start java with -Xmx"
                        + ((needed >> 20) * 9 / 8 + 1) + "m");
        Path folder = Path.of(System.getProperty("java.io.tmpdir"));
        require(
                bytes <= heap / 2 || (Files.isDirectory(folder) && Files.isWritable(folder)),
                "Memory beyond half the heap is mapped through a temporary file, and " + folder
                        + " is not a writable folder: start java with -Djava.io.tmpdir=FOLDER, or with -Xmx"
                        + ((bytes >> 20) * 9 / 4 + 1) + "m");
    }

    /** Returns how many connections the limit on open files allows. One more would hang, and get no error. */
    static long connections(int threads) {
        try {
            // The management bean knows it too, but is slow to load.
            Matcher limit = OPEN_FILES.matcher(Files.readString(LIMITS, StandardCharsets.ISO_8859_1));
            return limit.find()
                    ? Math.max(1, Long.parseLong(limit.group(1)) - OTHER_FILES - (long) FILES_PER_THREAD * threads)
                    : Long.MAX_VALUE;
        } catch (IOException notLinux) {
            return Long.MAX_VALUE;
        }
    }
}
