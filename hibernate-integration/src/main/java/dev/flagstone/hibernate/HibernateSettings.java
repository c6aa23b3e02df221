package dev.flagstone.hibernate;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.RemoteSettings;
import dev.flagstone.core.settings.Settings;
import dev.flagstone.core.settings.SettingsException;
import java.lang.System.Logger.Level;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.hibernate.cache.CacheException;
import org.hibernate.tool.schema.Action;
import org.jspecify.annotations.Nullable;

/** Finds Flagstone's settings among Hibernate's. */
final class HibernateSettings {
    private static final String PREFIX = "hibernate.cache.flagstone.";
    private static final String FILE = PREFIX + "config";

    private HibernateSettings() {}

    static Settings load(Map<String, Object> all) {
        Properties properties = new Properties();
        all.forEach((key, value) -> {
            if (value != null && !FILE.equals(key)) {
                properties.put(key, value);
            }
        });
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), HibernateSettings.class.getClassLoader());
        Settings settings;
        try {
            settings = Settings.loadForHibernate(file(all.get(FILE)), properties, PREFIX, loader);
        } catch (SettingsException e) {
            throw new CacheException(e.getMessage(), e);
        }
        RemoteSettings remote = settings.remote();
        if (remote != null && remote.namespace().isEmpty()) {
            throw new CacheException("A cache on servers needs " + PREFIX + "namespace, a name for the database: "
                    + "without it, two databases that use the same servers would get each other's rows.");
        }
        return settings;
    }

    private static @Nullable URI file(@Nullable Object name) {
        try {
            return name == null ? null : new URI(name.toString().strip().replace(" ", "%20"));
        } catch (URISyntaxException e) {
            throw new CacheException(FILE + " must be a URL, a classpath: resource or a path. " + e.getMessage(), e);
        }
    }

    static void warnOfUnused(CacheSettings region) {
        warnIf(region.idleTtl() != null, "idle-ttl", region);
        warnIf(region.codec() != null, "codec", region);
        warnIf(region.keyCodec() != null, "key-codec", region);
        warnIf(region.keyPrefix() != null, "key-prefix", region);
        warnIf(region.compressAbove() != Integer.MAX_VALUE, "compress-above", region);
    }

    private static void warnIf(boolean isSet, String setting, CacheSettings region) {
        if (isSet) {
            SecondLevel.LOG.log(Level.WARNING, setting + " has no effect on the Hibernate region " + region.name());
        }
    }

    /** Returns whether Hibernate has emptied the database at start-up. */
    static boolean recreatesSchema(Map<String, Object> all) {
        Object jpa = all.get("jakarta.persistence.schema-generation.database.action");
        Action action = jpa != null
                ? Action.interpretJpaSetting(jpa)
                : Action.interpretHbm2ddlSetting(all.get("hibernate.hbm2ddl.auto"));
        return action == Action.CREATE || action == Action.CREATE_DROP || action == Action.TRUNCATE;
    }
}
