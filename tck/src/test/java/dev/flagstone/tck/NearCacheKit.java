package dev.flagstone.tck;

import dev.flagstone.jcache.Server;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;

class NearCacheKit extends RemoteKit {
    private static final String SETTING = "flagstone.defaults.near-cache";

    @Override
    void startServers() throws IOException {
        servers.add(Server.flagstone());
        System.setProperty(SETTING, "8MiB");
    }

    @AfterEach
    void clearSetting() {
        System.clearProperty(SETTING);
    }
}
