package dev.strixup.runtime.watch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MendingTest {
  private static final long MINUTE = 60_000;
  private static final long NOW = 1_000_000 * MINUTE;
  private static final Health BROKEN =
      new Health(List.of(), true, false, List.of(), false, false, List.of());
  private static final Health WEDGED =
      new Health(List.of(), true, true, List.of(), false, false, List.of());

  @Test
  void whatCannotBeMendedIsTriedAFewTimesADay() {
    Mending mending = Mending.NEVER;
    for (long now = NOW; now < NOW + 7 * 24 * 60 * MINUTE; now += MINUTE) {
      mending = mending.obstacle(BROKEN, now).isEmpty() ? mending.tried(BROKEN, now) : mending;
    }
    assertThat(mending.tries()).isBetween(14, 30);
    assertThat(mending.recovered().obstacle(BROKEN, mending.triedAt())).isEmpty();
  }

  @Test
  void theHourBetweenRebootsOutlastsARecoveryAndCountsFromTheRunsEnd() {
    Mending mending = Mending.NEVER.tried(WEDGED, NOW).rebootedBy(NOW + 10 * MINUTE).recovered();

    assertThat(mending.obstacle(WEDGED, NOW + 69 * MINUTE)).isPresent();
    assertThat(mending.obstacle(WEDGED, NOW + 70 * MINUTE)).isEmpty();
  }

  @Test
  void noRunIsStartedToWaitForANodeThatIsAway() {
    assertThat(
            Mending.NEVER.obstacle(
                new Health(List.of(), false, true, List.of(), false, false, List.of()), NOW))
        .isPresent();
  }

  @Test
  void aRebootThatMayNeedAPersonIsLeftToOne() {
    Health locked =
        new Health(List.of(), true, true, List.of("A disk may ask"), false, false, List.of());
    assertThat(Mending.NEVER.obstacle(locked, NOW).orElseThrow()).endsWith("A disk may ask.");
  }
}
