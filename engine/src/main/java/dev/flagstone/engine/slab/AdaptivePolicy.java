package dev.flagstone.engine.slab;

import static dev.flagstone.engine.slab.OffHeap.NONE;

import java.util.function.LongToIntFunction;

/**
 * Second-chance recency behind an admission filter.
 *
 * <pre>
 *   put --&gt; window --(more frequent than main's victim)--&gt; main --&gt; evicted
 *             '--&gt; rejected
 * </pre>
 *
 * <p>Every put is stored, in the window. To stay, the window's oldest unused item must have been seen more often than
 * the item that it would displace, so a scan or a long loop passes through and leaves the rest alone. A key that comes
 * back soon after it was rejected shows that the window is too short, and one that was evicted shows that it is too
 * long; each moves the boundary. At its widest the policy is close to plain recency.
 */
final class AdaptivePolicy implements Policy {
    private static final double MIN_WINDOW = 0.01;
    private static final double MAX_WINDOW = 0.8;
    private static final int DUELS_PER_DEFENDER = 8;
    private static final int MAX_SLACK = 256;

    /** How many items the boundary moves for each key that comes back. */
    private static final double STEP = 2;

    private final ItemQueue window = new ItemQueue();
    private final ItemQueue main = new ItemQueue();
    private final History history = new History();
    private final LongToIntFunction tagOf;
    private double windowShare = 0.1;
    private int victimTag;

    /** The item in main that candidates were last compared with, so that its tag is worked out only once. */
    private long defender = NONE;

    private int defenderTag;

    AdaptivePolicy(LongToIntFunction tagOf) {
        this.tagOf = tagOf;
    }

    @Override
    public void added(long item, int tag) {
        int size = size() + 1;
        history.count(tag, size);
        int lesson = history.recall(tag, size);
        if (lesson != 0) {
            windowShare = Math.max(MIN_WINDOW, Math.min(MAX_WINDOW, windowShare + STEP * lesson / size));
        }
        Header.setTrait(item, Header.IN_WINDOW, true);
        window.add(item);
        // While there is room, or the window is shrinking, nobody has to be displaced.
        for (int i = 0; i < 2 && window.size() > windowTarget(); i++) {
            promote(window.oldest());
        }
    }

    @Override
    public void removed(long item) {
        queueOf(item).remove(item);
        forget(item);
    }

    @Override
    public void replaced(long item, long replacement) {
        queueOf(item).replace(item, replacement);
        forget(item);
    }

    private void forget(long item) {
        if (item == defender) {
            defender = NONE;
        }
    }

    @Override
    public long step(boolean maySpare) {
        long candidate = window.size() >= leastWindow() || main.size() == 0 ? window.oldest() : NONE;
        if (maySpare && candidate != NONE && countUse(candidate)) {
            window.rotate();
            return NONE;
        }
        long victim = main.oldest();
        if (maySpare && victim != NONE && countUse(victim)) {
            main.rotate();
            return NONE;
        }
        if (victim != NONE && victim != defender) {
            defenderTag = tagOf.applyAsInt(victim);
            defender = victim;
        }
        if (candidate != NONE) {
            victimTag = tagOf.applyAsInt(candidate);
            if (victim == NONE || history.frequency(victimTag) <= history.frequency(defenderTag)) {
                reject(victimTag);
                return candidate;
            }
            promote(candidate);
        }
        victimTag = defenderTag;
        history.evicted(victimTag, size());
        return victim;
    }

    private void reject(int tag) {
        history.rejected(tag, size());
        // An item that was popular once must not bar every candidate. Fetching the next one is dear, though.
        if (tag % DUELS_PER_DEFENDER == 0 && main.size() > 0) {
            main.rotate();
        }
    }

    @Override
    public int victimTag() {
        return victimTag;
    }

    private boolean countUse(long item) {
        boolean used = Policy.takeUse(item);
        if (used) {
            history.count(tagOf.applyAsInt(item), size());
        }
        return used;
    }

    private void promote(long item) {
        window.remove(item);
        Header.setTrait(item, Header.IN_WINDOW, false);
        main.add(item);
    }

    private ItemQueue queueOf(long item) {
        return Header.has(Header.state(item), Header.IN_WINDOW) ? window : main;
    }

    private int size() {
        return window.size() + main.size();
    }

    /** A put may evict many small items in a row. The window gives way, so that each of them meets the filter. */
    private int leastWindow() {
        int target = windowTarget();
        return target - Math.min(target / 16, MAX_SLACK);
    }

    private int windowTarget() {
        return Math.max(1, (int) (windowShare * size()));
    }

    @Override
    public long costToResize(int homes) {
        return history.costToResize(homes);
    }

    @Override
    public void resize(int homes, Purse purse) {
        history.resize(homes, purse);
    }

    @Override
    public long cost() {
        return history.cost();
    }
}
