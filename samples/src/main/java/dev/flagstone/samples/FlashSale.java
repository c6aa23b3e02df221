package dev.flagstone.samples;

import dev.flagstone.server.FlagstoneServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Starts a server and two {@link Till}s, each a JVM of its own, and lets 5,000 buyers loose on 1,000 teapots. */
public final class FlashSale {
    private FlashSale() {}

    public static void main(String[] args) throws IOException {
        try (FlagstoneServer server = FlagstoneServer.start("-l", "127.0.0.1", "-p", "0")) {
            List<Process> tills = List.of(startTill(server.port()), startTill(server.port()));
            try {
                run(tills);
            } finally {
                tills.forEach(Process::destroy);
            }
        }
    }

    private static void run(List<Process> tills) throws IOException {
        for (Process till : tills) {
            hear(till);
        }
        System.out.println(2 * Till.BUYERS + " buyers in two JVMs want " + Till.STOCK + " teapots");
        for (Process till : tills) {
            till.getOutputStream().close();
        }
        List<String> figures = List.of(
                "Teapots sold",
                "Buyers turned away",
                "Loads of the teapot's page",
                "Loads of a page that does not exist",
                "JVMs that got the lock to announce the sell-out");
        for (String figure : figures) {
            long sum = 0;
            for (Process till : tills) {
                sum += Long.parseLong(hear(till));
            }
            System.out.println(figure + ": " + sum);
        }
    }

    private static Process startTill(int port) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
                        "-Dflagstone.servers=127.0.0.1:" + port,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Till.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static String hear(Process till) throws IOException {
        BufferedReader reader = till.inputReader();
        String line = reader.readLine();
        if (line == null) {
            throw new IOException("A till has ended early");
        }
        return line;
    }
}
