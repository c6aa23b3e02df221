package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** Ketama, as twemproxy has it with {@code hash: md5} and {@code hash_tag: "{}"}. */
final class Ring {
    private static final int DIGESTS_PER_SERVER = 40;
    private static final VarHandle POINT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private final boolean single;
    private final long[] points;
    private final int[] owners;

    Ring(List<Server> servers) {
        long totalWeight = servers.stream().mapToLong(Server::weight).sum();
        // Two servers can draw one point, and the order of the list must not decide between them.
        BinaryOperator<Integer> firstByName =
                (a, b) -> servers.get(a).ringName().compareTo(servers.get(b).ringName()) < 0 ? a : b;
        Map<Long, Integer> ring = new TreeMap<>();
        for (int owner = 0; owner < servers.size(); owner++) {
            Server server = servers.get(owner);
            // In single precision, for the sake of its rounding errors: some lists get 39 digests a server.
            float share = (float) server.weight() / totalWeight;
            int digests = (int) (share * DIGESTS_PER_SERVER * servers.size());
            for (int i = 0; i < digests; i++) {
                byte[] name = (server.ringName() + "-" + i).getBytes(UTF_8);
                byte[] digest = Digests.md5(name, 0, name.length);
                for (int at = 0; at < digest.length; at += Integer.BYTES) {
                    ring.merge(point(digest, at), owner, firstByName);
                }
            }
        }
        single = servers.size() == 1;
        points = ring.keySet().stream().mapToLong(Long::longValue).toArray();
        owners = ring.values().stream().mapToInt(Integer::intValue).toArray();
    }

    /** Returns the position of the key's server in the list. */
    int locate(byte[] key) {
        if (single) {
            return 0;
        }
        int open = indexOf(key, '{', 0);
        int close = indexOf(key, '}', open + 1);
        boolean tagged = close < key.length && close > open + 1;
        byte[] digest = tagged ? Digests.md5(key, open + 1, close) : Digests.md5(key, 0, key.length);
        int found = Arrays.binarySearch(points, point(digest, 0));
        return owners[(found >= 0 ? found : -found - 1) % owners.length];
    }

    private static long point(byte[] digest, int at) {
        return Integer.toUnsignedLong((int) POINT.get(digest, at));
    }

    private static int indexOf(byte[] key, char wanted, int from) {
        int at = from;
        while (at < key.length && key[at] != wanted) {
            at++;
        }
        return at;
    }
}
