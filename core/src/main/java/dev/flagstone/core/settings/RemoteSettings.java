package dev.flagstone.core.settings;

import dev.flagstone.transport.Login;
import dev.flagstone.transport.OnOutage;
import dev.flagstone.transport.Tls;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a manager whose caches are on servers.
 *
 * @param servers at least one, each as {@code host}, {@code host:port} or {@code host:port:weight}
 * @param namespace empty for none
 * @param timeout how long a round trip may take
 * @param lease how long a dead holder keeps a lock
 * @param onOutage what a call does while its server cannot be used
 * @param allowedClasses the names and patterns of further classes that bytes from a server may name
 * @param tls null for plain text
 * @param login null for none
 */
public record RemoteSettings(
        List<String> servers,
        String namespace,
        Duration timeout,
        Duration lease,
        OnOutage onOutage,
        List<String> allowedClasses,
        @Nullable Tls tls,
        @Nullable Login login) {}
