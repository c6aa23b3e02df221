package dev.flagstone.tck;

import dev.flagstone.jcache.Server;
import java.io.IOException;

class ThreeServersKit extends RemoteKit {
    @Override
    void startServers() throws IOException {
        while (servers.size() < 3) {
            servers.add(Server.flagstone());
        }
    }
}
