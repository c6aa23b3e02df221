package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Sends the same random requests, in all three protocols, to this server and to memcached. {@code -Dmemcached=PATH}
 * names another binary than the installed one.
 *
 * <p>The known differences: a CAS is compared by when it first appeared, and a time to live to the nearest thousand
 * seconds. The requests leave out {@code delete key N} and the meta flags {@code b}, {@code h} and {@code l}. Against a
 * memcached before 1.6.45 they also leave out what that release answers differently: see {@link Script}.
 */
class DifferentialTest {
    private static final int STEPS = 4000;
    private static final Pattern CAS = Pattern.compile("(?m)(^VALUE \\S+ \\d+ \\d+ |^(?:VA|HD|NS|EX|NF)\\b.* c)(\\d+)");
    private static final Pattern TTL = Pattern.compile(" t(\\d+)");

    private static final List<String> COUNTERS = List.of(
            "cmd_get get_hits get_misses cmd_touch touch_hits touch_misses cas_hits cas_misses cas_badval incr_hits"
                    .split(" "));

    @RegisterExtension
    final Servers servers = new Servers();

    private final class Peer {
        private final Client text;
        private final Client binary;
        private final Map<String, Integer> casOrder = new HashMap<>(Map.of("0", 0));

        Peer(int port) throws IOException {
            text = servers.own(new Client(port));
            binary = servers.own(new Client(port));
            // So that one less than any later CAS is not zero.
            text.ask("set first 0 0 0||".repeat(2) + "delete first");
        }

        String request(Script.Step step) throws IOException {
            String[] words = text.exchange("gets " + step.key() + "\r\n").split("[ \r]", -1);
            return step.withCas().apply(words[0].equals("VALUE") ? Long.parseLong(words[4]) : 0);
        }

        String answer(String request) throws IOException {
            if (request.charAt(0) == 0x80) {
                List<Packet> replies = new ArrayList<>();
                for (Packet reply : binary.exchangeFrames(request)) {
                    replies.add(reply.withCas(order(Long.toString(reply.cas()))));
                }
                return replies.toString();
            }
            String replies = CAS.matcher(text.exchange(request)).replaceAll(m -> "$1#" + order(m.group(2)));
            return TTL.matcher(replies).replaceAll(m -> " t~" + Math.round(Long.parseLong(m.group(1)) / 1000.0));
        }

        private int order(String cas) {
            return casOrder.computeIfAbsent(cas, unseen -> casOrder.size());
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void theRepliesAreMemcacheds(long seed) throws Exception {
        Peer theirs = new Peer(startMemcached());
        Peer ours = new Peer(servers.start("").port());
        boolean newest = theirs.text.ask("version").equals(ours.text.ask("version"));
        Script script = new Script(seed, newest);
        Map<String, List<String>> histories = new HashMap<>();
        Random random = new Random(seed);
        for (int i = 0; i < STEPS; i++) {
            Script.Step step = switch (random.nextInt(3)) {
                case 0 -> script.text();
                case 1 -> script.meta();
                default -> script.binary();
            };
            String request = ours.request(step);
            String reply = ours.answer(request);
            List<String> history = histories.computeIfAbsent(step.key(), key -> new ArrayList<>());
            history.add("%n%d: %.300s -> %.300s".formatted(i, request, reply));
            assertThat(reply)
                    .as(() -> history.subList(Math.max(0, history.size() - 6), history.size())
                            .toString())
                    .isEqualTo(theirs.answer(theirs.request(step)));
        }
        Map<String, String> expected = theirs.text.stats("");
        expected.keySet().retainAll(COUNTERS);
        assertThat(ours.text.stats("")).containsAllEntriesOf(expected);
    }

    private int startMemcached() throws Exception {
        String binary = System.getProperty("memcached");
        int port = Program.freePort();
        // Its background threads hold on to items now and then, which changes how a counter is padded.
        String options = " -l 127.0.0.1 -U 0 -t 1 -o no_lru_maintainer,no_lru_crawler -p " + port;
        List<String> command = new ArrayList<>(List.of(binary != null ? binary : Program.find("memcached")));
        command.addAll(List.of(("-u " + System.getProperty("user.name") + options).split(" ")));
        servers.own(new Program(command)).awaitPort(port);
        return port;
    }
}
