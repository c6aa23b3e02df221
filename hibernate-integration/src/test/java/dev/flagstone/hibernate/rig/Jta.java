package dev.flagstone.hibernate.rig;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.objectstore.VolatileStore;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** Narayana's transaction manager. A connection joins its transactions in one phase, as in an application server. */
public final class Jta {
    static final String PLATFORM = "hibernate.transaction.jta.platform";

    public static final Map<String, String> SETTINGS = Map.of(
            "hibernate.transaction.coordinator_class", "jta", PLATFORM, App.HIBERNATE == 6 ? "JBossTS" : "Narayana");

    public static final TransactionManager MANAGER = start();

    private Jta() {}

    /** By default Narayana opens two sockets, and logs to the working directory. */
    private static TransactionManager start() {
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementationClassName(UuidProcessId.class.getName());
        arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreType(VolatileStore.class.getName());
        return com.arjuna.ats.jta.TransactionManager.transactionManager();
    }

    static DataSource enlisting(DataSource source) {
        Map<Transaction, Connection> enlisted = new ConcurrentHashMap<>();
        return Proxies.around(DataSource.class, source, (method, arguments, call) -> {
            Transaction transaction = MANAGER.getTransaction();
            if (!method.equals("getConnection") || transaction == null) {
                return call.proceed();
            }
            if (!enlisted.containsKey(transaction)) {
                Connection connection = source.getConnection();
                connection.setAutoCommit(false);
                transaction.enlistResource(resource(connection, () -> enlisted.remove(transaction)));
                enlisted.put(transaction, connection);
            }
            return Proxies.around(Connection.class, enlisted.get(transaction), (name, unused, inner) -> {
                return name.equals("close") ? null : inner.proceed();
            });
        });
    }

    private static XAResource resource(Connection connection, Runnable onEnd) {
        return Proxies.around(XAResource.class, connection, (method, arguments, call) -> switch (method) {
            case "commit", "rollback" -> {
                onEnd.run();
                try (connection) {
                    if (method.equals("commit")) {
                        connection.commit();
                    } else {
                        connection.rollback();
                    }
                } catch (SQLException e) {
                    throw new XAException(XAException.XAER_RMFAIL).initCause(e);
                }
                yield null;
            }
            case "isSameRM", "setTransactionTimeout" -> false;
            case "prepare", "getTransactionTimeout" -> 0;
            case "start", "end", "forget", "recover" -> null;
            default -> call.proceed();
        });
    }
}
