package dev.flagstone.transport;

import java.util.List;

class FlagstoneContractTest extends RemoteContract {
    @Override
    List<Backend> start() {
        return List.of(Backend.flagstone(clock, 0));
    }
}
