package dev.flagstone.server;

import dev.flagstone.engine.Key;

/**
 * Looks past a command that is {@link Postponed} for the meta writes behind it, and has their keys recalled as well. A
 * pipeline of writes then waits for one round trip to the holders, not for one each. A wrong guess only costs a copy.
 */
final class Foresight {
    private static final int MAX_LINES = 2048;

    private Foresight() {}

    static void recallAhead(Worker worker) {
        Input in = worker.in;
        Line line = worker.line;
        Key key = worker.request.key;
        int position = in.position;
        for (int lines = 0; lines < MAX_LINES && in.available() > 0; lines++) {
            int newline = Ascii.find(in.array, in.position, in.limit, '\n');
            if (newline == in.limit) {
                break;
            }
            line.split(in, Math.max(in.position, newline - 1), newline + 1 - in.position);
            Verb verb = Verb.of(in.array, line.start(0), line.end(0));
            if (verb == Verb.MS || verb == Verb.MD || verb == Verb.MA) {
                key.set(in.array, line.start(1), line.length(1));
                worker.gate.foresee(key);
            }
            long block = verb == Verb.MS ? Math.max(0, line.blockLength(2)) + 2 : 0;
            in.position = (int) Math.min(in.limit, newline + 1 + block);
        }
        in.position = position;
    }
}
