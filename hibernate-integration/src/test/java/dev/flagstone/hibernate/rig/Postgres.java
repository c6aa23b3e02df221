package dev.flagstone.hibernate.rig;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A PostgreSQL server on loopback and in a temporary folder, which both end with the JVM. It never waits for the disk.
 * The benchmarks use it too.
 */
public final class Postgres {
    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path programs;
    private final Path home = Files.createTempDirectory("flagstone-postgres");

    public Postgres(Path initdb) throws IOException {
        programs = initdb.toRealPath().getParent();
    }

    /** Returns where Debian keeps the server's programs, which is not on the path. */
    public static Stream<Path> debianFolders() {
        File[] versions = new File("/usr/lib/postgresql").listFiles();
        return Stream.of(versions == null ? new File[0] : versions)
                .map(version -> version.toPath().resolve("bin"));
    }

    /** Returns the JDBC URL, with its password. */
    public String start() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
        String password = UUID.randomUUID().toString();
        Path passwordFile = Files.writeString(home.resolve("password"), password);
        if (ROOT) {
            var nobody = home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
            Files.setOwner(home, nobody);
            Files.setOwner(passwordFile, nobody);
        }
        run("initdb", "-U", "test", "-A", "md5", "--pwfile=password", "-E", "UTF8", "--no-locale", "--no-sync");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        run("pg_ctl", "start", "-w", "-l", "log", "-o", "-h 127.0.0.1 -p " + port + " -k '' -F -c jit=off");
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?sslmode=disable&user=test&password=" + password;
    }

    private void stop() {
        try {
            if (Files.exists(home.resolve("data/postmaster.pid"))) {
                run("pg_ctl", "stop", "-w", "-m", "immediate");
            }
            try (Stream<Path> files = Files.walk(home)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(ROOT ? List.of("/sbin/runuser", "-u", "nobody", "--") : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), "-D", "data"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .start();
        List<String> output = process.inputReader().lines().toList();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(program + " failed:\n" + String.join("\n", output));
        }
    }
}
