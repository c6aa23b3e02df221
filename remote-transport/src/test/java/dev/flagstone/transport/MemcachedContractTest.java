package dev.flagstone.transport;

import java.util.List;

class MemcachedContractTest extends RemoteContract {
    @Override
    List<Backend> start() {
        return List.of(Backend.memcached());
    }
}
