package dev.flagstone.hibernate;

import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.jcache.Relay;
import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Two nodes on one database and one server. The writer's link to the server can fail. */
final class Cluster implements AutoCloseable {
    final Database database = Database.h2();
    final Server server;
    final Relay link;
    final Node writer;
    final Node reader;

    private long lastId;

    Cluster(Server server, Map<String, String> ofWriter) throws IOException {
        this.server = server;
        link = new Relay(server);
        Map<String, String> settings = new HashMap<>(Map.of("namespace", "shop", "servers", link.address()));
        settings.putAll(ofWriter);
        writer = new Node(database, settings, Shop.PRODUCTS);
        reader = join();
    }

    Node join() {
        return new Node(database, Map.of("namespace", "shop", "servers", server.address()), Shop.PRODUCTS);
    }

    /** Returns a new product that costs 1, once both nodes have got over any fault. */
    long newProduct() {
        link.onRequest(request -> {});
        link.mend();
        writer.jdbc.clear();
        reader.jdbc.clear();
        for (Node node : List.of(writer, reader)) {
            long probe = ++lastId;
            insert(probe);
            Node.eventually(() -> {
                node.pass(Node.LEASE);
                return node.caches(() -> node.price(probe));
            });
        }
        insert(++lastId);
        return lastId;
    }

    private void insert(long id) {
        database.execute("insert into Product (id, code, price) values (" + id + ", 'p" + id + "', 1)");
    }

    /** Does to a record what a full server may. */
    void evict(String record) {
        server.ask("delete ~~ledger:shop/" + record);
    }

    static String entryOf(long product) {
        return Shop.Product.class.getName() + ":" + product;
    }

    @Override
    public void close() throws IOException {
        try (database;
                server;
                link;
                writer;
                reader) {
            link.mend();
        }
    }
}
