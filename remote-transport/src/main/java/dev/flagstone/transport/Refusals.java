package dev.flagstone.transport;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;

/** Names the cause when a server and this JVM disagree on TLS or the login. Servers themselves say little of it. */
final class Refusals {
    static final String UNAUTHENTICATED = "CLIENT_ERROR unauthenticated";

    private static final String TLS_ONLY = "CLIENT_ERROR this port speaks only TLS";
    private static final String ALERT = "Received fatal alert: ";

    private Refusals() {}

    /** Throws if the line turns this JVM away. */
    static void check(String line) throws ProtocolException {
        if (line.equals(UNAUTHENTICATED)) {
            throw new ProtocolException("It requires a login. Set user, and password-file or password-env");
        }
        if (line.equals(TLS_ONLY)) {
            throw new ProtocolException("It speaks only TLS, and this JVM spoke plain text. Set tls = true");
        }
    }

    /** For an answer to the start of TLS that is no TLS. */
    static ProtocolException plainText(String answer) {
        return answer.startsWith("ERROR Too many")
                ? Wire.unexpected(answer)
                : new ProtocolException("It speaks plain text, and this JVM spoke TLS. Start it with -Z, or unset tls");
    }

    /** Explains a failure that came before the first answer, on a plain connection. */
    static IOException inPlainText(IOException failure) {
        return isHangUp(failure)
                ? instead(failure, "It closed the connection unanswered, as memcached does if it wants TLS or a login")
                : failure;
    }

    /** Likewise over TLS, where a server may reject this JVM's certificate after the handshake seems done. */
    static IOException inTls(IOException failure, boolean greeted, boolean showedCertificate) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return instead(failure, String.valueOf(cause.getMessage()));
            }
        }
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof SSLException && message.contains(ALERT)) {
            String alert = message.substring(message.indexOf(ALERT) + ALERT.length());
            String cause = !greeted || !alert.matches(".*certificate.*|unknown_ca|handshake_failure")
                    ? "It refused the TLS handshake"
                    : showedCertificate
                            ? "It refused this JVM's client certificate as untrusted or expired"
                            : "It requires a client certificate. Set tls-certificate-file";
            return instead(failure, cause + " (" + alert + ")");
        }
        if (isHangUp(failure)) {
            return instead(
                    failure,
                    greeted
                            ? "It closed the connection unanswered. It may want a login, or another client certificate"
                            : "It closed the connection at the start of TLS, which it may not speak");
        }
        return failure instanceof SSLException ? instead(failure, "TLS failed: " + message) : failure;
    }

    /** A broken pipe has no class of its own. */
    private static boolean isHangUp(IOException failure) {
        return failure instanceof EOFException
                || failure instanceof SocketException
                || failure.getClass() == IOException.class;
    }

    /** Reports quote the innermost cause, so the original is not made one. */
    private static IOException instead(IOException original, String explanation) {
        IOException explained = new ProtocolException(explanation);
        explained.addSuppressed(original);
        return explained;
    }
}
