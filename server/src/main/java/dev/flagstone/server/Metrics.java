package dev.flagstone.server;

import static java.util.Objects.requireNonNull;

import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The figures of {@code stats}, under memcached_exporter's names. They are read at a scrape, and cost nothing between. */
final class Metrics implements MultiCollector {
    /** A metric that is one figure of the report. The library adds {@code _total} to the name of a counter. */
    private record Figure(String stat, String name, String help) {}

    private static final List<Figure> GAUGES = List.of(
            new Figure("uptime", "uptime_seconds", "Seconds since the server started"),
            new Figure("time", "time_seconds", "The server's Unix time"),
            new Figure("curr_items", "current_items", "Items held"),
            new Figure("bytes", "current_bytes", "Memory that the items take"),
            new Figure("limit_maxbytes", "limit_bytes", "The limit on memory, -m"),
            new Figure("curr_connections", "current_connections", "Open connections"),
            new Figure("max_connections", "max_connections", "The limit on connections, -c"),
            new Figure("accepting_conns", "accepting_connections", "Always 1: a connection too many is turned away"));

    private static final List<Figure> COUNTERS = List.of(
            new Figure("total_items", "items", "Items stored"),
            new Figure("evictions", "items_evicted", "Live items given up for room"),
            new Figure("reclaimed", "items_reclaimed", "Expired items whose memory was freed"),
            new Figure("store_too_large", "item_too_large", "Writes refused for their size"),
            new Figure("store_no_memory", "item_no_memory", "Writes refused for want of memory"),
            new Figure("total_connections", "connections", "Connections accepted"),
            new Figure("rejected_connections", "connections_rejected", "Connections turned away at the limit"),
            new Figure("conn_yields", "connections_yielded", "Turns that a connection ended at -R requests"),
            new Figure("bytes_read", "read_bytes", "Bytes received"),
            new Figure("bytes_written", "written_bytes", "Bytes sent"),
            new Figure("rusage_user", "process_user_cpu_seconds", "Processor time in the process"),
            new Figure("rusage_system", "process_system_cpu_seconds", "Processor time in the kernel"));

    /** Those for which the exporter has no name. */
    private static final List<Figure> OWN_COUNTERS = List.of(
            new Figure("auth_errors", "login_errors", "Logins refused"),
            new Figure("ssl_handshake_errors", "tls_handshake_errors", "TLS handshakes that failed"));

    private final Node node;
    private final Health health;

    Metrics(Node node, Health health) {
        this.node = node;
        this.health = health;
    }

    @Override
    public MetricSnapshots collect() {
        Map<String, Object> stats = requireNonNull(node.stats.report(""));
        List<MetricSnapshot> all = new ArrayList<>();
        for (Figure figure : GAUGES) {
            all.add(gauge("memcached_" + figure.name, figure.help, number(stats, figure.stat), Labels.EMPTY));
        }
        addCounters("memcached_", COUNTERS, stats, all);
        addCounters("flagstone_", OWN_COUNTERS, stats, all);
        all.add(commands(stats));
        all.add(gauge("memcached_up", "1 if the health check passes", health.trouble() == null ? 1 : 0, Labels.EMPTY));
        all.add(gauge("memcached_version", "The protocol's version", 1, Labels.of("version", Node.PROTOCOL_VERSION)));
        all.add(gauge("memcached_malloced_bytes", "Memory taken of the limit", node.cache.memory.used(), Labels.EMPTY));
        Runtime jvm = Runtime.getRuntime();
        all.add(gauge("flagstone_heap_used_bytes", "Heap in use", jvm.totalMemory() - jvm.freeMemory(), Labels.EMPTY));
        all.add(gauge("flagstone_heap_limit_bytes", "The limit on the heap, -Xmx", jvm.maxMemory(), Labels.EMPTY));
        return new MetricSnapshots(all);
    }

    private static void addCounters(
            String prefix, List<Figure> figures, Map<String, Object> stats, List<MetricSnapshot> all) {
        for (Figure figure : figures) {
            if (stats.containsKey(figure.stat)) {
                all.add(counter(prefix + figure.name, figure.help)
                        .dataPoint(count(number(stats, figure.stat), Labels.EMPTY))
                        .build());
            }
        }
    }

    private static MetricSnapshot commands(Map<String, Object> stats) {
        CounterSnapshot.Builder commands = counter("memcached_commands", "Requests, by command and result");
        for (String command : List.of("get", "delete", "incr", "decr", "cas", "touch")) {
            commands.dataPoint(command(command, "hit", number(stats, command + "_hits")));
            commands.dataPoint(command(command, "miss", number(stats, command + "_misses")));
        }
        double swaps = number(stats, "cas_hits") + number(stats, "cas_misses") + number(stats, "cas_badval");
        return commands.dataPoint(command("cas", "badval", number(stats, "cas_badval")))
                .dataPoint(command("flush", "hit", number(stats, "cmd_flush")))
                .dataPoint(command("set", "hit", Math.max(0, number(stats, "cmd_set") - swaps)))
                .build();
    }

    private static CounterDataPointSnapshot command(String command, String status, double value) {
        return count(value, Labels.of("command", command, "status", status));
    }

    private static CounterSnapshot.Builder counter(String name, String help) {
        return CounterSnapshot.builder().name(name).help(help);
    }

    private static CounterDataPointSnapshot count(double value, Labels labels) {
        return CounterDataPointSnapshot.builder().value(value).labels(labels).build();
    }

    private static MetricSnapshot gauge(String name, String help, Number value, Labels labels) {
        return GaugeSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(GaugeDataPointSnapshot.builder()
                        .value(value.doubleValue())
                        .labels(labels)
                        .build())
                .build();
    }

    private static double number(Map<String, Object> stats, String name) {
        return Double.parseDouble(requireNonNull(stats.get(name), name).toString());
    }
}
