package dev.flagstone.benchmarks.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RepliesTest {
    private final Values values = Values.of(12);
    private final Batch batch = new Batch(values, 3, 3);
    private final byte[] replies;

    RepliesTest() {
        batch.get(1).get(2).get(3).endGet();
        batch.set(4);
        batch.get(4).endGet();
        ByteBuffer out = ByteBuffer.allocate(200);
        putValue(1, out);
        putValue(3, out);
        out.put(Batch.ascii("END\r\nSTORED\r\n"));
        putValue(4, out);
        out.put(Batch.ascii("END\r\n"));
        replies = Arrays.copyOf(out.array(), out.position());
    }

    @Test
    void rightRepliesAreCountedInPiecesOfAnySize() throws Exception {
        for (int piece = 1; piece <= replies.length; piece++) {
            Tally tally = new Tally();
            List<Integer> missed = new ArrayList<>();
            tally.onMiss = missed::add;
            Replies checker = new Replies(batch, tally);
            ByteBuffer in = ByteBuffer.wrap(replies).limit(0);
            while (in.limit() < replies.length) {
                in.limit(Math.min(in.limit() + piece, replies.length));
                assertThat(checker.check(in)).isEqualTo(in.limit() == replies.length);
            }
            assertThat(List.of(tally.requests, tally.hits, tally.stored)).containsExactly(3L, 3L, 1L);
            assertThat(missed).containsExactly(2);
        }
    }

    @Test
    void repliesWithAnyOneByteWrongAreNotAccepted() {
        for (int i = 0; i < replies.length; i++) {
            byte[] damaged = replies.clone();
            damaged[i] ^= 1;
            assertThat(accepts(damaged)).as("byte " + i).isFalse();
        }
    }

    @Test
    void aByteAfterTheLastReplyIsNotAccepted() {
        assertThat(accepts(replies)).isTrue();
        assertThat(accepts(Arrays.copyOf(replies, replies.length + 1))).isFalse();
    }

    private boolean accepts(byte[] bytes) {
        try {
            return new Replies(batch, new Tally()).check(ByteBuffer.wrap(bytes));
        } catch (ProtocolException e) {
            return false;
        }
    }

    private void putValue(int key, ByteBuffer out) {
        out.put(Batch.ascii("VALUE ")).putLong(values.spelling(key, 0)).putLong(values.spelling(key, 1));
        values.put(key, out.put(Batch.ascii(" 0 12\r\n")));
        out.putShort(Batch.LINE_END);
    }
}
