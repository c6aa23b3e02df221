package dev.flagstone.server;

import dev.flagstone.server.Codec.Step;
import dev.flagstone.server.Dump.Format;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One text command that is about the server rather than a key. These are rare, and free to make garbage. */
final class Admin {
    private static final int MIN_MEGABYTES = 8;
    private static final int MAX_MEGABYTES = 1_000_000_000;

    private final Worker worker;
    private final Connection connection;
    private final Node node;
    private final Line line;
    private boolean noreply;
    private @Nullable Dump dump;

    Admin(Worker worker, Connection connection) {
        this.connection = connection;
        this.worker = worker;
        this.node = worker.node;
        this.line = worker.line;
    }

    /** Returns the dump that the command has begun, if any. */
    @Nullable
    Dump dump() {
        return dump;
    }

    Step serve() {
        switch (line.string(0)) {
            case "" -> reply(Replies.BAD_FORMAT);
            case "version" -> reply("VERSION " + Node.PROTOCOL_VERSION);
            case "flagstone" -> greet();
            case "stats" -> stats();
            case "flush_all" -> flush();
            case "verbosity" -> verbosity();
            case "cache_memlimit" -> resize();
            case "lru_crawler" -> crawl();
            case "refresh_certs" -> refreshCertificates();
            case "shutdown" -> {
                return shutdown();
            }
            case "quit" -> {
                return Step.QUIT;
            }
            default -> {
                // A web page can make a browser post commands to this port. Its first line gives it away.
                if (line.count > 1 && line.string(line.count - 1).startsWith("HTTP/")) {
                    return Step.BROKEN;
                }
                noreply = line.noreply(1);
                reply(Replies.ERROR);
            }
        }
        return Step.SERVED;
    }

    /** Returns how many arguments a command has that may end with {@code noreply}. */
    private int arguments() {
        noreply = line.noreply(1);
        return line.count - (noreply ? 2 : 1);
    }

    /** {@code flagstone [watch=1 | session | bypass =prefix]} */
    private void greet() {
        switch (line.string(1)) {
            case "watch=1" -> {
                connection.greet();
                reply(Millis.welcome(node.cache.clock) + " watch=1");
            }
            case "bypass" -> {
                if (line.count == 3 && line.string(2).startsWith("=")) {
                    node.bypassed.add(line.string(2).substring(1));
                    reply(Millis.welcome(node.cache.clock));
                } else {
                    reply(Replies.BAD_FORMAT);
                }
            }
            case "session" -> connection.beginSession();
            default -> reply(Millis.welcome(node.cache.clock));
        }
    }

    private void refreshCertificates() {
        Tls tls = node.options.security.tls;
        noreply = line.noreply(1);
        if (tls == null) {
            reply(Replies.ERROR);
            return;
        }
        try {
            tls.refresh();
            reply("OK");
        } catch (IllegalArgumentException e) {
            reply("SERVER_ERROR " + String.valueOf(e.getMessage()).replaceAll("\\p{Cc}", " "));
        }
    }

    private void stats() {
        String group = line.string(1);
        if (group.equals("cachedump")) {
            listClass();
            return;
        }
        Map<String, Object> figures = node.stats.report(group);
        if (figures == null) {
            reply(Replies.ERROR);
            return;
        }
        figures.forEach((name, value) -> reply("STAT " + name + " " + value));
        reply(group.equals("reset") ? "RESET" : "END");
    }

    /** {@code stats cachedump class limit} */
    private void listClass() {
        long id = line.unsignedInt(2, 0);
        long limit = line.unsignedInt(3, 0);
        if (node.options.dumpsDisabled) {
            reply("CLIENT_ERROR stats cachedump not allowed");
        } else if (id == Line.INVALID || limit == Line.INVALID) {
            reply(Replies.BAD_FORMAT);
        } else {
            dump = Dump.ofClass(worker, id, limit);
        }
    }

    private void flush() {
        long exptime = arguments() == 0 ? 0 : line.exptime(1, 0);
        if (exptime == Line.INVALID) {
            reply(Replies.BAD_EXPTIME);
        } else {
            reply(worker.flush(exptime) ? "OK" : "CLIENT_ERROR flush_all not allowed");
        }
    }

    private void verbosity() {
        long level = arguments() == 1 ? line.unsignedInt(1, 0) : Line.INVALID;
        if (level == Line.INVALID) {
            reply(Replies.BAD_FORMAT);
        } else {
            node.verbosity = (int) Math.min(level, 2);
            reply(Replies.OK);
        }
    }

    private void resize() {
        long megabytes = arguments() == 1 ? line.unsignedInt(1, 0) : Line.INVALID;
        if (megabytes == Line.INVALID) {
            reply(Replies.ERROR);
        } else if (megabytes < MIN_MEGABYTES) {
            reply("MEMLIMIT_TOO_SMALL cannot set maxbytes to less than 8m");
        } else if (megabytes > MAX_MEGABYTES) {
            reply("MEMLIMIT_ADJUST_FAILED input value is megabytes not bytes");
        } else if (megabytes << 20 < 2L * node.options.maxItemSize) {
            reply("MEMLIMIT_TOO_SMALL cannot set maxbytes to less than twice item_size_max");
        } else {
            try {
                Headroom.checkMemory(node.options, megabytes << 20);
                node.cache.memory.resize(megabytes << 20);
                reply(Replies.OK);
            } catch (IllegalArgumentException e) {
                reply("MEMLIMIT_ADJUST_FAILED " + e.getMessage());
            }
        }
    }

    private void crawl() {
        String format = line.string(1);
        if (line.count != 3 || !(format.equals("metadump") || format.equals("mgdump"))) {
            reply(Replies.ERROR);
        } else if (node.options.dumpsDisabled) {
            reply(format.equals("metadump") ? "ERROR metadump not allowed" : "ERROR key dump not allowed");
        } else {
            dump = Dump.of(worker, format.equals("metadump") ? Format.METADUMP : Format.MGDUMP, line.string(2));
            reply(dump == null ? "BADCLASS invalid class id" : "OK");
        }
    }

    private Step shutdown() {
        if (!node.options.shutdownEnabled) {
            reply("SERVER_ERROR: shutdown not enabled");
        } else if (line.count == 1 || (line.count == 2 && line.string(1).equals("graceful"))) {
            node.shutdown.run();
            return Step.QUIT;
        } else {
            reply("CLIENT_ERROR invalid shutdown mode");
        }
        return Step.SERVED;
    }

    private void reply(String reply) {
        reply(Replies.line(reply));
    }

    private void reply(byte[] reply) {
        if (!noreply) {
            worker.out.put(reply);
        }
    }
}
