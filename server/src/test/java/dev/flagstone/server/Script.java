package dev.flagstone.server;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;

/** Seeded random requests on a few keys, so that they meet each other's items. No deadline is near. */
final class Script {
    /** For servers with {@code -I 1m}. */
    private static final String TOO_LARGE = "v".repeat(1 << 20);

    /** A request, which may name the CAS that its key has in the server that it goes to. */
    record Step(String key, LongFunction<String> withCas) {}

    private final Random random;
    private final boolean newest;

    /** With {@code newest}, it also uses what memcached has learned or changed since 1.6.18. */
    Script(long seed, boolean newest) {
        this.random = new Random(seed);
        this.newest = newest;
    }

    Step text() {
        String key = key();
        String quiet = oneIn(6) ? " noreply" : "";
        String value = value();
        String arguments = " " + key + " " + flags() + " " + exptime() + " " + value.length();
        String block = quiet + "\r\n" + value + "\r\n";
        int offset = casOffset();
        String line = switch (random.nextInt(10)) {
            case 0, 1, 2 -> pick("set", "set", "add", "replace", "append", "prepend") + arguments + block;
            case 3 -> null;
            case 4, 5 ->
                pick("get", "gets", "gat " + exptime(), "gats 0") + " " + key + "  " + pick("", "other") + "\n";
            case 6 -> pick("incr ", "decr ") + key + " " + pick(number(), number(), "-1", "x") + quiet + "\r\n";
            case 7 -> "delete " + key + pick("", " 0") + quiet + "\r\n";
            case 8 -> "touch " + key + " " + pick(exptime(), exptime(), "x") + quiet + "\r\n";
            default -> oneIn(10) ? "flush_all" + quiet + "\r\n" : mistake(key);
        };
        return new Step(key, cas -> line != null ? line : "cas" + arguments + " " + near(cas, offset) + block);
    }

    private String mistake(String key) {
        if (newest && random.nextBoolean()) {
            return pick("", "get", "incr " + key, "set " + key + " x 0 1\r\nx", "set " + key + " 0 0") + "\r\n";
        }
        return pick("GET " + key, "nonsense", "set " + key + " 0 0 1\r\nabcdef", "delete " + "k".repeat(251)) + "\r\n";
    }

    Step meta() {
        String key = key();
        String value = value();
        String ttl = "T" + pick("0", "1000", "5000");
        String ownCas = newest ? "E" + random.nextLong(1L << 40, 1L << 50) : "";
        String line = switch (random.nextInt(8)) {
            case 0, 1, 2 -> "mg " + key + some("v", "v", "c", "f", "s", "t", ttl, "N3000", "R2000", newest ? "C?" : "");
            case 3, 4 -> {
                String mode = "M" + pick("S", "E", "R", "A", "P");
                String extra = newest ? pick("s", "N3000") : "";
                yield "ms " + key + " " + value.length()
                        + some("c", "F" + flags(), ttl, "C?", "I", mode, ownCas, extra);
            }
            case 5 -> "md " + key + some("C?", "I", ttl, ownCas, newest ? "x" : "");
            default -> {
                // When a counter gains a digit, memcached loses T and E. Before 1.6.45, q misses a created counter.
                String flags = random.nextBoolean()
                        ? some("v", "c", "t", "N3000", "J" + number(), "D" + number(), "MD", "C?")
                        : " D0" + some("v", "c", "t", "N3000", "C?", ttl, ownCas);
                yield "ma " + key + ((newest || !flags.contains("N")) ? flags : flags.replace(" q", ""));
            }
        };
        String block = line.startsWith("ms") ? value + "\r\n" : "";
        int offset = casOffset();
        return new Step(key, cas -> line.replace("?", "" + near(cas, offset)) + "\r\n" + block);
    }

    Step binary() {
        String key = key();
        int exptime = Integer.parseInt(pick("0", "1000", "5000", "2592001"));
        Packet packet = switch (random.nextInt(10)) {
            case 0, 1, 2 ->
                Packet.store(pick(0x01, 0x02, 0x03, 0x11, 0x12, 0x13), key, (int) flags(), exptime, value());
            case 3 -> Packet.of(pick(0x0e, 0x0f, 0x19, 0x1a), key).withValue(value());
            case 4, 5 -> Packet.of(pick(0x00, 0x09, 0x0c, 0x0d), key);
            case 6 -> Packet.of(pick(0x1c, 0x1d, 0x1e, 0x23, 0x24), key).withExtras(Packet.int32(exptime));
            case 7, 8 -> {
                long delta = Long.parseUnsignedLong(number());
                yield Packet.count(pick(0x05, 0x06, 0x15, 0x16), key, delta, 7, oneIn(3) ? -1 : exptime);
            }
            default -> oneIn(10) ? Packet.of(pick(0x08, 0x18, 0x0a, 0x55), "") : Packet.of(pick(0x04, 0x14), key);
        };
        Packet request = packet.withOpaque(random.nextInt(1 << 30));
        boolean compares = oneIn(4);
        int offset = casOffset();
        return new Step(
                key, cas -> request.withCas(compares ? near(cas, offset) : 0).encode());
    }

    /** Returns some of the meta flags, and of those that every command takes, in any order. */
    private String some(String... particular) {
        List<String> flags = new ArrayList<>(List.of(particular));
        flags.addAll(List.of("k", "O" + random.nextInt(1000), oneIn(2) ? "q" : ""));
        Collections.shuffle(flags, random);
        List<String> chosen = flags.stream()
                .filter(flag -> !flag.isEmpty() && oneIn(3))
                .distinct()
                .toList();
        return chosen.isEmpty() ? "" : " " + String.join(" ", chosen);
    }

    private int casOffset() {
        return pick(0, 0, 0, -1, 1);
    }

    private static long near(long cas, int offset) {
        return cas == 0 ? 1 : cas + offset;
    }

    private String key() {
        return pick("a", "b", "c", "caf\u00c3\u00a9", "k".repeat(250));
    }

    private long flags() {
        return pick(0L, 0L, 1L, 2048L, 0xFFFFFFFFL);
    }

    private String exptime() {
        return pick("0", "0", "1000", "5000", "1000", "-1", "2592001");
    }

    private String number() {
        return pick("0", "1", "9", "10", "999", "9223372036854775807", "18446744073709551615");
    }

    private String value() {
        if (oneIn(150)) {
            return TOO_LARGE;
        }
        return random.nextBoolean() ? number() : pick("", "text", "two\r\nlines", " 5 x", "\0\u00ff", "v".repeat(3000));
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
