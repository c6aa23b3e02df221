package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

class LockTest extends PatternFixture {
    private static final Duration LONG = Duration.ofMinutes(10);

    @Everywhere
    void thereIsOneHolderAtATimeAndEachHasAHigherToken(String place) {
        List<FlagstoneCache<String, String>> caches = List.of(open(place), open(place));
        AtomicInteger inside = new AtomicInteger();
        List<Long> tokens = new CopyOnWriteArrayList<>();
        inParallel(4, thread -> {
            while (tokens.size() < 200) {
                caches.get(thread % 2).tryLock("k", LONG).ifPresent(lock -> {
                    assertThat(inside.incrementAndGet()).isOne();
                    tokens.add(lock.token());
                    caches.get(0).containsKey("k");
                    inside.decrementAndGet();
                    assertThat(lock.unlock()).isTrue();
                });
            }
        });
        assertThat(tokens).isSorted().doesNotHaveDuplicates();
    }

    @Everywhere
    void aHolderWhoseLeaseIsOverCannotUnlockItsSuccessor(String place) {
        FlagstoneCache<String, String> cache = open(place);
        FlagstoneLock first = cache.tryLock("k", Duration.ofMillis(50)).orElseThrow();
        pass(place, 51);
        FlagstoneLock second = cache.tryLock("k", LONG).orElseThrow();

        assertThat(second.token()).isGreaterThan(first.token());
        assertThat(first.unlock()).isFalse();
        assertThat(cache.tryLock("k", LONG)).isEmpty();
        assertThat(second.unlock()).isTrue();
        assertThat(second.unlock()).isFalse();
    }

    @Everywhere
    void itHasNothingToDoWithTheEntries(String place) {
        FlagstoneCache<Object, String> cache = open(place);
        FlagstoneLock lock = cache.tryLock(List.of(1), LONG).orElseThrow();
        assertThat(contentOf(cache)).isEmpty();
        assertThat(cache.putIfAbsent(List.of(1), "v")).isTrue();
        cache.remove(List.of(1));
        cache.clear();
        assertThat(cache.tryLock(new ArrayList<>(List.of(1)), LONG)).isEmpty();
        assertThat(cache.tryLock(List.of(2), LONG)).isPresent();
        assertThat(lock.unlock()).isTrue();
    }

    @Test
    void inThisProcessItLastsItsWholeLeaseWhateverIsEvicted() {
        manager("max-memory=1MiB");
        FlagstoneCache<Integer, byte[]> cache = open(LOCAL);
        cache.put(0, new byte[100]);
        assertThat(cache.tryLock(0, Duration.ofMillis(100))).isPresent();
        for (int i = 0; i < 50_000; i++) {
            cache.put(i, new byte[100]);
        }
        assertThat(cache.metrics().getEvictionCount()).isPositive();
        assertThat(cache.tryLock(1, LONG)).isPresent();
        advanceMillis(100);
        assertThat(cache.tryLock(0, LONG)).isEmpty();
    }

    @Test
    void aRestartOfTheServerFreesItAndTokensGoOnRising() throws IOException {
        Server own = own(Server.memcached());
        FlagstoneCache<String, String> cache = flagstone(remote("servers=" + own.address()));
        FlagstoneLock before = cache.tryLock("k", LONG).orElseThrow();
        own.restart();
        await("it is back", () -> works(() -> cache.get("k")));

        Optional<FlagstoneLock> after = cache.tryLock("k", LONG);
        assertThat(after.orElseThrow().token()).isGreaterThan(before.token());
        assertThat(before.unlock()).isFalse();
    }

    @Test
    void anOutageThatIsBypassedGrantsNoLockAndEndsNone() throws IOException {
        Relay relay = own(new Relay(server));
        FlagstoneCache<String, String> cutOff = flagstone(remote("servers=" + relay.address(), "on-outage=bypass"));
        FlagstoneLock lock = open("flagstone").tryLock("k", LONG).orElseThrow();
        relay.cut();
        assertThatThrownBy(() -> cutOff.tryLock("k", LONG)).isInstanceOf(CacheException.class);
        relay.mend();
        await(
                "it is back",
                () -> works(() -> assertThat(cutOff.tryLock("k", LONG)).isEmpty()));
        assertThat(lock.unlock()).isTrue();
    }

    @Test
    void aLeaseThatIsNoneIsRefused() {
        for (Duration lease : List.of(Duration.ZERO, Duration.ofNanos(1), Duration.ofSeconds(Long.MIN_VALUE))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> open(LOCAL).tryLock("k", lease))
                    .withMessageContaining("a lease must be from 1 ms");
        }
    }
}
