package dev.flagstone.benchmarks.hitratio;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Reads recorded traces: gzipped text with one key a line. */
final class Traces {
    private static final Pattern WITH_SIZES = Pattern.compile("(.+):([0-9,]+)");
    private static final Pattern SIZE = Pattern.compile("[1-9][0-9]{0,8}");
    private static final List<Integer> DEFAULT_PERCENTS_OF_KEYS = List.of(1, 5, 20);

    private Traces() {}

    /**
     * Reads {@code path} or {@code path:size,size}, where the path is a trace or a folder of {@code .gz} traces.
     *
     * @throws IllegalArgumentException with a message for the user, if that cannot be done
     */
    static List<Workload> read(String argument) {
        Matcher withSizes = WITH_SIZES.matcher(argument);
        Path path = Path.of(withSizes.matches() ? withSizes.group(1) : argument);
        List<Integer> sizes = withSizes.matches() ? sizes(withSizes.group(2), argument) : List.of();
        List<Workload> workloads = new ArrayList<>();
        for (Path file : Files.isDirectory(path) ? tracesIn(path) : List.of(path)) {
            workloads.add(read(file, sizes));
        }
        return workloads;
    }

    private static List<Integer> sizes(String text, String argument) {
        List<String> sizes = Arrays.asList(text.split(",", -1));
        if (!sizes.stream().allMatch(SIZE.asMatchPredicate())) {
            throw new IllegalArgumentException(
                    "The sizes in " + argument + " must be from 1 to 999999999, as in trace.gz:625,2500");
        }
        return sizes.stream().map(Integer::valueOf).toList();
    }

    private static List<Path> tracesIn(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> traces = files.filter(file -> file.toString().endsWith(".gz"))
                    .sorted()
                    .toList();
            if (traces.isEmpty()) {
                throw new IllegalArgumentException("The folder " + folder + " holds no .gz file");
            }
            return traces;
        } catch (IOException e) {
            throw new IllegalArgumentException("Cannot list the folder " + folder + ": " + e, e);
        }
    }

    private static Workload read(Path file, List<Integer> sizes) {
        // One string for each key keeps a long trace small.
        Map<String, String> keys = new HashMap<>();
        List<String> requests;
        try (InputStream bytes = Files.newInputStream(file);
                var lines = new BufferedReader(new InputStreamReader(new GZIPInputStream(bytes), UTF_8))) {
            requests = lines.lines()
                    .filter(line -> !line.isBlank())
                    .map(line -> keys.computeIfAbsent(line, key -> key))
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            throw new IllegalArgumentException("Cannot read " + file + " as gzipped text with one key a line: " + e, e);
        }
        if (requests.isEmpty()) {
            throw new IllegalArgumentException("The trace " + file + " holds no keys");
        }
        String name = file.getFileName().toString().replaceFirst("(\\.txt)?\\.gz$", "");
        return new Workload(name, requests, sizes.isEmpty() ? defaultSizes(keys.size()) : sizes);
    }

    private static List<Integer> defaultSizes(long distinctKeys) {
        return DEFAULT_PERCENTS_OF_KEYS.stream()
                .map(percent -> (int) Math.max(1, distinctKeys * percent / 100))
                .distinct()
                .toList();
    }
}
