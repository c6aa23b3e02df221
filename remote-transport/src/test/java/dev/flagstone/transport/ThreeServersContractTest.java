package dev.flagstone.transport;

import java.util.List;

class ThreeServersContractTest extends RemoteContract {
    @Override
    List<Backend> start() {
        return List.of(Backend.flagstone(clock, 0), Backend.flagstone(clock, 0), Backend.flagstone(clock, 0));
    }
}
