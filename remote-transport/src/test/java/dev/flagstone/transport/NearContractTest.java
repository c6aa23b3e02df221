package dev.flagstone.transport;

import dev.flagstone.engine.Store;
import java.util.List;

class NearContractTest extends RemoteContract {
    @Override
    List<Backend> start() {
        return List.of(Backend.flagstone(clock, 0), Backend.flagstone(clock, 0));
    }

    @Override
    Store open(Fleet fleet, String cache) {
        return fleet.open(cache, null, 8 << 20);
    }
}
