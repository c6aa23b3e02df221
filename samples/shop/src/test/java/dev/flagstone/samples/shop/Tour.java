package dev.flagstone.samples.shop;

import dev.flagstone.server.FlagstoneServer;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.h2.tools.Server;

/** Starts the shop as a user would, and prints each request with its answer and the SQL statements that it took. */
public final class Tour {
    private static final String TEAPOT = "/products/1";
    private static final String OFFERS = "/offers?category=kitchen&below=25";
    private static final String SAMOVAR = "/search?name=Samovar";

    private final Path jar;
    private final Consumer<String> out;

    Tour(Path jar, Consumer<String> out) {
        this.jar = jar;
        this.out = out;
    }

    public static void main(String[] args) throws Exception {
        Tour tour = new Tour(Path.of(args[0]), System.out::println);
        System.out.println("One instance, with its caches and its database in the process");
        tour.alone();
        System.out.println("\nTwo instances, on one cache server and one database");
        tour.together();
    }

    void alone() throws Exception {
        try (Instance shop = new Instance("A", jar, Map.of())) {
            visit(shop, shop);
        }
    }

    void together() throws Exception {
        // By default H2 listens on every address.
        System.setProperty("h2.bindAddress", "127.0.0.1");
        Server database =
                Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start();
        try (FlagstoneServer cache = FlagstoneServer.start("-l", "127.0.0.1", "-p", "0")) {
            Map<String, String> environment = Map.of(
                    "SPRING_PROFILES_ACTIVE", "shared",
                    "SHOP_SERVERS", "127.0.0.1:" + cache.port(),
                    "SHOP_DATABASE", "jdbc:h2:tcp://127.0.0.1:" + database.getPort() + "/mem:shop");
            try (Instance first = new Instance("A", jar, environment);
                    Instance second = new Instance("B", jar, environment)) {
                visit(first, second);
            }
        } finally {
            database.stop();
        }
    }

    private void visit(Instance first, Instance second) throws Exception {
        for (String page : new String[] {TEAPOT, OFFERS, SAMOVAR}) {
            show(first, "GET", page);
            show(second, "GET", page);
        }
        show(first, "PUT", TEAPOT + "?price=20");
        show(second, "GET", TEAPOT);
        show(second, "GET", OFFERS);
        out.accept("%s  Micrometer: the cache of offers has had %d hit, and holds %d entry"
                .formatted(
                        second.name,
                        second.meter("cache.gets?tag=cache:offers&tag=result:hit"),
                        second.meter("shop.cached.offers")));
        first.complaints().forEach(out);
        if (!second.equals(first)) {
            second.complaints().forEach(out);
        }
    }

    private void show(Instance shop, String method, String path) throws Exception {
        long before = shop.meter("shop.statements");
        String answer = shop.ask(method, path);
        long statements = shop.meter("shop.statements") - before;
        String offers = answer.replaceAll("\\{[^}]*\"name\":\"(\\w+)\"[^}]*\"price\":(\\d+)}", "$1 at $2");
        out.accept("%s  %s %-34s %d SQL  %s".formatted(shop.name, method, path, statements, offers));
    }
}
