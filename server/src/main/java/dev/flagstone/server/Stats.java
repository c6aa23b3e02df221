package dev.flagstone.server;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Usage;
import dev.flagstone.engine.slab.SlabMemory.ClassUsage;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The reports of {@code stats}, under memcached's names. A figure that the server does not have is left out. */
final class Stats {
    private final Node node;
    private final Cache cache;
    private final Options options;

    // The figures at the last reset. The counters themselves only rise, since each belongs to another thread.
    private final Map<Counter, Long> countsAtReset = new EnumMap<>(Counter.class);
    private Usage usageAtReset = new Usage(0, 0, 0, 0);

    Stats(Node node) {
        this.node = node;
        this.cache = node.cache;
        this.options = node.options;
    }

    /** Returns the figures of a group, or null if there is no such group. The group {@code reset} acts and is empty. */
    synchronized @Nullable Map<String, Object> report(String group) {
        Map<String, Object> figures = new LinkedHashMap<>();
        switch (group) {
            case "" -> general(figures);
            case "settings" -> settings(figures);
            case "items" -> items(figures);
            case "slabs" -> slabs(figures);
            case "conns" -> connections(figures);
            case "sizes" -> figures.put("sizes_status", "disabled");
            case "reset" -> reset();
            default -> {
                return null;
            }
        }
        return figures;
    }

    private void general(Map<String, Object> figures) {
        figures.put("pid", ProcessHandle.current().pid());
        figures.put("uptime", cache.uptimeSeconds());
        figures.put("time", cache.clock.unixMillis() / 1000);
        figures.put("version", Node.PROTOCOL_VERSION);
        figures.put("pointer_size", Integer.getInteger("sun.arch.data.model", Long.SIZE));
        CpuTime.report(figures);
        figures.put("max_connections", options.maxConnections);
        figures.put("curr_connections", node.connections.size());
        figures.put("cmd_get", count(Counter.GET_HITS) + count(Counter.GET_MISSES));
        figures.put("cmd_touch", count(Counter.TOUCH_HITS) + count(Counter.TOUCH_MISSES));
        for (Counter counter : Counter.values()) {
            figures.put(counter.name().toLowerCase(Locale.ROOT), count(counter));
        }
        Usage usage = cache.store.usage();
        figures.put("limit_maxbytes", cache.memory.limit());
        // A connection too many is turned away, so the server never stops accepting.
        figures.put("accepting_conns", 1);
        figures.put("listen_disabled_num", 0);
        figures.put("time_in_listen_disabled_us", 0);
        figures.put("threads", options.threads);
        figures.put("bytes", usage.bytes());
        figures.put("curr_items", usage.entries());
        figures.put("evictions", usage.evictions() - usageAtReset.evictions());
        figures.put("reclaimed", usage.expirations() - usageAtReset.expirations());
    }

    private void settings(Map<String, Object> figures) {
        SocketAddress first = node.addresses.get(0);
        figures.put("maxbytes", cache.memory.limit());
        figures.put("maxconns", options.maxConnections);
        figures.put("tcpport", first instanceof InetSocketAddress inet ? inet.getPort() : 0);
        figures.put("udpport", 0);
        figures.put("inter", options.unixSocket != null ? "NULL" : String.join(",", options.hosts()));
        figures.put("verbosity", node.verbosity);
        figures.put("evictions", options.eviction() == Eviction.NONE ? "off" : "on");
        figures.put("eviction", options.eviction().name().toLowerCase(Locale.ROOT));
        figures.put("domain_socket", options.unixSocket != null ? options.unixSocket : "NULL");
        figures.put("umask", Integer.toOctalString(Integer.parseInt(options.unixMask, 8)));
        figures.put("shutdown_command", yesOrNo(options.shutdownEnabled));
        figures.put("growth_factor", String.format(Locale.ROOT, "%.2f", cache.memory.growthFactor()));
        figures.put("chunk_size", cache.memory.sizeClasses().get(0).chunkSize());
        figures.put("num_threads", options.threads);
        figures.put("reqs_per_event", options.requestsPerTurn);
        figures.put("cas_enabled", yesOrNo(!options.casDisabled));
        figures.put("tcp_backlog", options.backlog);
        String protocol = options.protocol.name().toLowerCase(Locale.ROOT);
        figures.put("binding_protocol", options.protocol == Protocol.AUTO ? "auto-negotiate" : protocol);
        figures.put("item_size_max", options.maxItemSize);
        figures.put("maxconns_fast", "yes");
        figures.put("flush_enabled", yesOrNo(!options.flushDisabled));
        figures.put("dump_enabled", yesOrNo(!options.dumpsDisabled));
        figures.put("idle_timeout", options.idleTimeout);
        options.security.report(figures);
        figures.put("client_flags_size", Integer.BYTES);
    }

    private void items(Map<String, Object> figures) {
        List<ClassUsage> classes = cache.memory.sizeClasses();
        for (int i = 0; i < classes.size(); i++) {
            if (classes.get(i).items() > 0) {
                figures.put("items:" + (i + 1) + ":number", classes.get(i).items());
            }
        }
    }

    private void slabs(Map<String, Object> figures) {
        List<ClassUsage> classes = cache.memory.sizeClasses();
        int active = 0;
        for (int i = 0; i < classes.size(); i++) {
            ClassUsage usage = classes.get(i);
            if (usage.pages() > 0) {
                active++;
                String prefix = (i + 1) + ":";
                long chunks = usage.pages() * usage.chunksPerPage();
                figures.put(prefix + "chunk_size", usage.chunkSize());
                figures.put(prefix + "chunks_per_page", usage.chunksPerPage());
                figures.put(prefix + "total_pages", usage.pages());
                figures.put(prefix + "total_chunks", chunks);
                figures.put(prefix + "used_chunks", usage.usedChunks());
                figures.put(prefix + "free_chunks", chunks - usage.usedChunks());
            }
        }
        figures.put("active_slabs", active);
        figures.put("total_malloced", cache.memory.used());
    }

    private void connections(Map<String, Object> figures) {
        for (int i = 0; i < node.addresses.size(); i++) {
            figures.put(i + ":addr", Addresses.describe(node.addresses.get(i)));
            figures.put(i + ":state", "conn_listening");
        }
        long now = cache.uptimeSeconds();
        for (Connection connection : node.connections) {
            SocketAddress local = connection.channel.localAddress();
            SocketAddress remote = connection.channel.remoteAddress();
            String prefix = connection.id + ":";
            if (local != null) {
                figures.put(prefix + "addr", Addresses.describe(remote instanceof InetSocketAddress ? remote : local));
                figures.put(prefix + "listen_addr", Addresses.describe(local));
                figures.put(prefix + "state", connection.state());
                figures.put(prefix + "secs_since_last_cmd", Math.max(0, now - connection.lastServed));
            }
        }
    }

    private void reset() {
        for (Counter counter : Counter.values()) {
            countsAtReset.put(counter, total(counter));
        }
        usageAtReset = cache.store.usage();
    }

    private long count(Counter counter) {
        return total(counter) - countsAtReset.getOrDefault(counter, 0L);
    }

    private long total(Counter counter) {
        return cache.tallies.stream().mapToLong(tally -> tally.get(counter)).sum();
    }

    private static String yesOrNo(boolean value) {
        return value ? "yes" : "no";
    }
}
