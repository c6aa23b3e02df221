package dev.flagstone.server;

import io.netty.channel.Channel;

/** What the connections of one event loop use in turn. */
final class Worker {
    /** A scratch array that a rare, huge value has grown past this is given up again. */
    private static final int MAX_SCRATCH = 2 << 20;

    final Node node;
    final Clock clock;
    final Tally tally;
    final Input in = new Input();
    final Output out;
    final Request request = new Request();
    final Line line = new Line();
    final Gate gate;
    final Reads reads;
    final Writes writes;
    final Arithmetic arithmetic;
    final MetaCodec meta;

    Worker(Node node, Tally tally) {
        this.node = node;
        this.clock = node.cache.clock;
        this.tally = tally;
        this.out = new Output(tally);
        this.gate = new Gate(node.watch, node.cache, request);
        Items items = new Items(node.cache.store, gate, tally, !node.options.casDisabled);
        this.reads = new Reads(node.cache, items, tally);
        this.writes = new Writes(items, tally, node.options.maxItemSize);
        this.arithmetic = new Arithmetic(items, tally);
        this.meta = new MetaCodec(this);
    }

    /** Flushes at the exptime, or returns false if flushing is disabled. */
    boolean flush(long exptime) {
        if (!node.options.flushDisabled) {
            gate.flush();
            node.cache.flush(exptime);
        }
        tally.count(Counter.CMD_FLUSH);
        return !node.options.flushDisabled;
    }

    void beginBatch(Backlog backlog, Channel channel) {
        in.begin(backlog);
        out.begin(channel);
    }

    void endBatch() {
        in.end(MAX_SCRATCH);
        out.end();
        request.value.item.release(MAX_SCRATCH);
        reads.found.item.release(MAX_SCRATCH);
    }
}
