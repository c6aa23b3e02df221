package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.security.TlsContexts;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Takes each socket of a fleet through TLS and the login, where it has those. Thread-safe. */
final class Dialer {
    private final @Nullable Renewed<SSLContext> context;
    private final @Nullable Renewed<String> password;
    private final String user;

    /** Reads the files, or throws an {@link IllegalArgumentException} that says what is wrong with one. */
    Dialer(@Nullable Tls tls, @Nullable Login login) {
        context = tls == null
                ? null
                : new Renewed<>(
                        () -> TlsContexts.of(tls.certificateFile(), tls.keyFile(), tls.caFile()),
                        tls.certificateFile(),
                        tls.keyFile(),
                        tls.caFile());
        password = login == null ? null : new Renewed<>(login::readPassword, login.file);
        user = login == null ? "" : login.user;
    }

    void connect(Wire wire, Server server, long deadline) throws IOException {
        wire.connect(server, deadline);
        enter(wire, server, deadline);
    }

    /** Takes over from {@link Wire#connect}. */
    void enter(Wire wire, Server server, long deadline) throws IOException {
        if (context != null) {
            wire.secure(engine(context.get(), server), deadline);
        }
        if (password != null) {
            logIn(wire, password.get(), deadline);
        }
    }

    private static SSLEngine engine(SSLContext context, Server server) {
        // Without a port no session is resumed. That would skip the verification, and memcached fails it if it checks
        // client certificates.
        SSLEngine engine = context.createSSLEngine(server.host(), -1);
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** A login looks like a {@code set}, so a server that wants none would store the password for all to read. */
    private void logIn(Wire wire, String secret, long deadline) throws IOException {
        wire.out.put("version\r\n");
        String answer = wire.readLine(deadline);
        if (answer.startsWith("VERSION ")) {
            return;
        }
        if (!answer.equals(Refusals.UNAUTHENTICATED)) {
            Refusals.check(answer);
            throw Wire.unexpected(answer);
        }
        byte[] token = (user + " " + secret).getBytes(UTF_8);
        wire.out.put("set auth 0 0 ").decimal(token.length).put("\r\n");
        wire.out.put(token).put("\r\n");
        if (!wire.readLine(deadline).equals("STORED")) {
            throw new ProtocolException("It refused the login of " + user + ": wrong user or password");
        }
    }

    /** What was read from files, and is read again when one has changed. Certificates are renewed under a running JVM. */
    private static final class Renewed<T> {
        private final Supplier<T> reader;
        private final List<Path> files;
        private List<FileTime> times;
        private T value;

        Renewed(Supplier<T> reader, @Nullable Path... files) {
            this.reader = reader;
            this.files = Arrays.stream(files).filter(Objects::nonNull).toList();
            this.times = times();
            this.value = reader.get();
        }

        /** While the files will not do, as in the middle of their replacement, what they held before still serves. */
        synchronized T get() {
            List<FileTime> now = times();
            if (!now.equals(times)) {
                times = now;
                try {
                    value = reader.get();
                } catch (IllegalArgumentException e) {
                    Node.LOG.log(System.Logger.Level.WARNING, "{0}. What was read before stays in use", e.getMessage());
                }
            }
            return value;
        }

        private List<FileTime> times() {
            return files.stream().map(Renewed::timeOf).toList();
        }

        private static FileTime timeOf(Path file) {
            try {
                return Files.getLastModifiedTime(file);
            } catch (IOException gone) {
                return FileTime.fromMillis(-1);
            }
        }
    }
}
