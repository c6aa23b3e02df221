package dev.flagstone.server;

import static dev.flagstone.server.Options.require;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say who may connect, and what was read from the files that they name. */
final class SecurityOptions {
    @Option(
            names = {"-Y", "--auth-file"},
            paramLabel = "FILE",
            description = "Serve only clients that log in. Each line is USER:PASSWORD.")
    @Nullable
    Path authFile;

    /** Holds as it is: {@code -Y} brings SASL with it. */
    @Option(
            names = {"-S", "--enable-sasl"},
            hidden = true)
    boolean sasl;

    @Option(
            names = {"-Z", "--enable-ssl"},
            description = {
                "Speak only TLS. It takes these after -o, with files in PEM:",
                "ssl_chain_cert=FILE: the certificate, and then its issuers",
                "ssl_key=FILE: its key (in the same file)",
                "ssl_verify_mode=0|1|2: ignore, check or require client certificates (0)",
                "ssl_ca_cert=FILE: who may issue those",
                "ssl_min_version=2|3: TLS 1.2 or 1.3 (2)",
                "ssl_ciphers=NAME:NAME: for TLS 1.2 (the JDK's)"
            })
    boolean tlsEnabled;

    @Nullable
    Users users;

    @Nullable
    Tls tls;

    private final Map<String, String> extended = new HashMap<>();

    /** Takes an {@code -o ssl_...}. */
    void readExtended(String name, String value, List<String> ignored) {
        require(tlsEnabled, "-o " + name + " needs -Z, without which the server speaks plain text");
        switch (name) {
            case "ssl_chain_cert", "ssl_key", "ssl_ca_cert" ->
                require(!value.isEmpty(), "-o " + name + " takes a file");
            case "ssl_ciphers" -> require(!value.isEmpty(), "-o ssl_ciphers takes names with colons between them");
            case "ssl_verify_mode", "ssl_min_version" ->
                require(value.matches("[0-3]"), "-o " + name + " takes 0, 1, 2 or 3, not '" + value + "'");
            case "ssl_keyformat" -> require(value.matches("1|PEM"), "-o ssl_keyformat can only be 1, for PEM");
            case "ssl_session_cache", "ssl_wbuf_size", "ssl_kernel_tls" -> ignored.add("-o " + name);
            default -> throw new IllegalArgumentException("Unknown option: '-o " + name + "'");
        }
        extended.put(name, value);
    }

    /** Checks the options together, and reads their files. */
    void load(Options options) {
        require(!sasl || authFile != null, "-S needs -Y FILE: the server reads no SASL database");
        for (String host : options.listen) {
            require(
                    !host.strip().matches("(no|b|m)tls:.*"),
                    "-l " + host + " is not supported: -Z and its options hold for every address");
        }
        users = authFile == null ? null : new Users(authFile);
        if (tlsEnabled) {
            require(options.unixSocket == null, "-Z needs TCP, and -s turns that off");
            Path chain = file("ssl_chain_cert");
            require(chain != null, "-Z needs -o ssl_chain_cert=FILE");
            int verifyMode = Integer.parseInt(extended.getOrDefault("ssl_verify_mode", "0"));
            Path trusted = file("ssl_ca_cert");
            require(verifyMode == 0 || trusted != null, "-o ssl_verify_mode needs -o ssl_ca_cert=FILE");
            if (verifyMode == 0 && trusted != null) {
                options.notices.add("No client is asked for a certificate: -o ssl_ca_cert needs -o ssl_verify_mode=2");
            }
            int minVersion = Integer.parseInt(extended.getOrDefault("ssl_min_version", "2"));
            if (minVersion < 2) {
                options.notices.add("Raising -o ssl_min_version to 2: the server speaks no TLS before 1.2");
            }
            tls = new Tls(
                    Objects.requireNonNull(chain),
                    file("ssl_key"),
                    trusted,
                    verifyMode,
                    minVersion == 3,
                    extended.get("ssl_ciphers"));
        }
    }

    private @Nullable Path file(String option) {
        String name = extended.get(option);
        return name == null ? null : Path.of(name);
    }

    /** Says who can use a server on these addresses. Only {@code -l} takes it beyond loopback. */
    String describe(List<? extends SocketAddress> addresses) {
        List<String> terms = new ArrayList<>();
        if (tls != null && tls.requiresCertificates()) {
            terms.add("client certificate required");
        }
        if (users != null) {
            terms.add("login required");
        }
        if (terms.isEmpty()) {
            boolean exposed = addresses.stream()
                    .anyMatch(address -> address instanceof InetSocketAddress inet
                            && !inet.getAddress().isLoopbackAddress());
            terms.add(exposed ? "open to the network by -l" : "open to this machine only");
        }
        return (tls != null ? "TLS, " : "no TLS, ") + String.join(", ", terms);
    }

    /** Adds to {@code stats settings}, which tells neither secrets nor where they lie. */
    void report(Map<String, Object> figures) {
        figures.put("auth_enabled_sasl", users != null ? "yes" : "no");
        figures.put("auth_enabled_ascii", users != null ? "yes" : "no");
        figures.put("ssl_enabled", tls != null ? "yes" : "no");
        if (tls != null) {
            tls.report(figures);
        }
    }
}
