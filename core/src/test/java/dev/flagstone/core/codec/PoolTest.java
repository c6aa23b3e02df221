package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoolTest {
    private final AtomicInteger made = new AtomicInteger();
    private final Pool<Integer> pool = new Pool<>(made::incrementAndGet);

    @Test
    void threadsThatTakeTurnsShareOneObject() throws InterruptedException {
        assertThat(made).hasValue(0);
        for (int i = 0; i < 50; i++) {
            Thread thread = new Thread(this::borrow);
            thread.start();
            thread.join();
        }
        assertThat(made).hasValue(1);
    }

    @Test
    void aThreadThatFoundItsSlotTakenStaysInTheNewOne() {
        int taken = pool.acquire();
        int other = pool.acquire();
        pool.release(other, true);
        pool.release(taken, true);

        assertThat(pool.acquire()).isEqualTo(other).isNotEqualTo(taken);
    }

    @Test
    void anObjectThatFailedIsNotLentAgain() {
        int slot = pool.acquire();
        Integer failed = pool.get(slot);
        pool.release(slot, false);

        assertThat(borrow()).isNotEqualTo(failed);
    }

    @Test
    void anyNumberMayBeOutButOnlySoManyAreKept() {
        Set<Integer> first = borrowAtOnce(Pool.SLOTS + 10);
        Set<Integer> second = borrowAtOnce(Pool.SLOTS + 10);

        assertThat(first).hasSize(Pool.SLOTS + 10);
        assertThat(second.stream().filter(first::contains)).hasSize(Pool.SLOTS);
    }

    @Test
    void nothingIsKeptAfterClosing() {
        borrow();
        pool.close();
        assertThat(List.of(borrow(), borrow())).containsExactly(2, 3);
    }

    private Integer borrow() {
        return borrowAtOnce(1).iterator().next();
    }

    private Set<Integer> borrowAtOnce(int count) {
        List<Integer> slots = Stream.generate(pool::acquire).limit(count).toList();
        Set<Integer> objects = slots.stream().map(pool::get).collect(Collectors.toSet());
        slots.forEach(slot -> pool.release(slot, true));
        return objects;
    }
}
