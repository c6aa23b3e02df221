package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;

/** A client of the watch extension, played by hand: a connection for commands, and one that is its session. */
final class Holder {
    final Client data;
    final Client session;
    final String id;

    private int recalls;

    Holder(Servers servers, FlagstoneServer server) throws IOException {
        data = servers.connect(server);
        assertThat(data.ask("flagstone watch=1")).endsWith(" watch=1");
        session = servers.connect(server);
        session.send("flagstone session\r\n");
        id = next().substring("SESSION ".length());
        assertThat(renew()).isEqualTo("LEASE 1000");
    }

    /** Returns the session's next line. */
    String next() throws IOException {
        return session.line().stripTrailing();
    }

    void say(String line) throws IOException {
        session.send(line + "\r\n");
    }

    String renew() throws IOException {
        say("renew");
        return next();
    }

    /** Reads the key, and returns whether it may keep a copy. */
    boolean hold(String key) throws IOException {
        return data.ask("mg " + key + " H" + id).endsWith(" H");
    }

    void expectRecall(String line) throws IOException {
        assertThat(next()).isEqualTo(line);
        recalls++;
    }

    void acknowledge() throws IOException {
        say("ack " + recalls);
    }

    /** Checks that the session has been told nothing more. */
    void expectSilence() throws IOException {
        say("await 0");
        assertThat(next()).isEqualTo("HEARD 0");
    }

    void listen(String arguments) throws IOException {
        say("listen " + arguments);
        expectSilence();
    }

    /** Returns the next event with a bar before its data, and each CAS that is not 0 as a star. */
    String event() throws IOException {
        String[] words = next().split(" ", -1);
        for (int cas : new int[] {5, 6, 9}) {
            words[cas] = words[cas].equals("0") ? "0" : "*";
        }
        return String.join(" ", words) + "|" + next();
    }
}
