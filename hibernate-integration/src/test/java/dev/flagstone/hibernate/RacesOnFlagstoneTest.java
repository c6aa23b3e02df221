package dev.flagstone.hibernate;

import dev.flagstone.jcache.Server;
import java.io.IOException;

class RacesOnFlagstoneTest extends Races {
    @Override
    Server server() throws IOException {
        return Server.flagstone();
    }
}
