package dev.strixup.runtime.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Benchmark;
import dev.strixup.runtime.BadInput;
import dev.strixup.workflows.bench.Load;
import dev.strixup.workflows.bench.Workload;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadsTest {
  private static final Loads USUAL =
      new Loads(Optional.empty(), Optional.empty(), List.of(), List.of());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "131072 | false | pp2048, tg128; pp2048, tg128 @ d8192; pp2048, tg128 (c4)",
        "8192   | false | pp2048, tg128; pp2048, tg128 (c4)",
        "1024   | false | pp512, tg128; pp512, tg128 (c4)",
        "8192   | true  | pp2048, tg128; pp1024, tg128 (c4)",
        "128    | false | pp64, tg32; pp64, tg32 (c4)"
      })
  void theDefaultsRespectTheContext(int context, boolean shared, String expected) {
    assertThat(
            USUAL.within(served(context, shared)).stream()
                .map(Load::summary)
                .collect(joining("; ")))
        .isEqualTo(expected);
  }

  @Test
  void everyDepthIsMeasuredAtEveryConcurrencyThatIsGiven() {
    Loads loads = new Loads(Optional.of(100), Optional.of(10), List.of(0, 500), List.of(1, 2));

    assertThat(loads.within(served(1024, false)))
        .extracting(Load::outputTest)
        .containsExactly("tg10", "tg10 @ d500", "tg10 (c2)", "tg10 @ d500 (c2)");
    assertThatThrownBy(() -> loads.within(served(1024, true)))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("tg10 @ d500 (c2) needs 1220 tokens");
  }

  @ParameterizedTest
  @CsvSource({"131072, 2048, 256", "2048, 1024, 256", "256, 128, 64"})
  void theUsualWorkloadIsFittedToTheContext(int context, int prompt, int output) {
    assertThat(USUAL.workload(served(context, true))).isEqualTo(new Workload(prompt, output, 1, 0));
  }

  @Test
  void theUsersWorkloadMustFitAtTheFirstConcurrency() {
    Loads loads = new Loads(Optional.of(400), Optional.of(100), List.of(9000), List.of(4, 64));

    assertThat(loads.workload(served(1024, false))).isEqualTo(new Workload(400, 100, 4, 0));
    assertThatThrownBy(() -> loads.workload(served(1024, true)))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("needs 2000 tokens");
  }

  @Test
  void aLongPromptShortensTheAnswerAndAVeryShortOneGivesNoChat() {
    assertThat(withPrompt(3900).chat(served(4096, true))).hasValue(new Workload(3900, 195, 1, 0));
    assertThat(withPrompt(32).chat(served(4096, true))).isEmpty();
  }

  private static Loads withPrompt(int tokens) {
    return new Loads(Optional.of(tokens), Optional.empty(), List.of(), List.of());
  }

  private static Benchmark.Served served(int context, boolean shared) {
    return new Benchmark.Served("org/model", "", context, shared, Map.of());
  }
}
