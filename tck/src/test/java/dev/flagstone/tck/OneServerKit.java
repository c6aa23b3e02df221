package dev.flagstone.tck;

import dev.flagstone.jcache.Server;
import java.io.IOException;

class OneServerKit extends RemoteKit {
    @Override
    void startServers() throws IOException {
        servers.add(Server.flagstone());
    }
}
