package dev.flagstone.server;

import static dev.flagstone.server.Options.require;

import dev.flagstone.engine.security.TlsContexts;
import io.netty.handler.ssl.CipherSuiteConverter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The server's side of TLS. Thread-safe. */
final class Tls {
    /** Any stranger can make a session, and the JDK would keep 20,000 of them. */
    private static final int KEPT_SESSIONS = 256;

    private final Path chain;
    private final @Nullable Path key;
    private final @Nullable Path trusted;
    private final int verifyMode;
    private final SSLParameters parameters;
    private volatile SSLContext context;

    Tls(
            Path chain,
            @Nullable Path key,
            @Nullable Path trusted,
            int verifyMode,
            boolean only13,
            @Nullable String ciphers) {
        this.chain = chain;
        this.key = key;
        this.trusted = trusted;
        this.verifyMode = verifyMode;
        this.context = read();
        this.parameters = serverEngine().getSSLParameters();
        parameters.setProtocols(only13 ? new String[] {"TLSv1.3"} : new String[] {"TLSv1.3", "TLSv1.2"});
        if (requiresCertificates()) {
            parameters.setNeedClientAuth(true);
        } else {
            parameters.setWantClientAuth(verifyMode == 1);
        }
        if (ciphers != null) {
            parameters.setCipherSuites(choose(List.of(parameters.getCipherSuites()), ciphers));
        }
    }

    boolean requiresCertificates() {
        return verifyMode >= 2;
    }

    SSLEngine newEngine() {
        SSLEngine engine = serverEngine();
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** Reads the files again, for the connections to come. If that throws, nothing has changed. */
    void refresh() {
        context = read();
    }

    void report(Map<String, Object> figures) {
        figures.put("ssl_verify_mode", verifyMode);
        figures.put("ssl_min_version", parameters.getProtocols().length == 1 ? "tlsv1.3" : "tlsv1.2");
    }

    private SSLContext read() {
        SSLContext fresh = TlsContexts.of(chain, key, trusted);
        fresh.getServerSessionContext().setSessionCacheSize(KEPT_SESSIONS);
        return fresh;
    }

    private SSLEngine serverEngine() {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        return engine;
    }

    /** As in OpenSSL, the list leaves the suites of TLS 1.3 alone. Those name no key exchange, and so have no WITH. */
    private static String[] choose(List<String> enabled, String names) {
        List<String> chosen = new ArrayList<>(enabled);
        chosen.removeIf(suite -> suite.contains("_WITH_"));
        for (String name : names.split(":", -1)) {
            List<String> named = enabled.stream()
                    .filter(suite -> Arrays.asList(suite, CipherSuiteConverter.toOpenSsl(suite, false))
                            .contains(name))
                    .toList();
            require(
                    !named.isEmpty(),
                    "-o ssl_ciphers takes whole names of suites that this JDK enables, such as "
                            + "ECDHE-RSA-AES128-GCM-SHA256, not '" + name + "'");
            chosen.addAll(named);
        }
        return chosen.stream().distinct().toArray(String[]::new);
    }
}
