package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import dev.flagstone.hibernate.Pair.Read;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.hibernate.annotations.TenantId;
import org.hibernate.engine.jdbc.connections.spi.AbstractDataSourceBasedMultiTenantConnectionProviderImpl;
import org.hibernate.service.spi.Configurable;
import org.junit.jupiter.api.Test;

/** Two tenants that ask for one id never see each other's rows. */
class TenantMappingsTest {
    @Entity(name = "Invoice")
    @Cache(usage = READ_WRITE)
    @NaturalIdCache
    static class Invoice {
        @Id
        long id = 1;

        @NaturalId
        String number = "n1";

        String text;

        @ElementCollection
        @Cache(usage = READ_WRITE)
        List<String> lines = new ArrayList<>();
    }

    @Entity(name = "Ticket")
    @Cache(usage = READ_WRITE)
    static class Ticket {
        @Id
        long id = 1;

        @TenantId
        String tenant;

        String text = "old";

        @Override
        public String toString() {
            return tenant + " " + text;
        }
    }

    /** Gives each tenant the schema of its name. */
    @SuppressWarnings("serial")
    public static class Schemas extends AbstractDataSourceBasedMultiTenantConnectionProviderImpl<String>
            implements Configurable {
        private DataSource source;

        @Override
        public void configure(Map<String, Object> settings) {
            source = (DataSource) settings.get("hibernate.connection.datasource");
        }

        @Override
        protected DataSource selectAnyDataSource() {
            return source;
        }

        @Override
        protected DataSource selectDataSource(String tenant) {
            return source;
        }

        @Override
        public Connection getConnection(String tenant) throws SQLException {
            Connection connection = source.getConnection();
            connection.setSchema(tenant);
            return connection;
        }
    }

    @Test
    void inSchemasOfTheirOwn() {
        try (Pair pair = new Pair(
                Map.of("hibernate.multi_tenant_connection_provider", Schemas.class.getName()), Invoice.class)) {
            Read read = session -> {
                Invoice invoice = session.bySimpleNaturalId(Invoice.class).load("n1");
                return List.of(
                        invoice.text,
                        invoice.lines,
                        session.createQuery("select text from Invoice", String.class)
                                .setCacheable(true)
                                .list());
            };
            for (String tenant : List.of("A", "B")) {
                pair.database.execute("create schema " + tenant);
                for (String table : List.of("Invoice", "Invoice_lines")) {
                    pair.database.execute("create table " + tenant + "." + table + " as select * from " + table);
                }
                pair.changeHere(tenant, session -> {
                    Invoice invoice = new Invoice();
                    invoice.text = tenant;
                    invoice.lines.add(tenant);
                    session.persist(invoice);
                });
            }
            pair.assertShared("A", read, "[A, [A], [A]]");
            pair.assertShared("B", read, "[B, [B], [B]]");
            pair.changeThere("A", session -> {
                Invoice invoice = session.find(Invoice.class, 1L);
                invoice.text = "new";
                invoice.lines.clear();
            });
            pair.assertShared("A", read, "[new, [], [new]]");
            pair.assertShared("B", read, "[B, [B], [B]]");
        }
    }

    @Test
    void inOneTableWithADiscriminator() {
        try (Pair pair = new Pair(Map.of(), Ticket.class)) {
            pair.database.execute("alter table Ticket drop primary key");
            Read find = session -> session.find(Ticket.class, 1L);
            Read query = session -> session.createQuery("from Ticket", Ticket.class)
                    .setCacheable(true)
                    .list();
            pair.changeHere("A", session -> session.persist(new Ticket()));
            pair.assertShared("A", find, "A old");
            pair.assertShared("A", query, "[A old]");
            assertThat(pair.readThere("B", find).text()).isEqualTo("null");
            pair.assertShared("B", query, "[]");

            pair.changeThere("A", session -> session.find(Ticket.class, 1L).text = "new");
            pair.changeThere("B", session -> session.persist(new Ticket()));
            pair.assertShared("A", find, "A new");
            pair.assertShared("B", find, "B old");
            pair.assertShared("A", query, "[A new]");
            pair.assertShared("B", query, "[B old]");
        }
    }
}
