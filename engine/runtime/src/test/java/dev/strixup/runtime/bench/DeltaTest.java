package dev.strixup.runtime.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Spread;
import dev.strixup.workflows.bench.Turn;
import dev.strixup.workflows.bench.Workload;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaTest {
  @ParameterizedTest
  @CsvSource({
    "20.3, 7.2, 16.7, 0.5, 3, true",
    "20.3, 0.2, 16.7, 0.2, 3, false",
    "20.3, 0.0, 20.0, 0.0, 3, true",
    "20.3, 0.0, 19.0, 0.0, 3, false",
    "20.3, 1.5, 18.5, 1.5, 3, true",
    "20.3, 1.5, 18.5, 1.5, 20, false",
    "20.3, 0.0, 19.0, 0.0, 1, true",
    "20.3, 0.0, 16.7, 0.0, 1, false"
  })
  void aRatesChangeIsNoiseUnlessTheRunsTellTheTwoApart(
      double then, double thenSpread, double now, double nowSpread, int runs, boolean noise) {
    Delta delta = Delta.of(new Spread(then, thenSpread), runs, new Spread(now, nowSpread), runs);

    assertThat(delta.withinNoise()).isEqualTo(noise);
  }

  @ParameterizedTest
  @CsvSource({
    "9.0 18.1 4.4 27.2 9.1 17.8, false",
    "9.7 19.4 4.8 29.1 9.7 19.4, true",
    "7.0 23.0 4.0 33.0 7.5 18.0, true"
  })
  void aTurnsChangeIsNoiseUnlessTheKindsAgreeOnIt(String seconds, boolean noise) {
    assertThat(Delta.of(chat("10 20 5 30 10 20"), chat(seconds)).withinNoise()).isEqualTo(noise);
  }

  private static Conversation chat(String seconds) {
    return new Conversation(
        new Workload(2048, 256, 1, 0),
        Arrays.stream(seconds.split(" "))
            .map(each -> new Turn("any", Double.parseDouble(each), 1, 1, 0, 0))
            .toList(),
        false);
  }
}
