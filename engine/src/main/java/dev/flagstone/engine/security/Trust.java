package dev.flagstone.engine.security;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertPathValidatorException.BasicReason;
import java.security.cert.CertificateException;
import java.security.cert.PKIXReason;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's judgement of a peer's certificates, with refusals that an operator can act on. It adds one check: the JDK
 * overlooks the dates of a certificate that is itself listed as trusted.
 */
final class Trust extends X509ExtendedTrustManager {
    private interface Check {
        void run() throws CertificateException;
    }

    private final X509ExtendedTrustManager jdk;
    private final String source;

    /** Trusts the file's certificates alone, or without one, the JVM's. */
    Trust(@Nullable Path file) throws GeneralSecurityException, IOException {
        KeyStore anchors = null;
        if (file != null) {
            anchors = KeyStore.getInstance("PKCS12");
            anchors.load(null, null);
            for (X509Certificate certificate : new Pem(file).certificates()) {
                anchors.setCertificateEntry("ca" + anchors.size(), certificate);
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(anchors);
        jdk = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        source = file == null ? "the JVM's trust store" : file.toString();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        // Without the engine the JDK knows no host, so what fails only with it has not failed for its chain.
        checkServerTrusted(chain, authType);
        try {
            jdk.checkServerTrusted(chain, authType, engine);
        } catch (CertificateException e) {
            String problem = String.valueOf(e.getMessage()).matches("No (name|subject alternative) .*")
                    ? "is for " + names(chain[0]) + ", not for " + engine.getPeerHost()
                    : "is not accepted by this JVM: " + e.getMessage();
            throw refusal(chain[0], problem, e);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        check(chain, () -> jdk.checkServerTrusted(chain, authType, socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        check(chain, () -> jdk.checkServerTrusted(chain, authType));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        check(chain, () -> jdk.checkClientTrusted(chain, authType, engine));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        check(chain, () -> jdk.checkClientTrusted(chain, authType, socket));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        check(chain, () -> jdk.checkClientTrusted(chain, authType));
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return jdk.getAcceptedIssuers();
    }

    private void check(X509Certificate[] chain, Check judgement) throws CertificateException {
        checkDates(chain[0]);
        try {
            judgement.run();
        } catch (CertificateException e) {
            Throwable cause = e.getCause();
            if (cause instanceof CertPathValidatorException path && path.getReason() == BasicReason.EXPIRED) {
                throw refusal(chain[0], "has an issuer whose certificate has expired", e);
            }
            boolean unknown = cause instanceof CertPathBuilderException
                    || (cause instanceof CertPathValidatorException path
                            && path.getReason() == PKIXReason.NO_TRUST_ANCHOR);
            String why = unknown
                    ? "no valid chain leads from its issuer, " + chain[0].getIssuerX500Principal() + ", to " + source
                    : e.getMessage();
            throw refusal(chain[0], "is not trusted: " + why, e);
        }
    }

    private static void checkDates(X509Certificate certificate) throws CertificateException {
        Instant now = Instant.now();
        Instant from = certificate.getNotBefore().toInstant();
        Instant until = certificate.getNotAfter().toInstant();
        if (now.isAfter(until)) {
            throw refusal(certificate, "expired at " + until, null);
        }
        if (now.isBefore(from)) {
            throw refusal(certificate, "is not valid before " + from, null);
        }
    }

    private static String names(X509Certificate certificate) throws CertificateException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return names == null
                ? "its common name alone, since it has no subjectAltName"
                : String.join(
                        ", ",
                        names.stream().limit(8).map(name -> "" + name.get(1)).toList());
    }

    /** The refusal is the innermost cause, which is the one that gets reported. Its names are the peer's text. */
    private static CertificateException refusal(X509Certificate certificate, String problem, @Nullable Exception jdks) {
        String message = "The certificate " + certificate.getSubjectX500Principal() + " " + problem;
        CertificateException refusal = new CertificateException(message.replaceAll("[\\p{Cc}\\v]", "?"));
        if (jdks != null) {
            refusal.addSuppressed(jdks);
        }
        return refusal;
    }
}
