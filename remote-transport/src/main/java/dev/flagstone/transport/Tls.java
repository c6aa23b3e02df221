package dev.flagstone.transport;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * TLS to the servers, from PEM files. A server's certificate is always verified, and must name the host as it stands in
 * the server list.
 *
 * @param caFile the authorities to trust; null for the JVM's
 * @param certificateFile this client's certificate, and then those of its issuers; null for none
 * @param keyFile its private key; null if that is in the certificate's file
 */
public record Tls(
        @Nullable Path caFile,
        @Nullable Path certificateFile,
        @Nullable Path keyFile) {
    public Tls {
        if (keyFile != null && certificateFile == null) {
            throw new IllegalArgumentException("A key needs its certificate");
        }
    }
}
