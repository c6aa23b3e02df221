package dev.flagstone.server;

import static dev.flagstone.server.Options.require;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options of memcached that this server does not act on. One that only tunes memcached is ignored, so that an
 * existing command line works. One that promises something is refused, since ignoring it would break the promise.
 */
final class ForeignOptions {
    private static final Set<String> TUNING = Set.of("""
            hash_algorithm hashpower hot_lru_pct hot_max_factor inline_ascii_resp lru_crawler lru_crawler_sleep
            lru_crawler_tocrawl lru_maintainer maxconns_fast modern no_chunked_items no_drop_privileges no_hashexpand
            no_inline_ascii_resp no_lru_crawler no_lru_maintainer no_maxconns_fast no_modern no_slab_automove
            no_slab_reassign read_buf_mem_limit relaxed_privileges resp_obj_mem_limit slab_automove
            slab_automove_freeratio slab_automove_ratio slab_automove_window slab_chunk_max slab_reassign slab_sizes
            tail_repair_time temporary_ttl track_sizes warm_lru_pct warm_max_factor watcher_logbuf_size
            worker_logbuf_size""".split("\\s"));

    @Option(
            names = {"-U", "--udp-port"},
            hidden = true)
    int udpPort;

    @Option(
            names = {"-u", "--user"},
            hidden = true)
    @Nullable
    String user;

    @Option(
            names = {"-d", "--daemon"},
            hidden = true)
    boolean daemon;

    @Option(
            names = {"-k", "--lock-memory"},
            hidden = true)
    boolean lockMemory;

    @Option(
            names = {"-L", "--enable-largepages"},
            hidden = true)
    boolean largePages;

    @Option(
            names = {"-r", "--enable-coredumps"},
            hidden = true)
    boolean coreDumps;

    @Option(
            names = {"-N", "--napi-ids"},
            hidden = true)
    @Nullable
    Integer napiIds;

    @Option(names = "-D", hidden = true)
    @Nullable
    String prefixDelimiter;

    /** Holds as it is: there is no watch command. */
    @Option(
            names = {"-W", "--disable-watch"},
            hidden = true)
    boolean watchDisabled;

    /** Throws for an option that is refused, and adds those that are ignored to the list. */
    void check(List<String> ignored) {
        require(udpPort == 0, "-U is supported only as -U 0: the server does not speak UDP");
        require(!daemon, "-d is not supported: run the server under a service manager, or in the shell's background");
        require(!lockMemory, "-k is not supported: the server cannot keep its memory from being swapped");
        // Like memcached, a server that is not root has nothing to drop.
        require(
                user == null || user.equals("root") || !isRoot(),
                "-u " + user + " is not supported: the server cannot drop root. Start it as that user");
        ignoreIf(user != null, "-u", ignored);
        ignoreIf(largePages, "-L", ignored);
        ignoreIf(coreDumps, "-r", ignored);
        ignoreIf(napiIds != null, "-N", ignored);
        ignoreIf(prefixDelimiter != null, "-D", ignored);
    }

    static void checkExtended(String name, List<String> ignored) {
        require(!name.matches("(ext|proxy)_.*|drop_privileges|sock_cookie_id"), "-o " + name + " is not supported");
        require(TUNING.contains(name), "Unknown option: '-o " + name + "'");
        ignored.add("-o " + name);
    }

    private static void ignoreIf(boolean given, String option, List<String> ignored) {
        if (given) {
            ignored.add(option);
        }
    }

    private static boolean isRoot() {
        return "root".equals(ProcessHandle.current().info().user().orElse(System.getProperty("user.name")));
    }
}
