package dev.flagstone.hibernate.rig;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** Stands between JDBC's wide interfaces and their callers. */
final class Proxies {
    private Proxies() {}

    interface Call {
        Object proceed() throws Throwable;
    }

    interface Around {
        Object call(String method, Object[] arguments, Call call) throws Throwable;
    }

    static <T> T around(Class<T> type, Object target, Around around) {
        return type.cast(Proxy.newProxyInstance(
                Proxies.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getName().equals("equals")
                        ? proxy == arguments[0]
                        : around.call(method.getName(), arguments, () -> {
                            try {
                                return method.invoke(target, arguments);
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        })));
    }
}
