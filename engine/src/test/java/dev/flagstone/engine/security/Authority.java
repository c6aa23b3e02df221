package dev.flagstone.engine.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A certificate authority that openssl keeps in a folder. Without openssl the test is skipped, unless CI requires it. */
public final class Authority {
    public static final String LOOPBACK = "IP:127.0.0.1";

    private static final String NEW_KEY = "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256";
    private static final String VALID = "-days 2";

    public record Issued(Path certificate, Path key) {
        /** Returns what makes a server, ours or memcached, show this certificate. */
        public String serverOptions() {
            return "-Z -o ssl_chain_cert=" + certificate + ",ssl_key=" + key;
        }
    }

    public final Path certificate;

    private final Path folder;
    private int issued;

    public Authority(Path parent, String name) {
        folder = parent.resolve(name);
        certificate = folder.resolve("ca.pem");
        try {
            Files.createDirectories(folder);
            Files.createFile(folder.resolve("index"));
            Files.writeString(folder.resolve("ca.cnf"), """
                    [req]
                    distinguished_name = policy
                    [ca]
                    default_ca = own
                    [own]
                    database = index
                    serial = serial
                    new_certs_dir = .
                    default_md = sha256
                    policy = policy
                    unique_subject = no
                    copy_extensions = copy
                    [policy]
                    commonName = supplied
                    """);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        openssl(NEW_KEY + " -out ca.key");
        openssl("req -config ca.cnf -x509 -key ca.key -subj /CN=" + name
                + " -addext basicConstraints=critical,CA:true -addext keyUsage=keyCertSign -days 2 -out ca.pem");
    }

    /** Issues a certificate for names such as {@code DNS:cache-1,IP:127.0.0.1}. */
    public Issued issue(String names) {
        return issue(names, NEW_KEY, VALID);
    }

    public Issued issueExpired(String names) {
        return issue(names, NEW_KEY, "-startdate 20200101000000Z -enddate 20210101000000Z");
    }

    /** Issues a certificate for the key that an openssl command writes. */
    public Issued issueFor(String keyCommand) {
        return issue(LOOPBACK, keyCommand, VALID);
    }

    private Issued issue(String names, String keyCommand, String dates) {
        String name = "holder" + ++issued;
        openssl(keyCommand + " -out " + name + ".key");
        openssl("req -config ca.cnf -new -key %s.key -subj /CN=%<s -addext subjectAltName=%s -out request"
                .formatted(name, names));
        openssl("ca -config ca.cnf -batch -create_serial -cert ca.pem -keyfile ca.key -in request -out %s.pem %s"
                .formatted(name, dates));
        return new Issued(folder.resolve(name + ".pem"), folder.resolve(name + ".key"));
    }

    /** Runs openssl in the authority's folder. */
    public void openssl(String arguments) {
        try {
            Process process = new ProcessBuilder(("openssl " + arguments).split(" ", -1))
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
        } catch (IOException e) {
            assumeTrue(System.getenv("FLAGSTONE_REQUIRE_PROGRAMS") != null, "openssl is not installed");
            throw new UncheckedIOException(e);
        }
    }
}
