package dev.flagstone.hibernate;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.hibernate.engine.jdbc.internal.JdbcServicesImpl;
import org.hibernate.engine.jdbc.mutation.MutationExecutor;
import org.hibernate.engine.jdbc.mutation.internal.MutationExecutorSingleNonBatched;
import org.hibernate.engine.jdbc.mutation.spi.BatchKeyAccess;
import org.hibernate.engine.jdbc.mutation.spi.MutationExecutorService;
import org.hibernate.engine.jdbc.spi.JdbcServices;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.service.ServiceRegistry;
import org.hibernate.sql.exec.spi.ExecutionContext;
import org.hibernate.sql.exec.spi.JdbcMutationExecutor;
import org.hibernate.sql.exec.spi.JdbcOperationQuery;
import org.hibernate.sql.exec.spi.JdbcSelectExecutor;
import org.hibernate.sql.model.MutationOperationGroup;
import org.jspecify.annotations.Nullable;

/**
 * Sees each statement that changes the database, just before it runs. Hibernate's calls on a cache are not enough: it
 * makes none for much of what a stateless session does, and none for rows that are not cached but change what is.
 * Event listeners would not see bulk statements, and their presence makes Hibernate load what it deletes.
 *
 * <p>Two of the interfaces differ between versions of Hibernate, so they get dynamic proxies.
 */
final class Statements {
    private static final String VERB = "(?:insert|update|delete|merge|upsert|replace)\\b(?!\\s*+[(,).=])";
    private static final String COMMENTS = "(?:\\s++|/\\*.*?\\*/|--[^\\n]*+)*+";

    /** A change that returns rows. Hibernate itself writes bulk changes of several tables so, where the dialect allows. */
    private static final Pattern CHANGES = Pattern.compile(
            COMMENTS + "(?:" + VERB + "|with\\s.*?[()]" + COMMENTS + VERB + ")",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** How H2 and Db2 return them. */
    private static final Pattern DELTA_TABLE =
            Pattern.compile("\\b(?:old|new|final)\\s++table\\s*+\\(", Pattern.CASE_INSENSITIVE);

    private static final Pattern KEEPS_ROWS =
            Pattern.compile(COMMENTS + "(?:insert|update)\\b", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private Statements() {}

    static void checkInstalled(SessionFactoryImplementor factory) {
        ServiceRegistry services = factory.getServiceRegistry();
        if (!(services.getService(JdbcServices.class) instanceof Bulk)
                || !(services.getService(MutationExecutorService.class) instanceof Rows)) {
            throw FlagstoneRegionFactory.notInstalled();
        }
    }

    /** The statements for one row of an entity or a collection. */
    @SuppressWarnings("serial") // Every Hibernate service is Serializable, and none is serialized.
    static final class Rows implements MutationExecutorService {
        private final MutationExecutorService standard;

        Rows(MutationExecutorService standard) {
            this.standard = standard;
        }

        @Override
        public MutationExecutor createExecutor(
                BatchKeyAccess batch, MutationOperationGroup group, SharedSessionContractImplementor session) {
            MutationExecutor executor = standard.createExecutor(batch, group, session);
            return intercept(MutationExecutor.class, executor, (method, arguments, call) -> {
                if (!method.getName().equals("execute")) {
                    return call.get();
                }
                Impact impact = Caching.of(session).impact();
                try {
                    return Work.of(session)
                            .execute(changes -> impact.ofRow(group, arguments[0], session, changes), call);
                } catch (RuntimeException e) {
                    // This kind may have prepared its statement, and closes it only by running it.
                    if (executor instanceof MutationExecutorSingleNonBatched) {
                        String table =
                                group.getSingleOperation().getTableDetails().getTableName();
                        executor.getPreparedStatementDetails(table).releaseStatement(session);
                    }
                    throw e;
                }
            });
        }
    }

    /** The statements of HQL, criteria and native queries. */
    @SuppressWarnings("serial") // Likewise.
    static final class Bulk extends JdbcServicesImpl {
        private final JdbcSelectExecutor selects =
                intercept(JdbcSelectExecutor.class, super.getJdbcSelectExecutor(), Bulk::select);

        @SuppressWarnings("UnusedVariable") // All the methods that take a query run it.
        private static @Nullable Object select(Method method, Object[] arguments, Supplier<@Nullable Object> call) {
            return arguments.length > 2
                            && arguments[0] instanceof JdbcOperationQuery query
                            && changes(query.getSqlString())
                    ? execute(query, (ExecutionContext) arguments[2], call)
                    : call.get();
        }

        @Override
        public JdbcSelectExecutor getJdbcSelectExecutor() {
            return selects;
        }

        @Override
        public JdbcMutationExecutor getJdbcMutationExecutor() {
            JdbcMutationExecutor standard = super.getJdbcMutationExecutor();
            return (mutation, bindings, statement, check, context) ->
                    execute(mutation, context, () -> standard.execute(mutation, bindings, statement, check, context));
        }

        private static <T extends @Nullable Object> T execute(
                JdbcOperationQuery query, ExecutionContext context, Supplier<T> call) {
            SharedSessionContractImplementor session = context.getSession();
            Impact impact = Caching.of(session).impact();
            boolean mayDelete = !KEEPS_ROWS.matcher(query.getSqlString()).lookingAt();
            return Work.of(session)
                    .execute(changes -> impact.ofTables(query.getAffectedTableNames(), mayDelete, changes), call);
        }
    }

    static boolean changes(String sql) {
        return (!sql.startsWith("select") && CHANGES.matcher(sql).lookingAt())
                || (hasTableFunction(sql) && DELTA_TABLE.matcher(sql).find());
    }

    /** Every query comes here, so this looks only at what stands before a parenthesis. */
    private static boolean hasTableFunction(String sql) {
        for (int open = sql.indexOf('('); open >= 0; open = sql.indexOf('(', open + 1)) {
            int end = open;
            while (end > 0 && sql.charAt(end - 1) <= ' ') {
                end--;
            }
            if (sql.regionMatches(true, end - "table".length(), "table", 0, "table".length())) {
                return true;
            }
        }
        return false;
    }

    private interface Interceptor {
        @Nullable
        Object around(Method method, Object[] arguments, Supplier<@Nullable Object> call);
    }

    private static <T> T intercept(Class<T> type, T target, Interceptor interceptor) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    Object[] arguments = given != null ? given : new Object[0];
                    return interceptor.around(method, arguments, () -> invoke(target, method, arguments));
                }));
    }

    private static @Nullable Object invoke(Object target, Method method, Object[] arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            throw e.getCause() instanceof Error error
                    ? error
                    : new LinkageError(method + " threw a checked exception", e);
        } catch (IllegalAccessException e) {
            throw new LinkageError(method + " is not public", e);
        }
    }
}
