package dev.flagstone.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScratchTest {
    @Test
    void oneThatIsOnLoanIsNotLentAgain() {
        List<Scratch> lent = Stream.generate(Scratch::borrow).limit(100).toList();
        assertThat(lent).doesNotHaveDuplicates();
        lent.forEach(Scratch::close);
    }

    @Test
    void itComesBackWithoutReferencesOrLargeArrays() {
        Scratch first = Scratch.borrow();
        first.key.resize(1 << 20);
        first.key.asObject(stored -> true);
        first.key.reference("key");
        first.item.resize(1 << 20);
        first.item.reference("value");
        first.close();
        try (Scratch again = Scratch.borrow()) {
            assertThat(again).isSameAs(first);
            assertThat(again.key.isObject()).isFalse();
            assertThat(Stream.of(again.key.matcher(), again.key.reference(), again.item.reference()))
                    .containsOnlyNulls();
            assertThat(again.key.array().length + again.item.array().length).isLessThan(1 << 20);
        }
    }

    @Test
    void moreThreadsThanThePoolHoldsNeverShareOne() throws InterruptedException {
        AtomicInteger undisturbed = new AtomicInteger();
        List<Thread> threads = Stream.generate(() -> new Thread(() -> {
                    for (int i = 0; i < 200; i++) {
                        try (Scratch scratch = Scratch.borrow()) {
                            scratch.item.reference(Thread.currentThread());
                            LockSupport.parkNanos(1_000);
                            undisturbed.addAndGet(Thread.currentThread().equals(scratch.item.reference()) ? 1 : 0);
                        }
                    }
                }))
                .limit(50)
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(undisturbed).hasValue(10_000);
    }
}
