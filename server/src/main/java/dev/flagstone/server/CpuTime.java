package dev.flagstone.server;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** The processor time of this process. Java gives only the sum of user and system time, so this asks Linux. */
final class CpuTime {
    private static final Path STAT = Path.of("/proc/self/stat");
    private static final double TICKS_PER_SECOND = 100;

    /** Counted from the first field after the program's name. */
    private static final int USER_FIELD = 11;

    private CpuTime() {}

    /** Adds {@code rusage_user} and {@code rusage_system}, where the system tells them. */
    static void report(Map<String, Object> figures) {
        String stat;
        try {
            stat = Files.readString(STAT, StandardCharsets.ISO_8859_1);
        } catch (IOException notLinux) {
            return;
        }
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        figures.put("rusage_user", seconds(fields[USER_FIELD]));
        figures.put("rusage_system", seconds(fields[USER_FIELD + 1]));
    }

    private static String seconds(String ticks) {
        return String.format(Locale.ROOT, "%.6f", Long.parseLong(ticks) / TICKS_PER_SECOND);
    }
}
