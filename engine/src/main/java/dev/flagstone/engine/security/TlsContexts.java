package dev.flagstone.engine.security;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The JDK's TLS, set up from PEM files. */
public final class TlsContexts {
    private TlsContexts() {}

    /**
     * Reads and checks the files.
     *
     * @param chain the own certificate, and then those of its issuers; null for none
     * @param key its private key; null if that is in {@code chain}
     * @param trusted the authorities that vouch for peers; null for the JVM's
     */
    public static SSLContext of(@Nullable Path chain, @Nullable Path key, @Nullable Path trusted) {
        try {
            KeyManager[] own = chain == null ? new KeyManager[0] : new KeyManager[] {new Identity(chain, key)};
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(own, new TrustManager[] {new Trust(trusted)}, null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalArgumentException("This JVM cannot set up TLS: " + e.getMessage(), e);
        }
    }
}
