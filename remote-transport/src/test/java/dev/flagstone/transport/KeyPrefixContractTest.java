package dev.flagstone.transport;

import java.util.List;

class KeyPrefixContractTest extends RemoteContract {
    @Override
    List<Backend> start() {
        return List.of(Backend.memcached());
    }

    @Override
    String keyPrefix(String cache) {
        return cache + ".";
    }
}
