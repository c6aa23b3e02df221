package dev.flagstone.tck;

import dev.flagstone.jcache.Server;
import java.io.IOException;

class MemcachedKit extends RemoteKit {
    @Override
    void startServers() throws IOException {
        servers.add(Server.memcached());
    }
}
