package dev.flagstone.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Decides whether the calls on one key are linearizable. It walks through their starts and ends, and keeps every state
 * that some order of the calls so far could have left. No value is written twice.
 */
final class History {
    static final String ABSENT = "-";

    /** The end of a write that failed, and so may take effect at any later time or never. */
    static final long UNKNOWN = Long.MAX_VALUE;

    /** A delete is a write of {@link #ABSENT}. Times are those of {@link System#nanoTime}, which processes share. */
    record Op(String key, boolean writes, String value, long start, long end) {
        static Op parse(String line) {
            String[] words = line.split(" ", -1);
            return new Op(words[0], words[1].equals("W"), words[2], Long.parseLong(words[3]), Long.parseLong(words[4]));
        }

        @Override
        public String toString() {
            return key + (writes ? " W " : " R ") + value + " " + start + " " + end;
        }
    }

    /** The key's value, and a bit for each running call that has taken effect. */
    private record State(String value, long done) {}

    private record Moment(long time, boolean isEnd, int op) {}

    private final Op[] running = new Op[Long.SIZE];

    /** For each state, the fewest of the failed deletes that it needs to have happened. */
    private Map<State, Integer> states = Map.of(new State(ABSENT, 0), 0);

    private int failedDeletes;

    private History() {}

    /** Returns a call that no order explains, if there is one. */
    static Optional<Op> violation(List<Op> all) {
        return all.stream().collect(Collectors.groupingBy(Op::key)).values().stream()
                .flatMap(ofKey -> new History().check(settled(ofKey)).stream())
                .findFirst();
    }

    /** A failed put that nobody read need not have happened. One that was read had by the end of that read. */
    private static List<Op> settled(List<Op> ops) {
        Map<String, Long> firstRead = new HashMap<>();
        ops.stream().filter(op -> !op.writes).forEach(op -> firstRead.merge(op.value, op.end, Math::min));
        List<Op> settled = new ArrayList<>();
        for (Op op : ops) {
            if (op.end != UNKNOWN || op.value.equals(ABSENT)) {
                settled.add(op);
            } else if (firstRead.containsKey(op.value)) {
                settled.add(new Op(op.key, true, op.value, op.start, Math.max(op.start, firstRead.get(op.value))));
            }
        }
        return settled;
    }

    private Optional<Op> check(List<Op> ops) {
        List<Moment> moments = new ArrayList<>();
        for (int i = 0; i < ops.size(); i++) {
            moments.add(new Moment(ops.get(i).start, false, i));
            if (ops.get(i).end != UNKNOWN) {
                moments.add(new Moment(ops.get(i).end, true, i));
            }
        }
        moments.sort(Comparator.comparingLong(Moment::time).thenComparing(Moment::isEnd));
        int[] slots = new int[ops.size()];
        for (Moment moment : moments) {
            Op op = ops.get(moment.op);
            if (op.end == UNKNOWN) {
                failedDeletes++;
            } else if (!moment.isEnd) {
                while (running[slots[moment.op]] != null) {
                    slots[moment.op]++;
                }
                running[slots[moment.op]] = op;
            } else if (!end(slots[moment.op])) {
                return Optional.of(op);
            }
        }
        return Optional.empty();
    }

    private boolean end(int slot) {
        Map<State, Integer> seen = new HashMap<>();
        Deque<State> open = new ArrayDeque<>();
        states.forEach((state, spent) -> reach(state.value, state.done, spent, seen, open));
        Map<State, Integer> next = new HashMap<>();
        while (!open.isEmpty()) {
            State state = open.pop();
            int spent = seen.get(state);
            if ((state.done >> slot & 1) != 0) {
                next.merge(new State(state.value, state.done & ~(1L << slot)), spent, Math::min);
                continue;
            }
            for (int i = 0; i < running.length; i++) {
                if (running[i] != null && running[i].writes && (state.done >> i & 1) == 0) {
                    reach(running[i].value, state.done | 1L << i, spent, seen, open);
                }
            }
            if (spent < failedDeletes) {
                reach(ABSENT, state.done, spent + 1, seen, open);
            }
        }
        running[slot] = null;
        states = next;
        return !next.isEmpty();
    }

    /** A read of the value takes effect at once, which rules nothing out. */
    private void reach(String value, long done, int spent, Map<State, Integer> seen, Deque<State> open) {
        long withReads = done;
        for (int i = 0; i < running.length; i++) {
            if (running[i] != null && !running[i].writes && running[i].value.equals(value)) {
                withReads |= 1L << i;
            }
        }
        State state = new State(value, withReads);
        if (spent < seen.getOrDefault(state, Integer.MAX_VALUE)) {
            seen.put(state, spent);
            open.push(state);
        }
    }
}
