package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TimelineTest {
    @Test
    void anAgeIsNeverTooLowAndAtMostATenthTooHighAfterAMonthOfWrites() {
        Timeline timeline = new Timeline();
        long now = 30 * 24 * 3600;
        for (long second = 0; second <= now; second++) {
            timeline.note(second, second * 10);
        }
        for (long age = 0; age < now; age += 1 + age / 50) {
            long version = (now - age) * 10 + 1;
            assertThat(now - timeline.secondOf(version)).isBetween(age, age + age / 10);
        }
    }
}
