package dev.flagstone.server;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.slab.SlabMemory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** memcached's command line. Nothing changes it after {@link #parse}. */
@Command(
        name = "java -jar flagstone-server.jar",
        description = {"", "A memcached server: the text, meta and binary protocols, with memcached's options.", ""},
        abbreviateSynopsis = true,
        sortOptions = false,
        usageHelpWidth = 100,
        footer = {
            "",
            "memcached's other tuning options are accepted and ignored, with a notice. Those that would change"
                    + " behaviour or safety, such as -d or -u as root, stop the start.",
            "",
            "Example: java -jar flagstone-server.jar -p 11211 -m 1024"
        })
final class Options {
    private static final Pattern SIZE = Pattern.compile("([0-9]{1,10})([kmg]?)");

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "TCP port; 0 takes any free one (11211).")
    int port = 11211;

    @Option(
            names = {"-l", "--listen"},
            paramLabel = "HOST[:PORT]",
            split = ",",
            hideParamSyntax = true,
            description = "Addresses to listen on, with commas between them (127.0.0.1). Without -Y or client"
                    + " certificates, whoever can reach them can read and write every item.")
    List<String> listen = new ArrayList<>();

    @Option(
            names = {"-s", "--unix-socket"},
            paramLabel = "FILE",
            description = "Listen on this socket, not on TCP.")
    @Nullable
    Path unixSocket;

    @Option(
            names = {"-a", "--unix-mask"},
            paramLabel = "OCTAL",
            description = "The socket's permissions (700).")
    String unixMask = "700";

    @Option(
            names = {"-m", "--memory-limit"},
            paramLabel = "MIB",
            description = "Memory for items and their index (64).")
    long megabytes = 64;

    @Option(
            names = {"-M", "--disable-evictions"},
            description = "When memory is full, refuse writes and evict nothing.")
    boolean evictionsDisabled;

    @Option(
            names = {"-I", "--max-item-size"},
            paramLabel = "SIZE",
            converter = Size.class,
            description = "The largest item, from 1k to half of -m (1m).")
    int maxItemSize = 1 << 20;

    @Option(
            names = {"-f", "--slab-growth-factor"},
            paramLabel = "FACTOR",
            description = "The step from one size class to the next (suits -m).")
    @Nullable
    Double growthFactor;

    @Option(
            names = {"-n", "--slab-min-size"},
            paramLabel = "BYTES",
            description = "The key and value that the smallest size class has room for (as few as can be).")
    @Nullable
    Integer smallestItem;

    @Option(
            names = {"-t", "--threads"},
            paramLabel = "N",
            description = "Worker threads (4, or one a core if fewer).")
    int threads = Math.min(4, Runtime.getRuntime().availableProcessors());

    @Option(
            names = {"-c", "--conn-limit"},
            paramLabel = "N",
            description = "The most connections at once (1024).")
    int maxConnections = 1024;

    @Option(
            names = {"-b", "--listen-backlog"},
            paramLabel = "N",
            description = "The most connections that wait to be accepted (1024).")
    int backlog = 1024;

    @Option(
            names = {"-R", "--max-reqs-per-event"},
            paramLabel = "N",
            description = "Requests served on one connection before the others get a turn (1000).")
    int requestsPerTurn = 1000;

    @Option(
            names = {"-B", "--protocol"},
            paramLabel = "NAME",
            description = "ascii, binary or auto (auto).")
    Protocol protocol = Protocol.AUTO;

    @Option(
            names = {"-C", "--disable-cas"},
            description = "Report every CAS as 0, and let no CAS write succeed.")
    boolean casDisabled;

    @Option(
            names = {"-F", "--disable-flush-all"},
            description = "Refuse flush_all.")
    boolean flushDisabled;

    @Option(
            names = {"-X", "--disable-dumping"},
            description = "Refuse to list keys.")
    boolean dumpsDisabled;

    @Option(
            names = {"-A", "--enable-shutdown"},
            description = "Let clients stop the server with shutdown.")
    boolean shutdownEnabled;

    @Option(
            names = {"-P", "--pidfile"},
            paramLabel = "FILE",
            description = "Keep the process id in this file.")
    @Nullable
    Path pidFile;

    @Option(
            names = {"-e", "--memory-file"},
            paramLabel = "FILE",
            description = "Save the items here at a clean stop, and load them at the next start.")
    @Nullable
    Path restartFile;

    @Option(
            names = "--metrics-port",
            paramLabel = "PORT",
            description = "Serve Prometheus' /metrics, and /health, over HTTP; 0 takes any free port (none).")
    @Nullable
    Integer metricsPort;

    @Option(
            names = "--metrics-listen",
            paramLabel = "HOST",
            description = "The address of that port, which has no TLS and no login (127.0.0.1).")
    @Nullable
    String metricsHost;

    @Option(
            names = {"-o", "--extended"},
            paramLabel = "NAME[=VALUE]",
            split = ",",
            hideParamSyntax = true,
            description = {
                "Further options, with commas between them:",
                "idle_timeout=SECONDS: close idle connections (0, never)",
                "eviction=lru|adaptive: adaptive also weighs frequency (lru)",
                "tracking_memory=SIZE: for who has which key in a near cache (an eighth of the heap)",
                "transport=io_uring|epoll|nio: (the first that loads)"
            })
    List<String> extended = new ArrayList<>();

    @Mixin
    SecurityOptions security = new SecurityOptions();

    @Option(
            names = {"-v", "--verbose"},
            description = "Log connections that fail; with -vv, all connections.")
    boolean[] verbose = {};

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Print the version.")
    boolean version;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Print this help.")
    boolean help;

    @Mixin
    ForeignOptions foreign = new ForeignOptions();

    // From -o.
    int idleTimeout;
    long trackingBytes = Runtime.getRuntime().maxMemory() / 8;

    @Nullable
    Transport transport;

    private Eviction eviction = Eviction.LRU;

    private final List<String> ignored = new ArrayList<>();

    /** Lines that tell of options that do not have the effect that was asked for. */
    final List<String> notices = new ArrayList<>();

    /** Reads and checks a command line, or throws an {@link IllegalArgumentException} that says what is wrong. */
    static Options parse(String... arguments) {
        Options options = new Options();
        try {
            options.commandLine().parseArgs(arguments);
        } catch (ParameterException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        if (!options.help && !options.version) {
            options.foreign.check(options.ignored);
            options.extended.forEach(options::readExtended);
            options.check();
            options.security.load(options);
            options.noteIgnored();
            options.fitConnections();
        }
        return options;
    }

    CommandLine commandLine() {
        return new CommandLine(this)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setUsageHelpLongOptionsMaxWidth(28);
    }

    List<String> hosts() {
        return listen.isEmpty() ? List.of("127.0.0.1") : listen;
    }

    long memoryBytes() {
        return megabytes << 20;
    }

    Eviction eviction() {
        return evictionsDisabled ? Eviction.NONE : eviction;
    }

    private void readExtended(String option) {
        String[] parts = option.split("=", 2);
        String value = parts.length == 2 ? parts[1] : "";
        switch (parts[0]) {
            case "idle_timeout" -> {
                require(value.matches("[0-9]{1,9}"), "-o idle_timeout takes seconds, not '" + value + "'");
                idleTimeout = Integer.parseInt(value);
            }
            case "eviction" -> {
                require(value.matches("lru|adaptive"), "-o eviction takes lru or adaptive, not '" + value + "'");
                eviction = Eviction.valueOf(value.toUpperCase(Locale.ROOT));
            }
            case "tracking_memory" -> {
                try {
                    trackingBytes = new Size().convert(value);
                } catch (TypeConversionException e) {
                    throw new IllegalArgumentException("-o tracking_memory: " + e.getMessage(), e);
                }
                require(
                        trackingBytes <= Runtime.getRuntime().maxMemory() / 4,
                        "-o tracking_memory cannot be more than a quarter of the heap: raise -Xmx");
            }
            case "transport" -> {
                require(
                        value.matches("io_uring|epoll|nio"),
                        "-o transport takes io_uring, epoll or nio, not '" + value + "'");
                transport = Transport.valueOf(value.toUpperCase(Locale.ROOT));
            }
            default -> {
                if (parts[0].startsWith("ssl_")) {
                    security.readExtended(parts[0], value, ignored);
                } else {
                    ForeignOptions.checkExtended(parts[0], ignored);
                }
            }
        }
    }

    private void check() {
        requireRange("-p", port, 0, 65535);
        requireRange("-m", megabytes, 1, SlabMemory.MAX_BYTES >> 20);
        requireRange("--metrics-port", metricsPort == null ? 0 : metricsPort, 0, 65535);
        require(metricsHost == null || metricsPort != null, "--metrics-listen needs --metrics-port");
        requireRange("-t", threads, 1, 1024);
        requireRange("-c", maxConnections, 1, Integer.MAX_VALUE);
        requireRange("-b", backlog, 1, Integer.MAX_VALUE);
        requireRange("-R", requestsPerTurn, 1, Integer.MAX_VALUE);
        require(growthFactor == null || growthFactor > 1, "-f must be more than 1, not " + growthFactor);
        require(smallestItem == null || smallestItem > 0, "-n must be more than 0, not " + smallestItem);
        require(unixMask.matches("0?[0-7]{3}"), "-a takes permissions such as 770, not '" + unixMask + "'");
        require(
                maxItemSize <= memoryBytes() / 2,
                "-I (" + maxItemSize + " bytes) cannot be more than half of -m (" + megabytes + " MiB)");
        Headroom.checkMemory(this, memoryBytes());
    }

    private void noteIgnored() {
        if (!ignored.isEmpty()) {
            notices.add("Ignoring options with no meaning here: " + String.join(", ", ignored));
        }
    }

    private void fitConnections() {
        long allowed = Headroom.connections(threads);
        if (allowed < maxConnections) {
            notices.add("Lowering -c from " + maxConnections + " to " + allowed
                    + ", since no more files may be open: raise ulimit -n");
            maxConnections = (int) allowed;
        }
    }

    private static void requireRange(String option, long value, long least, long most) {
        require(value >= least && value <= most, option + " must be from " + least + " to " + most + ", not " + value);
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    static final class Size implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
            if (size.matches()) {
                int power = size.group(2).isEmpty() ? 0 : "kmg".indexOf(size.group(2)) + 1;
                double bytes = Long.parseLong(size.group(1)) * Math.pow(1024, power);
                if (bytes >= 1 << 10 && bytes <= 1 << 30) {
                    return (int) bytes;
                }
            }
            throw new TypeConversionException("'" + text + "' is not a size from 1k to 1024m");
        }
    }
}
